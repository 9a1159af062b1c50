"""Detections per recorded hour, by day, time and site."""
