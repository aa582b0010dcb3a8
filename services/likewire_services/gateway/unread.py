"""The fields `read` and `unread` of subscriptions."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from fastapi import Request

from likewire.errors import Unavailable
from likewire.messages.control import Token
from likewire.messages.cursor import Cursor
from likewire.messages.selection import CountUnread
from likewire_services.gateway.read_positions import Feed
from likewire_services.gateway.service import gateway_of
from likewire_services.http.hang_ups import while_connected

MATCHING_SECONDS = 5  # after that, what has been matched so far is counted or listed


async def unread_fields(request: Request, caller: Token, feeds: Sequence[Feed]) -> list[dict[str, Any]]:
    if not feeds:
        return []
    gateway = gateway_of(request)
    read = await gateway.read_positions.of(feeds)
    counts: dict[str, int] = {}
    with suppress(Unavailable):
        ends = await gateway.submissions.ends()
        zeros = (0,) * len(ends)
        afters = [(feed.id, feed.past(read.get(feed.id, zeros))) for feed in feeds]
        asked = CountUnread(
            space=caller.space, principal=caller.principal, feeds=afters, barrier=ends, wait=MATCHING_SECONDS
        )
        async with while_connected(request.scope):
            counts = (await gateway.selection.count_unread(asked)).counts
    cursors = {positions: str(Cursor(gateway.submissions.identity, positions)) for positions in set(read.values())}
    return [{"read": cursors.get(read.get(feed.id, ())), "unread": counts.get(feed.id)} for feed in feeds]
