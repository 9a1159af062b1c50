"""The pages. They know the session, and not one another."""
