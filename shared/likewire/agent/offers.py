"""Files' documents as a `Publisher` takes them: what identifies each, and where it is on the web."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePath
from urllib.parse import quote

from likewire.agent.publisher import Offer
from likewire.text.document import Document


def offers_of(
    documents: Iterable[Document], paths: list[Path], link: str | None, deny_file: Path | None
) -> Iterator[Offer]:
    """The documents were read from `paths`, and `link` is where each of those is on the web."""
    for document in documents:
        assert document.path is not None
        if deny_file and document.path.samefile(deny_file):
            continue
        url = link
        if link and (paths != [document.path] or link.endswith("/")):
            root = next((path for path in paths if path in document.path.parents), document.path.parent)
            url = address_under(link, document.path.relative_to(root))
        part = document.id.partition("/")[2].removeprefix(document.path.name)
        yield Offer(str(place_of(document.path)), replace(document, id=part), url)


def address_under(link: str, place: PurePath) -> str:
    return f"{link.rstrip('/')}/{quote(os.fsencode(place.as_posix()))}"


def place_of(path: Path) -> Path:
    """The path by which the outbox knows a file. A symbolic link to a file keeps its own name."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name
