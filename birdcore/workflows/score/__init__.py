"""Scoring loose files or a project."""

from birdcore.workflows.score.runs import FileScores, ScoreSummary, score_paths, score_project

__all__ = ["FileScores", "ScoreSummary", "score_paths", "score_project"]
