"""Handing over files: two agents and a server."""

import asyncio
import io
import random
import time
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from likewire import AsyncClient, limits
from likewire.client.transport import Refused, Unreachable
from likewire.messages.transfers import Piece, Reply
from support import toy
from support.devices import agent, json_lines, running, started, write
from support.waits import eventually, until

pytestmark = pytest.mark.server


@asynccontextmanager
async def sharing(space, home, **options):
    """Ann's agent handing over files, though never scanning again; Bob's client; and the ids of her files by name."""
    async with (
        AsyncClient(space.url, space.new_token("ann", ["publisher"])) as ann,
        AsyncClient(space.url, space.new_token("bob", ["subscriber"]), patience=0) as bob,
    ):
        with agent(ann, home, interval=3600, **options) as hers:
            async with running(hers):
                await eventually(lambda: hers.heard.entries)
                yield bob, {Path(entry.place).name + entry.part: entry.id for entry in hers.heard.entries}


async def fetched(client, document, **options):
    ending = await client.fetch("ann", document, body := io.BytesIO(), **{"wait": 50, **options})
    return body.getvalue(), ending


def large_file(home, size):
    words = toy.text("science/space").split()
    rng = random.Random(1)
    (path := home / "documents/shared/large.md").parent.mkdir(parents=True)
    path.write_text(" ".join(rng.choices(words, k=size // 3))[:size])
    return path


def test_one_agent_shares_a_file_and_the_other_is_notified_and_fetches_it(space, tmp_path):
    ann = space.as_("ann", "publisher", "subscriber")
    bob = space.as_("bob", "subscriber")
    write(tmp_path / "bob/documents", "science/space", 6, first=500)
    write(tmp_path / "ann/documents/private", "science/space", 3, first=600)
    [shared] = write(tmp_path / "ann/documents/shared", "science/space", 1)
    with started(bob, tmp_path / "bob", "watch", tmp_path / "bob/documents", "--json", "--strictness", "many") as his:
        until(lambda: "interest" in (tmp_path / "bob/err").read_text())
        with started(ann, tmp_path / "ann", "watch", tmp_path / "ann/documents", "--share", shared.parent):
            [notification] = until(lambda: json_lines((tmp_path / "bob/out").read_text()))
            assert "handed" not in (tmp_path / "ann/err").read_text()
            with started(bob, tmp_path / "bob", "fetch", notification["id"], "-o", tmp_path, "--wait", 50) as fetch:
                assert fetch.wait(120) == 0, (tmp_path / "bob/err").read_text()
        his.terminate()
        assert his.wait(60) == 0 and "bytes sent" in (tmp_path / "bob/err").read_text()
    assert (tmp_path / f"{notification['document']}.txt").read_bytes() == shared.read_bytes()
    assert (tmp_path / "ann/out").read_text() == ""


async def test_an_unshared_file_cannot_be_fetched_by_any_id_path_or_link(space, tmp_path):
    [secret] = write(tmp_path / "documents", "science/medicine", 1)
    shared = tmp_path / "documents/shared"
    honest, linked, copied, hard = write(shared, "science/space", 4)
    [inner] = write(shared / "inner", "science/space", 1, first=7)
    (shared / "link.txt").symlink_to(secret)
    async with sharing(space, tmp_path) as (bob, ids):
        assert len(ids) == 5
        for path, swap in ((linked, Path.symlink_to), (hard, Path.hardlink_to)):
            path.unlink()
            swap(path, secret)
        copied.write_bytes(secret.read_bytes())
        (shared / "inner").rename(tmp_path / "documents/withdrawn")
        (shared / "inner").symlink_to(tmp_path / "documents/withdrawn")
        for path in (linked, hard, copied, inner):
            with pytest.raises(Refused, match="no longer shares"):
                await fetched(bob, ids[path.name])
        guesses = [str(secret), secret.name, f"../{secret.name}", "link.txt", str(honest), "%", "' OR 1=1 --"]
        refusals = await asyncio.gather(*(fetched(bob, guess, wait=1) for guess in guesses), return_exceptions=True)
        assert [refusal.status for refusal in refusals] == [404] * len(guesses)
        assert await fetched(bob, ids[honest.name]) == (honest.read_bytes(), ".txt")


async def test_another_space_can_fetch_nothing(own_server, space, tmp_path):
    [path] = write(tmp_path / "documents/shared", "science/space", 1)
    async with (
        sharing(space, tmp_path) as (_, ids),
        AsyncClient(space.url, own_server.new_space(toy.model()).token) as stranger,
    ):
        with pytest.raises(Refused, match="not shared"):
            await fetched(stranger, ids[path.name], wait=1)


async def test_only_the_publisher_sees_a_request_and_may_answer_it(space):
    ann = space.as_("ann", "publisher")
    eve = space.as_("eve", "publisher")
    forged = {"content": Reply(outcome=Piece(data=b"x", size=1, sha256="0" * 64)).to_bytes()}
    forged["headers"] = {"Content-Type": "application/msgpack"}
    async with AsyncClient(space.url, space.token) as bob:
        fetching = asyncio.create_task(fetched(bob, "doc"))
        [asked] = await eventually(lambda: ann.call("GET", "/v1/transfers", 200)["items"])
        assert eve.call("GET", "/v1/transfers", 200) == {"items": []}
        eve.call("PUT", f"/v1/transfers/{asked['ticket']}", 404, **forged)
        ann.call("PUT", f"/v1/transfers/{asked['ticket']}", 204, **forged)
        with pytest.raises(ValueError, match="does not have the hash"):
            await fetching


async def test_a_file_of_many_pieces_arrives_whole(space, tmp_path):
    path = large_file(tmp_path, 2 * limits.PIECE_BYTES.most + 1)
    async with sharing(space, tmp_path) as (bob, ids):
        assert await fetched(bob, ids[path.name]) == (path.read_bytes(), ".md")


async def test_one_message_of_a_mailbox_comes_without_its_neighbours(space, tmp_path):
    (tmp_path / "documents/shared").mkdir(parents=True)
    texts = [toy.text("science/space"), toy.text("home/garden")]
    mails = (
        f"From a@b Thu Jan  1 00:00:00 2026\nFrom: a@b\nSubject: s{i}\n\n{text}\n\n" for i, text in enumerate(texts)
    )
    (tmp_path / "documents/shared/mail.mbox").write_text("".join(mails))
    async with sharing(space, tmp_path) as (bob, ids):
        bodies = [(await fetched(bob, id_))[0].decode() for id_ in ids.values()]
    assert sorted([text in body for text in texts] for body in bodies) == [[False, True], [True, False]]


async def test_the_owner_limits_parallel_transfers_and_their_speed(space, tmp_path):
    path = large_file(tmp_path, 30_000)
    async with sharing(space, tmp_path, transfers=1, speed=20_000) as (bob, ids):
        wanted = {"publisher": "ann", "document": ids[path.name], "transfer": "a" * 16}
        await bob.request("POST", "/v1/transfers", json=wanted)
        with pytest.raises(Unreachable, match="as many files as it allows"):
            await fetched(bob, ids[path.name])
        await bob.request("POST", "/v1/transfers", json=wanted | {"offset": 29_999})
        start = time.monotonic()
        async with AsyncClient(space.url, space.token) as patient:
            assert (await fetched(patient, ids[path.name]))[0] == path.read_bytes()
        assert time.monotonic() - start >= 1.5
