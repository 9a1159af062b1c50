"""The BirdGUI window."""
