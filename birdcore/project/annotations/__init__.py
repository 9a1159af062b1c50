"""What is attached to clips and recordings besides labels, and the steps that undo it."""
