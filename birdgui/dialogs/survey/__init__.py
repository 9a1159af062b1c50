"""Dialogs that put a survey right: its sites, its times, and what counts."""
