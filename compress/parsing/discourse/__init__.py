"""Discourse units and RST trees."""
