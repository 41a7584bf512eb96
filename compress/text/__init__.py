"""Tokens, sentences and paired marks."""
