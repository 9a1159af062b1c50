"""Metrics, estimates, activity and the report."""
