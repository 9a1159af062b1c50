"""What a reviewer sees and hears of a clip."""
