"""Errors whose one-line message names the database and holds no password."""


class DatabaseError(Exception):
    """The database cannot be used as it is."""


class DatabaseUnavailable(DatabaseError):
    """The database is down, locked or full. The same request may succeed later."""


class InvalidDatabaseUrl(DatabaseError):
    """The URL names no SQLite or PostgreSQL database."""
