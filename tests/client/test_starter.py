"""Commands, clients and agents against a server with the starter model."""

import base64
import json

import pytest

import likewire
from likewire.agent.disclosure import Disclosure
from likewire.client.publishing import Publication
from likewire.client.thin import ThinClient
from support import toy
from support.commands import write_toy_corpus
from support.devices import agent, running, write
from support.servers import Caller
from support.waits import eventually

pytestmark = pytest.mark.server

STARTER = likewire.Model.starter()


@pytest.fixture
def space(own_server):
    return own_server.new_space(STARTER)


def mixed(each, first):
    return {f"{first}-{place}": text for place, text in enumerate(toy.corpus(each, first)[0])}


def marks_of(run, space, name):
    profile = run(space, "subscriptions", "show", name, "--json").rows[0]["profile"]
    return {mark["notification"]: mark["right"] for mark in profile["marks"]}


def test_pushing_the_starter_upgrades_a_server_and_keeps_its_subscriptions(run, own_server):
    space = own_server.new_space(first := likewire.Model.starter(version=1))
    subscription = space.subscribe(first.profile(toy.texts("science/space", 5)))
    small = likewire.Model.starter(budget=11)
    assert run(space, "model", "push", "starter", "--budget", 11).out.strip() == small.id
    run(space, "model", "push", "starter", "--activate")
    states = {row["id"]: row["state"] for row in run(space, "model", "list", "--json").rows}
    assert states == {first.id: "live", small.id: "live", STARTER.id: "active"}
    space.publish({"like": toy.texts("science/space", 1)[0], "unlike": "The invoice is overdue."}, STARTER)
    assert space.documents(subscription) == ["like"]


def test_the_operator_sees_the_streams_topics_and_a_client_gets_that_stream(run, space):
    subscription = space.subscribe(STARTER.profile(toy.texts("science/space", 5)))
    space.publish(mixed(12, 0))
    with likewire.Client(space.url, space.token) as client:
        found = client.feed(subscription).items[0]
        stream = client.stream(found.stream)
        assert stream.id == found.stream == client.stream().id and stream.codes
    assert STARTER.explain(base64.b64decode(found.code), stream).topics == found.topics
    rows = run(space, "topics", "list", "--json").rows
    shares = {topic.name: topic.share for topic in stream.topics if topic.share}
    assert {row["name"]: row["share"] for row in rows} == pytest.approx(shares, abs=1e-3) and len(rows) > 2
    assert rows[0]["name"] in run(space, "topics", "list").out and rows[0]["name"] in run(space, "status").out
    assert "trained" in run(space, "topics", "health", fails=True).err


def test_a_trained_models_topics_are_listed_and_it_needs_no_stream(run, own_server):
    space = own_server.new_space(toy.model())
    assert [row["name"] for row in run(space, "topics", "list", "--json").rows] == list(toy.model().topics)
    with likewire.Client(space.url, space.token) as client:
        assert client.stream().id == ""


def test_subscribe_takes_typed_words_and_refuses_what_needs_training(run, space):
    space.publish({"like": "A volcano erupted, and lava poured from the volcano.", "unlike": "The invoice is overdue."})
    for option in ("--query", "--keyword"):
        result = run(space, "subscribe", option, "volcano", "--backfill", "--once", "--json", "--no-extend")
        assert [row["document"] for row in result.rows] == ["like"] and "warning" not in result.err
    for option in ("--levels=2", "--extend"):
        assert "need a trained model" in run(space, "subscribe", "--query", "volcano", option, fails=True).err


def test_a_mark_is_made_with_the_id_shown_survives_an_update_and_is_taken_back(run, space, tmp_path):
    [text] = [path.read_text() for path in write(tmp_path / "mine", "science/space", 1)]
    subscribe = ("subscribe", tmp_path / "mine", "--name", "mine", "--once")
    run(space, *subscribe)
    before = run(space, "subscriptions", "show", "mine", "--json").rows[0]["profile"]
    space.publish({"first": text})
    id_ = run(space, *subscribe).out.partition("likewire mark ")[2].split()[0]
    run(space, "mark", id_, "wrong")
    run(space, *subscribe, "--reset")
    assert marks_of(run, space, "mine") == {id_: False} and id_ in run(space, "subscriptions", "show", "mine").out
    space.publish({"repeat": text})
    assert run(space, *subscribe, "--json").rows == []
    run(space, "mark", id_, "right", "--subscription", "mine")
    assert marks_of(run, space, "mine") == {id_: True}
    run(space, "mark", id_, "undo")
    assert run(space, "subscriptions", "show", "mine", "--json").rows[0]["profile"] == before
    assert "--subscription" in run(space, "mark", "0" * len(id_), "right", fails=True).err


def test_watch_keeps_marks_through_changes_and_through_local_matching(run, space, wire, tmp_path):
    first, second = (path.read_text() for path in write(tmp_path / "mine", "science/space", 2))
    watch = ("watch", tmp_path / "mine", "--once", "--json")
    run(space, *watch)
    [name] = [row["name"] for row in run(space, "subscriptions", "list", "--json").rows]
    space.publish({"first": first})
    [on_server] = run(space, *watch).rows
    run(space, "mark", on_server["id"], "wrong")
    write(tmp_path / "mine", "home/baking", 1)
    run(space, *watch, "--reset")
    assert marks_of(run, space, name) == {on_server["id"]: False}

    space.publish({"first again": first, "second": second})
    [on_device] = run(space, *watch, "--local").rows
    assert on_device["document"] == "second"
    run(Caller(wire.url, space.token), "mark", on_device["id"], "wrong")
    assert not wire.up
    space.publish({"second again": second})
    assert run(space, *watch, "--local").rows == []

    word = STARTER.explain(base64.b64decode(on_device["code"])).keywords[0]
    run(Caller(wire.url, space.token), *watch, "--deny", word)
    assert marks_of(run, space, name) == {on_server["id"]: False, on_device["id"]: False}
    assert word.encode() not in wire.up


async def test_local_matching_uses_each_batchs_stream_and_finds_what_the_server_does(space, wire, tmp_path):
    write(tmp_path / "documents", "science/space", 5)
    async with likewire.AsyncClient(wire.url, space.token) as client:
        with agent(client, tmp_path, shared=(), local=True) as mine:
            await mine.run_once()
            subscription = space.subscribe(mine.heard.profile)
            async with running(mine):
                for each, first in ((2, 0), (8, 100), (30, 200)):
                    space.publish(mixed(each, first))
                    expected = space.feed(subscription)
                await eventually(lambda: len(mine.heard.events) >= len(expected))
    found = [event.model_dump(exclude_none=True) for event in mine.heard.events]
    assert [one | {"cursor": "", "score": 0} for one in found] == [one | {"cursor": "", "score": 0} for one in expected]
    assert [one["score"] for one in found] == pytest.approx([one["score"] for one in expected], abs=1e-3)
    streams = {one["stream"] for one in found}
    assert len(streams) > 1 and all(wire.up.count(f"/v1/streams/{id_}".encode()) == 1 for id_ in streams)


def test_dry_runs_spell_hashed_words_and_show_what_is_then_sent(run, space, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.txt").write_text("The volcano erupted near Zorblatt.")
    watch = ("watch", tmp_path / "docs", "--share", tmp_path / "docs")
    for command in (("publish", tmp_path / "docs"), watch):
        row = run(space, *command, "--dry-run", "--json").rows[0]
        assert list(row["hashed"]) == ["zorblatt"] and "zorblatt" in row["keywords"]
        assert "sent as a hash" in run(space, *command, "--dry-run").out
    shown = run(space, *watch, "--dry-run", "--json").rows[-1]["profile"]
    run(space, *watch, "--once")
    [listed] = run(space, "subscriptions", "list", "--json").rows
    assert run(space, "subscriptions", "show", listed["id"], "--json").rows[0]["profile"] == shown
    assert "zorblatt" in json.dumps(shown)


async def test_no_form_of_a_denied_word_crosses_the_wire(space, wire, tmp_path):
    text = "Volcanic ash fell on Zorblatt today. Both volcanoes are on the island. The harbour is closed to boats."
    (tmp_path / "documents/shared").mkdir(parents=True)
    (tmp_path / "documents/shared/Volcanic ash.txt").write_text(text)
    deny = ("volcano", "zorblatts")
    said = Publication("a", text, title="Volcanoes", url="https://example.org/to%20Zorblatt", preview="Harbour shut")
    async with likewire.AsyncClient(wire.url, space.token) as client:
        with agent(client, tmp_path, disclosure=Disclosure(True, True, deny)) as mine:
            await mine.run_once()
        await client.publish([said], deny=deny)
    with likewire.Client(wire.url, space.token) as client:
        ThinClient(client).publish([said], deny=deny)
        codes = {code for batch in client.codes().batches for code in batch.column("codes")}
    assert codes == {STARTER.encode(text, deny)}
    assert b"Harbour shut" in wire.up and b"closed to boats" in wire.up
    assert b"volcan" not in wire.up.lower() and b"zorblat" not in wire.up.lower()


def test_maintain_trains_a_weighted_child_of_the_starter(run, space, tmp_path):
    write_toy_corpus(tmp_path / "corpus.csv")
    [result] = run(space, "maintain", tmp_path / "corpus.csv", "--subscribers", 6, "--tolerance", 1, "--json").rows
    [child] = [row for row in run(space, "model", "list", "--json").rows if row["state"] == "active"]
    assert (result["outcome"], child["method"], child["parent"]) == ("activated", "weighted", STARTER.id)
