"""A module for each kind of file. Each is imported only when such a file turns up."""

import re
from typing import NamedTuple

from likewire.errors import InputError

_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
_TYPESETTING = re.compile("[\u00adﬀ-ﬆ]")
_BLANK_LINES = re.compile(r"\n{3,}")


class Content(NamedTuple):
    title: str  # empty if the file states none
    text: str


def tidy(text: str) -> str:
    """Without the marks of layout: runs of spaces and blank lines, ligatures and soft hyphens."""
    text = _TYPESETTING.sub(lambda mark: _LIGATURES.get(mark[0], ""), text)
    return _BLANK_LINES.sub("\n\n", "\n".join(" ".join(line.split()) for line in text.splitlines())).strip()


def damaged(why: str) -> InputError:
    return InputError(f"it is damaged: {why}", code="damaged_file")


def locked(how: str) -> InputError:
    return InputError(f"it is locked: {how}", code="locked_file")


def unsupported(kind: str, advice: str) -> InputError:
    return InputError(f"it is {kind}, which can't be read: {advice}", code="unsupported_file")
