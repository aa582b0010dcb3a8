"""What the readers of dumps and tables hand to the builder, and how they open their files."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import IO, Any, NamedTuple

from likewire.errors import InputError

_PACKINGS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


class FactKind(Enum):
    ARTICLE = "article"
    CATEGORY = "category"  # the article `title` is in the category `other`
    LINK = "link"  # the article `title` links to `other`
    REDIRECT = "redirect"  # `title` is another name of `other`
    HIDDEN = "hidden"  # the category `title` serves editors, not readers
    ARTICLE_TEMPLATE = "article template"  # the article `title` uses the template `other`
    CATEGORY_TEMPLATE = "category template"  # the category `title` does
    TEMPLATE_REDIRECT = "template redirect"  # `title` is another name of the template `other`
    DISAMBIGUATING = "disambiguating"  # the template `title` makes a disambiguation page
    HIDING = "hiding"  # the template `title` hides a category


class Fact(NamedTuple):
    kind: FactKind
    title: str
    other: str = ""


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    """A stream of a file's bytes, through gzip, bzip2 or xz if it is packed."""
    with path.open("rb") as raw:
        head = raw.peek(8)
        unpack = next((each for magic, each in _PACKINGS.items() if head.startswith(magic)), None)
        try:
            stream = unpack(raw) if unpack else raw
            if stream.peek(16).startswith((b"-- MySQL dump", b"-- MariaDB dump", b"/*M!")):
                raise InputError(
                    f"{path} is an SQL dump, whose rows refer to other tables by number. Use the XML dump "
                    "(pages-articles.xml.bz2), which holds titles, redirects, categories and links by itself",
                    code="sql_dump",
                )
            yield stream
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise InputError(f"{path} is damaged or cut short: {error}", code="damaged_file") from error
