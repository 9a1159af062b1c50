"""Scoring species and heads from the embeddings that a project has kept."""
