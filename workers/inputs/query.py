"""The rows of a user's query, streamed from any database that SQLAlchemy reaches."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import Any

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, make_url
from sqlalchemy.exc import ArgumentError, NoSuchModuleError, ResourceClosedError, SQLAlchemyError

from dropleaf.compress.errors import DropleafError, UsageError
from dropleaf.compress.readers import ReadOptions
from dropleaf.compress.readers.decoding import decode
from dropleaf.schema import sqlite
from dropleaf.schema.urls import has_bare_at

from ..archive.entries import Content, Filing
from ..archive.metadata import as_json, as_key
from .items import Fields, Found, Unfiled, locate_field

FETCH_ROWS = 200
_MYSQL = ("mysql", "mariadb")


class Query:
    """Making one reaches the database, so that a wrong URL is met before anything is created."""

    def __init__(self, url: str, sql: str, fields: Fields, reading: ReadOptions) -> None:
        if not sql.strip():
            raise UsageError("--query is empty")
        self._url, self._sql, self._fields, self._reading = _parse_url(url), sql, fields, reading
        self.description = f"the query on {_describe(self._url)}"
        with self._reporting():
            _create_engine(self._url).connect().close()

    def read(self) -> Generator[Found | Unfiled]:
        with self._reporting(), _create_engine(self._url).connect() as connection:
            _only_read(connection)
            # Straight to the driver, so that a % or a :name in the query is no parameter.
            options = {"stream_results": True, "no_parameters": True}
            result = connection.exec_driver_sql(self._sql, execution_options=options)
            try:
                yield from self._documents(list(result.keys()), result.yield_per(FETCH_ROWS))
            except BaseException:
                connection.invalidate()  # MySQL would read every other row before it closed the cursor
                raise

    def _documents(self, names: list[str], rows: Any) -> Iterator[Found | Unfiled]:
        fields = self._fields
        assert fields.collection is not None
        text_column = locate_field(names, self._reading.text_field, "--text-field")
        key_column = locate_field(names, fields.id_field or "id", "--id-field")
        carried = {name: locate_field(names, name, "--carry") for name in fields.carry}
        for number, row in enumerate(rows, 1):
            if key := as_key(row[key_column]):
                yield Found(
                    *self._document(fields.collection, key, row, text_column, carried), f"row {number}"
                )
            else:
                lack = "NULL" if row[key_column] is None else "empty"
                yield Unfiled(f"row {number}: the key {names[key_column]!r} is {lack}")

    def _document(
        self, collection: str, key: str, row: Sequence[object], text_column: int, carried: dict[str, int]
    ) -> tuple[Filing, Content]:
        metadata, text = None, row[text_column]
        try:
            metadata = as_json({name: row[column] for name, column in carried.items()}) or None
            if isinstance(text, bytes | memoryview):
                text = decode(bytes(text), self._reading)
            if not isinstance(text, str | None):
                raise DropleafError(f"the column {self._reading.text_field!r} is not text")
        except DropleafError as error:
            return Filing.under(collection, key, metadata), error
        return Filing.under(collection, key, metadata), text or ""

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except DropleafError:
            raise
        except ResourceClosedError:
            raise DropleafError("--query must be a statement that gives rows, such as SELECT") from None
        except Exception as error:  # each driver has errors of its own
            cause = getattr(error, "orig", error) if isinstance(error, SQLAlchemyError) else error
            message = str(cause).strip().partition("\n")[0]
            for secret in _secrets(self._url):
                message = message.replace(secret, "***")
            raise DropleafError(f"cannot read from {_describe(self._url)}: {message}") from None


def _parse_url(text: str) -> URL:
    """No message here repeats `text`: in a malformed URL the password could be anywhere."""
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise UsageError("--from takes a URL such as sqlite:///FILE or postgresql://USER@HOST/NAME") from None
    if has_bare_at(text, url):
        raise UsageError("write @ as %40 in the URL of --from, except before the host")
    if url.drivername in ("postgres", "postgresql"):
        defaults = {"client_encoding": "utf8", "connect_timeout": "10"}
        return url.set(drivername="postgresql+psycopg", query={**defaults, **url.query})
    if url.drivername in _MYSQL and not find_spec("MySQLdb"):
        return url.set(drivername=f"{url.drivername}+pymysql")
    return url


def _describe(url: URL) -> str:
    if url.get_backend_name() == "sqlite":
        return f"sqlite:///{url.database or ''}"
    return url.set(drivername=url.get_backend_name(), query={}).render_as_string(hide_password=True)


def _secrets(url: URL) -> list[str]:
    private = ("pass", "pwd", "secret", "token", "odbc_connect")
    hidden = [
        values for name, values in url.normalized_query.items() if any(w in name.lower() for w in private)
    ]
    return [secret for secret in (url.password, *(value for values in hidden for value in values)) if secret]


def _create_engine(url: URL) -> Engine:
    path = url.database or ""
    if url.get_backend_name() == "sqlite" and "uri" not in url.query:
        if not os.path.isfile(path):  # connecting would create it
            raise DropleafError(f"there is no database {_describe(url)}")
        if sqlite.is_read_only(path):
            return sqlite.reading_engine(path)
    try:
        return create_engine(url, poolclass=NullPool)
    except NoSuchModuleError:
        raise UsageError(f"SQLAlchemy knows no database called {url.drivername}") from None
    except ImportError as error:
        raise DropleafError(
            f"{url.drivername} needs the module {error.name}, which is not installed"
        ) from None


def _only_read(connection: Connection) -> None:
    """Elsewhere, the transaction is merely never committed."""
    driver: Any = connection.connection.driver_connection
    if connection.dialect.name == "sqlite":
        driver.execute("PRAGMA query_only = ON")
        driver.text_factory = lambda data: data.decode(
            errors="replace"
        )  # or one bad byte would end the query
    elif connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET TRANSACTION READ ONLY")
    elif connection.dialect.name in _MYSQL:
        connection.exec_driver_sql("SET SESSION TRANSACTION READ ONLY")
        with suppress(SQLAlchemyError):  # the server gives up on a reader that pauses for a minute
            connection.exec_driver_sql("SET SESSION net_write_timeout = 3600")
