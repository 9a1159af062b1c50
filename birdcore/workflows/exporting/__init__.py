"""Writing labels and scores out."""

from birdcore.workflows.exporting.run import Exported, ExportFormat, export, write_clips_csv

__all__ = ["ExportFormat", "Exported", "export", "write_clips_csv"]
