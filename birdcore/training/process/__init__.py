"""The process that trains, and how it is driven."""
