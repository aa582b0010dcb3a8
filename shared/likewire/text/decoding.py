"""Bytes into text."""

import re

import chardet

from likewire.errors import InputError

# No one saves a file in these, but plain ASCII can look like them.
_MAIL_ENCODINGS = ("utf-7", "hz")
_COLOUR_CODE = re.compile(rb"\x1b\[[\d;]*[mK]")  # in what was saved from a terminal
_COLOUR_CODE_IN_TEXT = re.compile(_COLOUR_CODE.pattern.decode())


def decode(data: bytes) -> str:
    return decode_verbatim(without_colours(data))


def decode_verbatim(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True, exclude_encodings=_MAIL_ENCODINGS)
    if found["encoding"] is None:
        raise InputError("it is not text, nor any other kind of file that can be read", code="unsupported_file")
    return data.decode(found["encoding"], "replace").removeprefix("\ufeff")


def without_colours(data: bytes) -> bytes:
    return _COLOUR_CODE.sub(b"", data)


def without_controls(text: str) -> str:
    """Without colour codes, which JSON holds as escapes, or the NULs that pad a field of fixed width."""
    return _COLOUR_CODE_IN_TEXT.sub("", text).strip("\0").replace("\0", " ")


def with_unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def ascii_head(data: bytes) -> bytes:
    """The beginning of a text, in which ASCII reads as ASCII under any usual encoding. It tells kinds apart."""
    return without_colours(data[:8192].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe"))
