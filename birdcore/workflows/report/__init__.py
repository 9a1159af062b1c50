"""Saving results: one figure, the detection history, or a folder with everything."""

from birdcore.workflows.report.run import save_figure, save_history, save_report

__all__ = ["save_figure", "save_history", "save_report"]
