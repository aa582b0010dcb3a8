"""Files' documents as a `Publisher` takes them: what identifies each, and where it is on the web."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path, PurePath
from urllib.parse import quote

from likewire.agent.disclosure import Disclosure
from likewire.agent.outbox import Outbox
from likewire.agent.publisher import SENT_AS_TEXT, Offer
from likewire.agent.state import State, fingerprint
from likewire.errors import InputError
from likewire.text.document import Document
from likewire.text.earlier import earlier_documents
from likewire.webfeeds.addresses import is_web_address


def offers_of(
    documents: Iterable[Document], paths: list[Path], link: str | None, deny_file: Path | None
) -> Iterator[Offer]:
    """The documents were read from `paths`, and `link` is where each of those is on the web."""
    for path, read in groupby(documents, lambda document: document.path):
        assert path is not None
        if deny_file and path.samefile(deny_file):
            continue
        url = link_of(path, paths, link)
        place = str(place_of(path))
        parts = (replace(each, id=each.id.partition("/")[2].removeprefix(path.name)) for each in read)
        first = next(parts)
        is_mailbox = first.row is None and "#" in first.id  # which may not fit in memory, and whose keys never change
        file = [] if is_mailbox else [first, *parts]
        yield Offer(place, first, url, file)
        yield from (Offer(place, document, url) for document in file[1:] or parts)


def as_sent_before(offers: Iterable[Offer], state: State) -> Iterator[Offer]:
    """For texts that the server encodes, of which no hash is kept here. The server knows a text that it has had.

    So a file that 0.1.0 sent goes on being sent as that version read it, until it changes.
    """
    outbox = Outbox(state, Disclosure())
    for place, group in groupby(offers, lambda offer: offer.place):
        rest = iter(group)
        first = next(rest)
        key = f"read as before {fingerprint(place)}"
        now = fingerprint([document.text for document in first.file])
        parts = {entry.part for entry in outbox.at(place) if entry.digest == SENT_AS_TEXT}
        if state.get(key) is None:
            state.set(key, now if parts else "")
        unchanged = first.file and state.get(key) == now
        if unchanged and (earlier := earlier_documents(Path(place), whole="" in parts)):
            parts_now = {document.row: document.id for document in first.file}
            for number, document in enumerate(earlier):
                renamed = replace(document, id=parts_now.get(document.row, document.id))
                yield Offer(place, renamed, first.url, () if number or "" in parts else first.file)
        else:
            state.set(key, "")
            yield first
            yield from rest


def check_link(link: str | None) -> None:
    if link and not is_web_address(link):
        raise InputError(f"--link must begin with http:// or https://, unlike {link!r}", code="invalid_url")


def link_of(path: Path, paths: list[Path], link: str | None) -> str | None:
    if not link or (paths == [path] and not link.endswith("/")):
        return link
    root = next((given for given in paths if given in path.parents), path.parent)
    return address_under(link, path.relative_to(root))


def address_under(link: str, place: PurePath) -> str:
    return f"{link.rstrip('/')}/{quote(os.fsencode(place.as_posix()))}"


def place_of(path: Path) -> Path:
    """The path by which the outbox knows a file. A symbolic link to a file keeps its own name."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name
