"""Errors whose one-line message names the database and holds no password."""


class DatabaseError(Exception):
    """The database cannot be used as it is."""


class DatabaseUnavailable(DatabaseError):
    """The database is down, locked or full. The same request may succeed later."""


class RowRefused(DatabaseError):
    """A value, a constraint or a user's trigger stopped the transaction. Other rows may still pass."""

    def __init__(self, message: str, cause: str) -> None:
        super().__init__(message)
        self.reason = f"the database refused the change: {cause}"


class InvalidDatabaseUrl(DatabaseError):
    """The URL names no SQLite or PostgreSQL database."""
