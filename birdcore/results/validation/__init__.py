"""The random sample, and the estimates that come from it."""
