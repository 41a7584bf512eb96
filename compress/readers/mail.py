"""E-mail, one message (.eml) or many (.mbox): the new text of each, without attachments."""

import email
import email.policy
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from email.message import EmailMessage, MIMEPart
from typing import IO

from charset_normalizer.utils import iana_name

from ..document.layout import Document
from ..errors import DropleafError
from .assembly import assemble
from .decoding import decode
from .items import ReadOptions, unreadable
from .notes import with_notes
from .plain import read_text
from .records import Row
from .replies import new_text
from .web_page.markup import drop, keep_visible, parse
from .web_page.passages import passages

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
# The year keeps a line of an unescaped body, such as "From now on", from opening a message.
_SEPARATOR = re.compile(rb"From (?:\S.{0,200}\d\d?:\d\d.{0,40}\d{4}.{0,40}|- ?|)[\r\n]+")
_ESCAPED = re.compile(rb">+From ")
_QUOTED = (
    "//blockquote[@type='cite' or contains(@class, 'quote')]",
    "//*[contains(@class, 'gmail_attr') or contains(@class, 'moz-cite-prefix')]",
    "//*[contains(@class, 'yahoo_quoted') or contains(@class, 'moz-signature') or @data-smartmail]",
)


def read(data: bytes, options: ReadOptions) -> Document:
    text, notes = _body(_parse(data), options)
    return with_notes(read_text(options.admit(text)), notes)


def read_rows(stream: IO[bytes], options: ReadOptions) -> Iterator[Row]:
    for number, data in enumerate(_messages(stream, options), 1):
        key = ""
        try:
            options.check_bytes(len(data))
            message = _parse(data)
            ids = (value for name, value in message.raw_items() if name.lower() == "message-id")
            key = next(ids, "").strip().strip("<>")
            text, notes = _body(message, options)
            yield Row(number, key, text, notes=notes)
        except Exception as error:  # the standard parser raises many kinds on a malformed header
            yield Row(number, key, unreadable(error))


def _messages(stream: IO[bytes], options: ReadOptions) -> Iterator[bytes]:
    """Each is cut just past the limit. `mailbox.mbox` would need a file on disk."""
    message: bytearray | None = None
    lines = io.TextIOWrapper(stream, "latin-1", newline="")  # only to split at every kind of line ending
    while line := lines.readline(options.max_bytes + 1).encode("latin-1"):
        if _SEPARATOR.fullmatch(line.removeprefix(_BYTE_ORDER_MARK)):
            if message is not None:
                yield bytes(message)
            message = bytearray()
        elif message is None:
            if line.strip():
                raise DropleafError('not an mbox file: it does not open with a "From " line')
        elif len(message) <= options.max_bytes:
            message += line[1:] if _ESCAPED.match(line) else line
    if message is not None:
        yield bytes(message)


def _parse(data: bytes) -> EmailMessage:
    message = email.message_from_bytes(
        data.removeprefix(_BYTE_ORDER_MARK).lstrip(), policy=email.policy.default
    )
    if not message.keys():
        raise DropleafError("not an e-mail message: it does not open with headers such as From: and Subject:")
    return message


def _body(message: EmailMessage, options: ReadOptions) -> tuple[str, tuple[str, ...]]:
    if message.get_content_subtype() in ("encrypted", "pkcs7-mime", "x-pkcs7-mime"):
        raise DropleafError("the message is encrypted or sealed; save a decrypted copy")
    if message.get_content_maintype() == "multipart" and not message.is_multipart():
        raise DropleafError("the message is damaged: its parts cannot be found")
    # The plain version first: its quotations are marked alike by every program.
    for kind in ("plain", "html"):
        if (part := message.get_body((kind,))) is not None and (text := _decoded(part, options)).strip():
            text, notes = _from_html(text, options) if kind == "html" else (text, ())
            return new_text(text), notes
    return "", ()


def _decoded(part: MIMEPart, options: ReadOptions) -> str:
    data, charset = part.get_payload(decode=True), iana_name(part.get_content_charset(""), strict=False)
    assert isinstance(data, bytes)
    if charset.startswith("iso2022"):  # its bytes are all ASCII, and would pass for UTF-8
        options = replace(options, encoding=options.encoding or charset)
    text = re.sub(r"\r\n?", "\n", decode(data, options, charset)) if data else ""
    if str(part.get_param("format", "")).lower() == "flowed":
        text = _unflowed(text, "" if str(part.get_param("delsp", "")).lower() == "yes" else " ")
    return text


def _unflowed(text: str, joint: str) -> str:
    """RFC 3676: a line that ends in a space goes on in the next. Quoted lines are left, as they will go."""
    return "".join(
        line.removeprefix(" ")[:-1] + joint
        if line.endswith(" ") and line.strip() not in ("", "--") and not line.startswith(">")
        else (line if line.startswith(" >") else line.removeprefix(" ")) + "\n"
        for line in text.split("\n")
    )


def _from_html(source: str, options: ReadOptions) -> tuple[str, tuple[str, ...]]:
    page = parse(source)
    for path in _QUOTED:
        drop(page, page.xpath(path))
    notes = keep_visible(page)
    return assemble((passage.part for passage in passages(page)), options).text, notes
