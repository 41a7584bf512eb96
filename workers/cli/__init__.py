"""The commands that use the database."""
