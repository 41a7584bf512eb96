"""Rebuilds a model folder from a corpus folder."""
