"""Compression of one document, with no database or queue."""
