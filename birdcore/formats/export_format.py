"""The formats that can be exported. Apart from their writers, so that listing them is quick."""

from enum import StrEnum


class ExportFormat(StrEnum):
    CSV = "csv"
    RAVEN = "raven"
    AUDACITY = "audacity"
    DCASE = "dcase"
    KAGGLE = "kaggle"
    HISTORY = "history"
    WAV = "wav"
