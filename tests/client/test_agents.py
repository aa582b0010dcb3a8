"""Agents against a real server."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from likewire import AsyncClient
from likewire.agent.agent import state_path
from likewire.agent.disclosure import Disclosure
from likewire.client.transport import Unreachable
from likewire.messages.pages import CodePage
from likewire.space_models import SpaceModels
from support import toy
from support.devices import LosingAnswers, agent, json_lines, running, started, write
from support.servers import embedded
from support.waits import eventually, until

pytestmark = pytest.mark.server


def space_texts(count, first=0):
    return {f"d{first + i}": text for i, text in enumerate(toy.texts("science/space", count, 3000 + first))}


def published(space):
    """Each live document's id, with its revision."""
    after = {}
    found = {}
    while (page := CodePage.from_bytes(space.http.get("/v1/codes", params=after).content)).batches:
        found |= {item.id: batch.revision for batch in page.batches for item in batch.items()}
        after = {"after": page.cursor}
    return found


@pytest.mark.parametrize("local", [False, True])
async def test_the_profile_follows_the_folder_and_own_documents_stay_quiet(space, tmp_path, local):
    write(tmp_path / "documents/shared", "science/space", 6)
    async with AsyncClient(space.url, space.token) as client:
        with agent(client, tmp_path, local=local) as mine:
            await mine.run_once()
            space.publish({"comet": toy.text("science/space", 7), "loaf": toy.text("home/baking", 7)})
            await mine.run_once()
            assert mine.heard.documents() == ["comet"]
            write(tmp_path / "documents", "home/baking", 6)
        with agent(client, tmp_path, local=local) as mine:
            await mine.run_once()
            space.publish({"cake": toy.text("home/baking", 8)})
            await mine.run_once()
            assert mine.heard.documents() == ["cake"]
        assert len([one async for one in client.subscriptions()]) == (0 if local else 1)


async def test_local_matching_finds_what_the_server_would_and_sends_no_profile(space, wire, tmp_path):
    write(tmp_path / "documents", "science/space", 6)
    async with AsyncClient(wire.url, space.token) as client:
        with agent(client, tmp_path, shared=(), local=True) as mine:
            await mine.run_once()
            subscription = space.subscribe(mine.heard.profile)
            async with running(mine):
                space.publish({str(i): text for i, text in enumerate(toy.corpus(each=10, first=70)[0])}, title="T")
                space.push(other := toy.model(first=100))
                space.publish(space_texts(3), other, source="radio")
                expected = space.feed(subscription)
                await eventually(lambda: len(mine.heard.events) >= len(expected))
    found = [event.model_dump(exclude_none=True) for event in mine.heard.events]
    assert [one | {"cursor": "", "score": 0} for one in found] == [one | {"cursor": "", "score": 0} for one in expected]
    assert [one["score"] for one in found] == pytest.approx([one["score"] for one in expected], abs=1e-3)
    assert len({one["model"] for one in found}) == 2
    assert all(request.startswith(b"GET ") for request in wire.up.split(b"\r\n\r\n")[:-1])


async def test_switching_to_local_and_back_takes_the_profile_away_and_loses_nothing(space, tmp_path):
    write(tmp_path / "documents", "science/space", 6)
    heard = []
    async with AsyncClient(space.url, space.token) as client:
        for turn, local in enumerate([False, True, False]):
            with agent(client, tmp_path, shared=(), local=local, choices={"strictness": "many"}) as mine:
                await mine.run_once()
            assert len([one async for one in client.subscriptions()]) == (not local)
            heard += mine.heard.documents()
            space.publish(space_texts(1, first=turn))
    assert heard == ["d0", "d1"]


async def test_a_denied_word_never_crosses_the_wire(space, wire, tmp_path):
    write(tmp_path / "documents/shared", "science/space", 6)[0].rename(tmp_path / "documents/shared/orbit.txt")
    async with AsyncClient(wire.url, space.token) as client:
        with agent(client, tmp_path, disclosure=Disclosure(titles=True, deny=("orbit",))) as mine:
            await mine.run_once()
    assert b"rocket" in wire.up and b"orbit" not in wire.up and bytes(tmp_path) not in wire.up


async def test_changes_made_offline_are_queued_on_disk_and_sent_once(space, wire, tmp_path):
    kept, deleted = write(tmp_path / "documents/shared", "science/space", 2)
    async with AsyncClient(wire.url, space.token, patience=0) as client:
        with agent(client, tmp_path) as mine:
            await mine.sync()
            first = {entry.place: entry.id for entry in mine.heard.entries}
    before = published(space)
    wire.open = False
    deleted.unlink()
    write(tmp_path / "documents/shared", "home/garden", 3)
    async with AsyncClient(wire.url, space.token, patience=0) as client:
        with agent(client, tmp_path) as mine, pytest.raises(Unreachable):
            await mine.sync()
        with agent(client, tmp_path) as mine:
            assert len(mine.outbox.waiting()) == 4
            async with running(mine):
                await eventually(lambda: mine.heard.notes)
                wire.open = True
                await eventually(lambda: len(mine.heard.entries) == 4)
    after = published(space)
    assert len(after) == 4 and after.keys() & before.keys() == {first[str(kept)]}
    assert after[first[str(kept)]] == before[first[str(kept)]]


async def test_after_a_retirement_what_may_have_landed_is_resent_and_the_rest_encoded_again(space, tmp_path):
    write(tmp_path / "documents/shared", "science/space", 3)
    async with AsyncClient(space.url, space.token, patience=0, transport=LosingAnswers()) as client:
        with agent(client, tmp_path) as mine:
            with pytest.raises(Unreachable):
                await mine.sync()
            write(tmp_path / "documents/shared", "home/garden", 2)
            await mine.folder.scan(SpaceModels.of(toy.model()))
    before = published(space)
    async with AsyncClient(space.url, space.token) as operator:
        await operator.activate_model((await operator.push_model(new := toy.model(first=100)))["id"])
        await operator.retire_model(toy.model().id)
        with agent(operator, tmp_path) as mine:
            await mine.sync()
            assert not mine.outbox.waiting()
            assert sorted(entry.model == new.id for entry in mine.outbox.entries()) == [False] * 3 + [True] * 2
    after = published(space)
    assert (len(before), len(after)) == (3, 5) and before.items() <= after.items()


async def test_an_agent_whose_server_lost_everything_says_so_and_tells_it_again(tmp_path):
    write(tmp_path / "documents/shared", "science/space", 6)
    with embedded(tmp_path / "server", toy.model()) as server:
        async with AsyncClient(server.url, server.token) as client:
            with agent(client, tmp_path, choices={"strictness": "many"}) as mine:
                await mine.run_once()
                server.kill()
                shutil.rmtree(server.data)
                server.start()
                server.publish(space_texts(1))
                await mine.run_once()
        assert [type(event).__name__ for event in mine.heard.events] == ["Gap", "Notification"]
        assert len(published(server)) == 7


def test_an_agent_that_is_killed_mid_way_neither_loses_nor_repeats(space, tmp_path):
    shared = tmp_path / "documents"
    watch = ("watch", shared, "--share", shared, "--json", "--strictness", "many")
    write(shared, "science/space", 100)
    with started(space, tmp_path, *watch, "--interval", "0.05"):
        seen = until(lambda: published(space))
        space.publish(space_texts(15))
        write(shared, "science/space", 300, first=2000)
        with closing(sqlite3.connect(state_path(tmp_path / "state", shared))) as state:  # killed while it reads them
            until(lambda: state.execute("SELECT count(*) FROM files").fetchone()[0] > 110, pause=0.005)
    with started(space, tmp_path, *watch, "--interval", "0.05"):  # and again, as its batch lands
        seen = until(lambda: len(now := published(space)) > 115 and now, pause=0.005) | seen
    with started(space, tmp_path, *watch, "--once") as last:
        assert last.wait(120) == 0, (tmp_path / "err").read_text()
    now = published(space)
    assert len(now) == 400 + 15 and seen.items() <= now.items()
    [subscription] = space.call("GET", "/v1/subscriptions", 200)["items"]
    heard = [line["document"] for line in json_lines((tmp_path / "out").read_text())]
    others = [id_ for id_ in space.documents(subscription["id"]) if id_ in space_texts(20)]
    # A kill between printing a notification and recording it may print that one again.
    assert others and list(dict.fromkeys(heard)) == others and len(heard) <= len(others) + 2, json.dumps(heard)
