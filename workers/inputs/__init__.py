"""Where `run` and `submit` find their documents: in files, or in the rows of a query."""
