"""Bytes into text."""

import chardet

from likewire.errors import InputError

# No one saves a file in these, but plain ASCII can look like them.
_MAIL_ENCODINGS = ("utf-7", "hz")


def decode(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True, exclude_encodings=_MAIL_ENCODINGS)
    if found["encoding"] is None:
        raise InputError("it is not text, nor any other kind of file that can be read", code="unsupported_file")
    return data.decode(found["encoding"], "replace").removeprefix("\ufeff")
