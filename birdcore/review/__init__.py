"""Queues, similarity and agreement."""
