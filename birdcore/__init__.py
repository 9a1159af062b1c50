"""Score, review and learn from field recordings. Everything but the widgets."""
