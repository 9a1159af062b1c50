"""Bringing labels in."""

from birdcore.workflows.importing.plan import ImportPlan, apply_import, import_labels, plan_import

__all__ = ["ImportPlan", "apply_import", "import_labels", "plan_import"]
