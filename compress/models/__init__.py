"""The models that score a forest."""
