"""Shows what a compression cut: in a terminal, or on a web page."""
