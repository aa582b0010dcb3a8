"""How far subscriptions have been read. A subscription's position is the latest of all the entries that name it.

No entry is rewritten: a new one is added, and then those that it covers are deleted. So whatever two gateways write at
the same moment, no position moves back. One entry can name all of a principal's subscriptions.
"""

import asyncio
import secrets
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from likewire.messages.control import ALL_SUBSCRIPTIONS, ReadPosition, Subscription
from likewire.messages.cursor import Cursor, Positions, latest, reached
from likewire_services.storage.table import Table


class Feed(NamedTuple):
    """What reading needs of a subscription. It holds no profile."""

    id: str
    space: str
    principal: str
    created_at: int
    start: Positions | None

    @classmethod
    def of(cls, subscription: Subscription) -> "Feed":
        start = Cursor.parse(subscription.start).positions if subscription.start else None
        return cls(subscription.id, subscription.space, subscription.principal, subscription.created_at, start)

    @property
    def owner(self) -> str:
        return f"{self.space}/{self.principal}/"

    def past(self, positions: Positions) -> Positions:
        """These positions, or its start where that is later."""
        return latest(positions, self.start or positions)


class ReadPositions:
    def __init__(self, table: Table[ReadPosition], subscriptions: Table[Subscription]) -> None:
        self._table = table
        self._subscriptions = subscriptions

    def _entries(self, feeds: Sequence[Feed]) -> Iterable[ReadPosition]:
        if len(feeds) == 1:
            scopes = {f"{feeds[0].owner}{name}/" for name in (feeds[0].id, ALL_SUBSCRIPTIONS)}
        else:
            scopes = {feed.owner for feed in feeds}
        return chain.from_iterable(map(self._table.within, scopes))

    async def of(self, feeds: Sequence[Feed]) -> dict[str, Positions]:
        """By id, for those that have one."""
        await self._table.confirm()
        created = {feed.id: feed.created_at for feed in feeds}
        read: dict[str, Positions] = {}
        for entry in self._entries(feeds):
            for id_, created_at in entry.subscriptions.items():
                if created.get(id_) == created_at:
                    read[id_] = latest(entry.positions, read[id_]) if id_ in read else entry.positions
        return read

    async def advance(self, feed: Feed, positions: Positions) -> None:
        read = (await self.of([feed])).get(feed.id)
        if read is None or not reached(read, positions):
            await self._add(feed.id, [feed], latest(positions, read or positions))

    async def advance_all(self, feeds: Sequence[Feed], positions: Positions) -> None:
        """They must be all of one principal's."""
        read = await self.of(feeds)
        if any(feed.id not in read or not reached(read[feed.id], positions) for feed in feeds):
            await self._add(ALL_SUBSCRIPTIONS, feeds, positions)

    async def _add(self, name: str, feeds: Sequence[Feed], positions: Positions) -> None:
        named = {feed.id: feed.created_at for feed in feeds}
        about = {"space": feeds[0].space, "principal": feeds[0].principal, "name": name, "nonce": secrets.token_hex(6)}
        entry = ReadPosition.checked({**about, "subscriptions": named, "positions": positions})

        def is_covered(old: ReadPosition) -> bool:
            others = old.subscriptions.keys() - named.keys()  # deleted, or made while this one was on its way
            return reached(positions, old.positions) and not any(map(self._subscriptions.has, others))

        earlier = list(self._table.within(entry.scope))
        await self._table.put(entry)
        await self._subscriptions.confirm()
        await self._delete([old.key for old in earlier if is_covered(old)])

    async def forget(self, subscription: Subscription) -> None:
        """It has been deleted. With a principal's last one go the entries that name them all."""
        await self._table.confirm()
        keys = self._table.keys(f"{subscription.scope}{subscription.id}/")
        shared = self._table.keys(f"{subscription.scope}{ALL_SUBSCRIPTIONS}/")
        if shared:
            await self._subscriptions.confirm()
            if not self._subscriptions.count(subscription.scope):
                keys += shared
        await self._delete(keys)

    async def _delete(self, keys: list[str]) -> None:
        await asyncio.gather(*map(self._table.delete, keys))
