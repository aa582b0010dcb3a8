"""Feed entries that an earlier release published. Its outbox knew each by its guid, else link, else title."""

from collections import defaultdict
from urllib.parse import urlsplit

from likewire import limits
from likewire.agent.disclosure import Disclosure
from likewire.agent.outbox import OutboxEntry
from likewire.agent.state import fingerprint
from likewire.webfeeds.addresses import plain_link
from likewire.webfeeds.entries import Entry
from likewire.webfeeds.sifting import Sifted

_CANDIDATES = 50


class EarlierEntries:
    def __init__(self, rows: list[OutboxEntry], disclosure: Disclosure) -> None:
        self._disclosure = disclosure
        self._adopted: set[str] = set()
        self.places = {row.place for row in rows}
        self._rows: defaultdict[tuple[str, str], list[OutboxEntry]] = defaultdict(list)
        for row in rows:
            keys = [("unlinked", "" if row.url else "any"), ("title", row.title), ("link", plain_link(row.url or ""))]
            keys += [(row.place, guid) for guid in _guids(row.part)]
            for kind, value in keys:
                if value:
                    self._rows[kind, value].append(row)

    def _find(self, kind: str, value: str) -> list[OutboxEntry]:
        return [
            row for row in reversed(self._rows.get((kind, value), [])[-_CANDIDATES:]) if row.id not in self._adopted
        ]

    def adopt(self, place: str, entries: list[Sifted], shared: set[int]) -> dict[bytes, OutboxEntry]:
        """The row of each story that has one. Those whose very text was published choose first."""
        found: dict[bytes, OutboxEntry] = {}
        for match in (self._with_its_text, self._at_its_address) if self.places else ():
            for each in entries:
                if each.story.id not in found and (row := match(place, each, shared)):
                    found[each.story.id] = row
                    self._adopted.add(row.id)
        return found

    def _with_its_text(self, place: str, sifted: Sifted, shared: set[int]) -> OutboxEntry | None:
        entry, story, _ = sifted
        rows = self._find(place, entry.guid) + self._find("link", plain_link(entry.link or ""))
        rows += self._find("title", _title(entry)) if entry.body else []
        if not (entry.guid or entry.link):
            rows += self._find("unlinked", "any")
        for row in rows:
            texts = {entry.text}
            if entry.body and story.body not in shared:
                texts.add(f"{row.title}\n\n{entry.body}")
            said = row.title, row.url, self._disclosure.previews, self._disclosure.deny
            if any(row.digest == fingerprint(text, *said) for text in texts):
                return row
        return None

    def _at_its_address(self, place: str, sifted: Sifted, shared: set[int]) -> OutboxEntry | None:
        entry, story, _ = sifted
        link = plain_link(entry.link or "")
        by_guid = self._find(place, entry.guid or ("" if link else entry.title or entry.text))
        for rows, evidence in ((by_guid, story.guid), (self._find("link", link), story.link)):
            for row in rows:
                other_link = link and row.url and link != plain_link(row.url)
                if row.title == _title(entry):
                    if evidence not in shared or story.title not in shared:
                        return row
                elif evidence not in shared and not other_link and (row in by_guid or not row.title):
                    return row
        return None


def _title(entry: Entry) -> str:
    return limits.clip(entry.title, limits.TITLE_BYTES.most)


def _guids(part: str) -> set[str]:
    """A guid that was no address had been resolved against the feed's, so it is some ending of the part."""
    if not part.startswith(("http://", "https://")):
        return {part}
    try:
        fragment = urlsplit(part).fragment
    except ValueError:
        return {part}
    cuts = [place for place, character in enumerate(part[: limits.URL_BYTES.most]) if character in "/?"]
    return {part, f"#{fragment}", *(part[cut + skip :] for cut in cuts[2:] for skip in (0, 1))}
