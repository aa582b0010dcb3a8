"""Mail: the subject and the body, with forwarded messages and without attachments."""

import email
import hashlib
import io
import re
from collections.abc import Iterator
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from typing import IO, cast

from likewire import limits
from likewire.errors import InputError
from likewire.text.decoding import decode_verbatim
from likewire.text.formats import Content, damaged, locked

_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_PGP_MESSAGE = "-----BEGIN PGP MESSAGE-----"
# The time tells a separator from a sentence that begins with "From", which not every program escapes.
_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?From (?:\S*+ .{0,80}\d:\d\d.{0,40}\d.{0,40}|- *)$")
_LENGTH = re.compile(rb"\A(?:\xef\xbb\xbf)?\s*\d+")
_ESCAPED_FROM = re.compile(rb">+From ")


def read_mail(data: bytes) -> Content:
    message, body = _parse(data)
    if body is None:
        raise locked("the message is encrypted")
    return _content(message, body)


def read_apple_mail(data: bytes) -> Content:
    """An .emlx file is a message's length, the message, and a property list. A copy may have other line ends."""
    message = _LENGTH.sub(b"", data)
    before, found, after = message.rpartition(b"<?xml")
    return read_mail(before if found and b"<plist" in after[:300] else message)


def read_saved_page(data: bytes) -> Content:
    """A web page that a browser saved as one file."""
    from likewire.text.formats.page import read_page

    message, body = _parse(data)
    for part in message.walk():
        if part.get_content_type() == "text/html":
            return read_page(_decoded(part))
    return _content(message, body or "")


def read_mailbox(stream: IO[bytes]) -> Iterator[tuple[str, Content]]:
    """Each message with a key that stays as others come and go. Of an encrypted one, only the subject is read.

    A damaged message raises only after all the others have been read.
    """
    fault = None
    for number, data in enumerate(_messages(stream)):
        try:
            message, body = _parse(data)
            content = _content(message, body or "")
        except InputError as error:
            fault = fault or InputError(f"message {number}: {error}", code=error.code)
            continue
        identity = [*(str(message.get(name, "")).strip() for name in ("Message-ID", "From", "Date")), content.text]
        yield hashlib.sha256(ascii(identity).encode()).hexdigest()[:16], content
    if fault:
        raise fault


def _messages(stream: IO[bytes]) -> Iterator[bytes]:
    message = bytearray()
    with io.TextIOWrapper(stream, "latin-1") as lines:  # keeps every byte, and takes any system's line ends
        while line := lines.readline(limits.FILE_BYTES.most + 1).encode("latin-1"):
            if _SEPARATOR.match(line):
                yield bytes(message)
                message.clear()
            else:
                message += line[1:] if _ESCAPED_FROM.match(line) else line
                limits.FILE_BYTES.check(len(message))
    yield bytes(message)


def _parse(data: bytes) -> tuple[Message, str | None]:
    try:
        message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
        return message, _body(message)
    except (RecursionError, MessageError, ValueError) as error:
        raise damaged("its parts are not as a mail's should be") from error


def _content(message: Message, body: str) -> Content:
    subject = _subject(message)
    return Content(subject, f"{subject}\n\n{body}".replace("\r\n", "\n").strip())


def _subject(message: Message) -> str:
    subject = message.get("Subject", "")
    try:
        # Decoding takes quadratic time, and no real subject comes near this length.
        words = decode_header(subject[:4096] if isinstance(subject, str) else subject)
    except (MessageError, ValueError):
        words = [(str(subject), None)]
    return " ".join("".join(word if isinstance(word, str) else _text(word, charset) for word, charset in words).split())


def _body(part: Message) -> str | None:
    """None if it is encrypted."""
    kind = part.get_content_type()
    if kind in _ENCRYPTED:
        return None
    if part.is_multipart():
        return _joined(kind, cast(list[Message], part.get_payload()))
    if kind not in ("text/plain", "text/html") and not kind.startswith("multipart/"):
        return ""
    text = _decoded(part)
    if kind == "text/html":
        from likewire.text.formats.markup import html_text

        return html_text(text)
    return None if text.lstrip().startswith(_PGP_MESSAGE) else text.strip()


def _joined(kind: str, parts: list[Message]) -> str | None:
    if kind == "message/rfc822":
        return "\n\n".join(_content(forwarded, _body(forwarded) or "").text for forwarded in parts)
    shown = [part for part in parts if part.get_content_disposition() != "attachment" or part.is_multipart()]
    bodies = [_body(part) for part in shown]
    texts = [body for body in bodies if body]
    if not texts:
        return None if None in bodies else ""
    if kind == "multipart/alternative":
        # The plain one comes first, but may only say to read the other.
        longest = max(texts, key=len)
        return texts[0] if 2 * len(texts[0]) > len(longest) else longest
    return "\n\n".join(texts)


def _decoded(part: Message) -> str:
    return _text(cast(bytes, part.get_payload(decode=True) or b""), part.get_content_charset())


def _text(data: bytes, charset: str | None) -> str:
    try:
        return data.decode(charset or "ascii")
    except (LookupError, ValueError):  # mail programs often state no character set, or the wrong one
        return decode_verbatim(data)
