"""Documents and their results: storing and reading them."""
