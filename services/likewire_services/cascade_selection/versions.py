"""Each subscription's versions, from this replica's copy of the `versions` log.

A document is judged by the last version in the log that applies from its position or an earlier one.
"""

from collections.abc import Callable
from hashlib import blake2b
from typing import NamedTuple

from cachetools import LRUCache

from likewire.messages.cursor import Positions, earliest
from likewire.messages.matches import VersionEntry
from likewire_services.storage.table import Table

_CACHED_HISTORIES = 4096


class Version(NamedTuple):
    number: int
    key: str
    digest: bytes
    since: Positions
    until: Positions | None = None

    @property
    def subscription(self) -> str:
        return self.key.split("/")[1]


class Backfill(NamedTuple):
    """The part of a feed that is in no matches record, and is found by scanning."""

    version: Version
    before: Positions | None = None  # until that is settled, the feed cannot be read
    key: str | None = None  # of the entry that settled it


class History(NamedTuple):
    versions: list[Version]  # oldest first
    backfill: Backfill | None
    void: list[str]  # the keys of entries that no longer count, to be deleted in this order

    @property
    def is_readable(self) -> bool:
        return bool(self.versions) and (self.backfill is None or self.backfill.before is not None)


def digest_of(profile: bytes) -> bytes:
    return blake2b(profile, digest_size=8).digest()


def _with_ends(versions: list[Version]) -> list[Version]:
    ended = versions[-1:]
    for version in reversed(versions[:-1]):
        following = ended[-1]
        ended.append(version._replace(until=earliest(following.since, following.until or following.since)))
    return ended[::-1]


class Versions:
    def __init__(self, table: Table[VersionEntry]) -> None:
        self.table = table
        self.watchers: list[Callable[[str, str], None]] = []  # each is told the space and subscription of a change
        self._histories: LRUCache[tuple[str, str], History] = LRUCache(_CACHED_HISTORIES)
        table.watchers.append(self._changed)

    def _changed(self, key: str) -> None:
        space, _, rest = key.partition("/")
        subscription = rest.rpartition("/")[0]
        self._histories.pop((space, subscription), None)
        for watcher in self.watchers:
            watcher(space, subscription)

    def history(self, space: str, subscription: str) -> History:
        if (history := self._histories.get((space, subscription))) is None:
            history = self._histories[space, subscription] = self._read(f"{space}/{subscription}/")
        return history

    def _read(self, scope: str) -> History:
        entries = [
            (entry.model_copy(update={"profile": None}), digest_of(entry.profile or b""))
            for entry in self.table.within(scope)
        ]
        entries.sort(key=lambda pair: pair[0].number or 0)
        versions: list[Version] = []
        backfill = None
        void: list[str] = []
        for place, (entry, digest) in enumerate(entries):
            if entry.kind == "profile":
                versions.append(Version(entry.number or 0, entry.key, digest, entry.position))
                if entry.backfills:
                    void += [backfill.key] if backfill and backfill.key else []
                    backfill = Backfill(versions[-1])
            elif entry.kind == "end":
                versions = []
                backfill = None
                void = [each.key for each, _ in entries[: place + 1]]
            elif backfill and backfill.before is None and backfill.version.number == entry.of:
                backfill = Backfill(backfill.version, entry.position, entry.key)
            else:
                void.append(entry.key)
        return History(_with_ends(versions), backfill, void)

    def profile(self, version: Version) -> bytes | None:
        """None if it has been deleted since."""
        entry = self.table.get(version.key)
        return entry.profile if entry else None
