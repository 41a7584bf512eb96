"""Scores for systems and parsers."""
