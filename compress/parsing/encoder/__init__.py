"""The neural encoder that every parser reads from."""
