"""Two gateway replicas on one transfers log."""

import asyncio
from types import SimpleNamespace

import pytest

from likewire import LikewireError, limits
from likewire.messages.transfers import Piece, Reply, Wanted
from likewire_services.gateway.relay import TransferRelay
from likewire_services.storage.log import TRANSFERS
from likewire_services.storage.sqlite.logs import open_sqlite
from support.waits import TIMEOUT

ANN, BOB = (SimpleNamespace(space="default", principal=name) for name in ("ann", "bob"))
WANTED = Wanted(publisher="ann", document="doc", transfer="t" * 16)
REPLY = Reply(outcome=Piece(data=b"piece", size=5, sha256="0" * 64))


@pytest.fixture
async def replicas(tmp_path):
    async with open_sqlite(tmp_path, 3600) as logs:
        relays = [TransferRelay(logs[TRANSFERS], asyncio.Event()) for _ in range(3)]
        tasks = [asyncio.create_task(relay.run()) for relay in relays]
        yield relays
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def test_asking_listening_and_answering_may_each_reach_another_replica(replicas):
    asking = asyncio.create_task(replicas[0].ask(BOB, WANTED, TIMEOUT))
    [asked] = await replicas[1].requests(ANN, None, TIMEOUT)
    assert (asked.requester, asked.document) == ("bob", "doc")
    assert await replicas[1].requests(ANN, asked.ticket, 0) == []
    await replicas[2].reply(ANN, asked.ticket, REPLY)
    assert await asking == REPLY
    assert await replicas[0].requests(ANN, None, 0) == []


async def test_a_piece_that_no_one_asked_for_is_not_stored(replicas):
    with pytest.raises(LikewireError, match="no such open request"):
        await replicas[0].reply(ANN, "t" * 16, REPLY)


async def test_one_principal_awaits_only_so_many_pieces(replicas):
    asked = (replicas[0].ask(BOB, WANTED, 0) for _ in range(limits.TRANSFERS.most + 1))
    *unanswered, refused = await asyncio.gather(*asked, return_exceptions=True)
    assert unanswered == [None] * limits.TRANSFERS.most and refused.code == "rate_limited"
    assert await replicas[0].ask(BOB, WANTED, 0) is None
