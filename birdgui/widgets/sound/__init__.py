"""Seeing, hearing and boxing sound, on the Review and Recordings pages alike."""
