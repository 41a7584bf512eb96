"""Cuts inside sentences: what is proposed, what is forbidden, and how risky the rest is."""
