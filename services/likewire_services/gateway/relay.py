"""The relay of shared files, so that neither device needs an open port.

Requests and replies pass through the transfers log, which every replica follows and which keeps them for two minutes.
So the subscriber and the owner may each reach any replica, and a different one for every piece.
"""

import asyncio
import secrets
from contextlib import aclosing
from typing import NamedTuple

import structlog

from likewire import limits
from likewire.errors import InputError, LikewireError, Unavailable
from likewire.messages.control import Token
from likewire.messages.transfers import Asked, Relayed, Reply, Wanted
from likewire_services.http.problems import not_found
from likewire_services.storage.log import TRANSFERS, Entry, Log
from likewire_services.storage.waiting import Changes, now_ms, persistently

log = structlog.get_logger()

_OPEN_MS = 60_000  # by then no one is waiting for the reply
_CATCH_UP_SECONDS = 5


class _Open(NamedTuple):
    asked: Asked
    at: int
    answered: bool = False  # it stays listed, as the place after which its owner asks for more


class TransferRelay:
    def __init__(self, transfers: Log, stopping: asyncio.Event) -> None:
        self._log = transfers
        self._stopping = stopping
        self._position: int | None = None
        self._open: dict[tuple[str, str], dict[str, _Open]] = {}  # by space and publisher, then by ticket, in order
        self._replies: dict[tuple[str, str, str], Reply | None] = {}  # those that this replica waits for
        self._waiting: dict[tuple[str, str], int] = {}  # by space and requester
        self._changes = Changes()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._follow())
            await self._stopping.wait()
            self._changes.announce()  # long polls end at once

    async def _follow(self) -> None:
        [self._position] = await persistently(self._log.starts)
        async with aclosing(self._log.follow([self._position])) as source:
            async for fetched in source:
                for entry in fetched.entries:
                    self._take(entry)
                [self._position] = fetched.positions
                self._expire()
                self._changes.announce()

    def _take(self, entry: Entry) -> None:
        if not entry.value:
            return
        try:
            record = Relayed.from_bytes(entry.value)
        except InputError as error:
            log.error("unreadable record", log=TRANSFERS.name, offset=entry.offset, reason=str(error))
            return
        requests = self._open.setdefault((record.space, record.publisher), {})
        if record.asked:
            requests[record.ticket] = _Open(record.asked, entry.at)
        elif record.ticket in requests:
            requests[record.ticket] = requests[record.ticket]._replace(answered=True)
        if record.reply and self._replies.get(key := (record.space, record.publisher, record.ticket), True) is None:
            self._replies[key] = record.reply

    def _expire(self) -> None:
        oldest = now_ms() - _OPEN_MS
        for owner, requests in list(self._open.items()):
            while requests and requests[first := next(iter(requests))].at < oldest:
                del requests[first]
            if not requests:
                del self._open[owner]

    async def ask(self, caller: Token, wanted: Wanted, wait: float) -> Reply | None:
        requester = caller.space, caller.principal
        if self._waiting.get(requester, 0) >= limits.TRANSFERS.most:
            raise LikewireError(limits.TRANSFERS.refusal(), code="rate_limited")
        asked = Asked(**wanted.model_dump(), ticket=secrets.token_urlsafe(16), requester=caller.principal)
        key = caller.space, wanted.publisher, asked.ticket
        self._replies[key] = None
        self._waiting[requester] = self._waiting.get(requester, 0) + 1
        try:
            record = Relayed(space=caller.space, publisher=wanted.publisher, ticket=asked.ticket, asked=asked)
            await self._log.append(record.to_bytes(), partition=0)
            await self._changes.until(lambda: self._replies[key] is not None or self._stopping.is_set(), wait)
            if self._replies[key] is None and self._stopping.is_set():
                raise Unavailable("this replica is stopping")
            return self._replies[key]
        finally:
            del self._replies[key]
            self._waiting[requester] -= 1

    async def requests(self, owner: Token, after: str | None, wait: float) -> list[Asked]:
        def unanswered() -> list[Asked]:
            requests = self._open.get((owner.space, owner.principal), {})
            later = list(requests.values())[list(requests).index(after) + 1 if after in requests else 0 :]
            return [one.asked for one in later if not one.answered and one.at >= now_ms() - _OPEN_MS]

        await self._changes.until(lambda: self._stopping.is_set() or bool(unanswered()), wait)
        return unanswered()

    async def reply(self, owner: Token, ticket: str, reply: Reply) -> None:
        def is_open() -> bool:
            return ticket in self._open.get((owner.space, owner.principal), {})

        if not is_open():
            [end] = await self._log.ends()
            if not await self._changes.until(lambda: is_open() or (self._position or 0) >= end, _CATCH_UP_SECONDS):
                raise Unavailable("this replica is still reading the transfers log")
        if not is_open():
            raise not_found("open request")
        if not self._open[owner.space, owner.principal][ticket].answered:
            record = Relayed(space=owner.space, publisher=owner.principal, ticket=ticket, reply=reply)
            await self._log.append(record.to_bytes(), partition=0)
