"""One small module per label format."""
