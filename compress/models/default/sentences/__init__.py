"""Whole sentences: which matter, which are junk, and which need which."""
