"""What the default model may delete, and what it must keep together."""
