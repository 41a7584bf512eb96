"""Broker URLs: checking them, reaching them and naming them without their passwords."""

from urllib.parse import parse_qs, urlsplit

from dropleaf.compress.errors import DropleafError, UsageError

from .tls import split_tls

_SCHEMES = ("redis", "rediss", "redis+socket", "amqp", "amqps", "pyamqp")
CONNECT_SECONDS = 5


def describe_broker(url: str) -> str:
    """No message here repeats `url`: if it is malformed, the password could be anywhere."""
    malformed = UsageError(
        "the broker must be given as redis://HOST or amqp://HOST, with any password as "
        "USER:PASSWORD@ before the host, percent-encoded"
    )
    try:
        parts = urlsplit(url)
        _ = parts.port  # raises if it is no number
    except ValueError:
        raise malformed from None
    stray_password = "@" in parts.path + parts.query + parts.fragment or "password" in parse_qs(parts.query)
    if parts.scheme not in _SCHEMES or "://" not in url or stray_password:
        raise malformed
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def check_broker(url: str) -> None:
    from kombu.connection import Connection

    from . import rabbitmq

    rabbitmq.install()
    name = describe_broker(url)
    url, tls = split_tls(url)
    options = {"socket_connect_timeout": CONNECT_SECONDS, "socket_timeout": CONNECT_SECONDS}
    try:
        with Connection(  # type: ignore[no-untyped-call]
            url, ssl=tls, connect_timeout=CONNECT_SECONDS, transport_options=options
        ) as connection:
            connection.ensure_connection(max_retries=0, reraise_as_library_errors=False)
    except Exception as error:  # each transport has errors of its own
        advice = "; name a private CA with ?ssl_ca_certs=FILE" if _is_untrusted(str(error)) else ""
        raise DropleafError(f"cannot reach the broker {name}: {str(error).rstrip('.')}{advice}") from None


def _is_untrusted(message: str) -> bool:
    return "CERTIFICATE_VERIFY_FAILED" in message and "mismatch" not in message
