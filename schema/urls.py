"""Database URLs as users type them, and as they may be shown."""

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from .errors import InvalidDatabaseUrl

_FORMS = "sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME"


def parse_url(text: str) -> URL:
    """No message here repeats `text`: in a malformed URL the password could be anywhere."""
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise InvalidDatabaseUrl(f"the database must be given as {_FORMS}") from None
    backend = url.get_backend_name()
    if backend == "sqlite":
        if url.host or url.username or url.database in (None, "", ":memory:"):
            raise InvalidDatabaseUrl("a SQLite database must be a file: sqlite:///FILE, with three slashes")
        return url.set(drivername="sqlite")
    if backend not in ("postgresql", "postgres"):
        raise InvalidDatabaseUrl(f"the database must be given as {_FORMS}")
    if has_bare_at(text, url):
        raise InvalidDatabaseUrl("write @ as %40 in the database URL, except before the host")
    return url.set(drivername="postgresql+psycopg")


def has_bare_at(text: str, url: URL) -> bool:
    """Then a part of the password would be taken for the host, and shown."""
    return url.password is not None and text.count("@") > 1 + (url.username or "").count("@")


def describe(url: URL) -> str:
    """The URL without its password, or its query, which may hold one."""
    query = {key: value for key, value in url.query.items() if key in ("host", "port", "options")}
    if url.get_backend_name() == "sqlite":
        return f"sqlite:///{url.database}"
    return url.set(drivername="postgresql", query=query).render_as_string(hide_password=True)
