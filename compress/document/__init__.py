"""A text, its tokens, and its compressions."""
