"""Several texts under one budget."""
