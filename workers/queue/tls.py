"""A broker's TLS settings. Left to itself, kombu checks neither Redis's certificate nor RabbitMQ's name."""

import os
import ssl
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from dropleaf.compress.errors import UsageError

_FILES = ("ca_certs", "certfile", "keyfile")
_REQUIREMENTS = {"required": ssl.CERT_REQUIRED, "optional": ssl.CERT_REQUIRED, "none": ssl.CERT_NONE}
_TRUTHS = {"true": True, "false": False}


def split_tls(url: str) -> tuple[str, dict[str, Any] | None]:
    """The URL without its `ssl_` parameters, and kombu's `ssl` argument. Both brokers take Redis's names."""
    parts = urlsplit(url)
    query = parse_qsl(parts.query)
    given = {name.removeprefix("ssl_"): value for name, value in query if name.startswith("ssl")}
    if not given and parts.scheme not in ("rediss", "amqps"):
        return url, None
    rest = urlencode([(name, value) for name, value in query if not name.startswith("ssl")])
    url = url.partition("?")[0] + (f"?{rest}" if rest else "")
    given.pop("ssl", None)
    requirement = _choice(given, "cert_reqs", _REQUIREMENTS)
    checks_name = _choice(given, "check_hostname", _TRUTHS) and requirement != ssl.CERT_NONE
    for name in _FILES:
        if name in given and not os.path.isfile(given[name]):
            raise UsageError(f"the broker's ssl_{name} names {given[name]}, which is no file")
    options: dict[str, Any] = {**given, "cert_reqs": requirement}
    if parts.scheme.startswith("redis"):
        return url, {
            f"ssl_{name}": value for name, value in (options | {"check_hostname": checks_name}).items()
        }
    if unknown := given.keys() - {*_FILES, "ciphers"}:
        raise UsageError(f"RabbitMQ's URL takes no ssl_{min(unknown)}")
    return url, options | ({"server_hostname": parts.hostname or "localhost"} if checks_name else {})


def _choice(given: dict[str, str], name: str, choices: dict[str, Any]) -> Any:
    """The first is the default."""
    value = given.pop(name, next(iter(choices))).lower().removeprefix("cert_")
    if value not in choices:
        raise UsageError(f"the broker's ssl_{name} must be one of {', '.join(choices)}")
    return choices[value]
