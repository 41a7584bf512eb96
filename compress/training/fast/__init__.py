"""Distils the smaller encoder of the fast model."""
