"""The packed forest and its exact decoder."""
