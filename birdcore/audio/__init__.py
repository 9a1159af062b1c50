"""Read any stretch of any recording, and what its recorder wrote about it."""
