"""A subscription keeps the options that an update leaves out. What discloses something is never kept."""

import json

import pytest

import likewire
from likewire.profile_updates import options_of, updated_profile
from support import toy
from support.devices import write
from support.servers import Caller, embedded

pytestmark = pytest.mark.server

STARS = toy.texts("science/space", 6)
CHOSEN = {"strictness": "strict", "levels": 1, "extend": False, "keywords": ["regatta"]}


def stored(space):
    [listed] = space.call("GET", "/v1/subscriptions", 200)["items"]
    return space.call("GET", f"/v1/subscriptions/{listed['id']}", 200)["profile"]


def sampled(profile):
    return [example for interest in profile["interests"] for example in interest["sample"]]


def test_subscribe_keeps_what_is_left_out_until_it_is_reset(run, space, tmp_path):
    write(tmp_path / "mine", "science/space", 4)
    write(tmp_path / "not", "home/baking", 2)
    named = ("subscribe", "--name", "mine", "--once")
    chosen = ("--strictness", "strict", "--levels", 1, "--no-extend", "--keyword", "regatta")
    run(space, *named, tmp_path / "mine", "--unlike", tmp_path / "not", *chosen)
    first = options_of(stored(space))
    assert first.items() >= CHOSEN.items() and len(first["unlike"]) == 2

    write(tmp_path / "mine", "science/space", 2, first=100)
    run(space, *named, tmp_path / "mine")
    assert options_of(stored(space)) == first
    run(space, *named, "--strictness", "many", "--keyword", "flour")
    assert options_of(stored(space)) == first | {"strictness": "many", "keywords": ["flour"]}
    assert len(sampled(stored(space))) == 6
    assert "both added and disabled" in run(space, *named, "--keyword", "keel", "--disable", "keel", fails=True).err
    run(space, *named, "--reset")
    assert options_of(stored(space)) == options_of(toy.model().profile(STARS).to_dict())


def test_watch_takes_keywords_unlike_examples_and_a_threshold_and_keeps_them(run, space, tmp_path):
    write(tmp_path / "mine", "science/space", 4)
    write(tmp_path / "not", "home/baking", 2)
    watch = ("watch", tmp_path / "mine", "--once")
    run(space, *watch, "--keyword", "regatta", "--unlike", tmp_path / "not", "--threshold", -0.5)
    first = options_of(stored(space))
    assert (first["keywords"], len(first["unlike"]), first["strictness"]) == (["regatta"], 2, -0.5)
    run(space, *watch)
    assert options_of(stored(space)) == first
    assert "does not know the keyword" in run(space, *watch, "--keyword", "zzzqqq", fails=True).err
    assert "overlaps" in run(space, *watch, "--unlike", tmp_path, fails=True).err
    assert "not both" in run(space, *watch, "--threshold", 1, "--strictness", "many", fails=True).err
    assert options_of(stored(space)) == first


def test_subscribe_and_watch_take_rules_and_keep_them(run, space, tmp_path):
    write(tmp_path / "mine", "science/space", 4)
    run(space, "watch", tmp_path / "mine", "--once", "--require", "orbit", "--forbid", "film")
    run(space, "watch", tmp_path / "mine", "--once")
    assert (stored(space)["require"], stored(space)["forbid"]) == (["orbit"], ["film"])
    [listed] = space.call("GET", "/v1/subscriptions", 200)["items"]
    run(space, "subscribe", "--name", listed["name"], "--once", "--forbid", "game", "--forbid", "toy")
    assert "require: orbit\n    forbid: game, toy" in run(space, "subscriptions", "show", listed["id"]).out


def test_the_server_takes_a_threshold_for_strictness(space):
    path = f"/v1/subscriptions/{space.subscribe(toy.model().profile(STARS))}"
    space.call("PUT", path, 200, json={"texts": STARS, "strictness": 2})
    assert stored(space)["strictness"] == 2


def test_options_alone_never_cut_a_subscription_down_to_its_sample(run, space):
    space.subscribe(toy.model().profile(toy.texts("science/space", 150)), name="mine")
    before = stored(space)
    assert "give them again" in run(space, "subscribe", "--name", "mine", "--strictness", "many", fails=True).err
    assert stored(space) == before


@pytest.mark.parametrize("through", ["python", "http"])
def test_new_texts_keep_the_options(space, through):
    profile = toy.model().profile(STARS, unlike=toy.texts("home/baking", 2), **CHOSEN)
    id = space.subscribe(profile)
    expected = options_of(profile.to_dict())
    if through == "python":
        with likewire.Client(space.url, space.token) as client:
            client.change_subscription(id, STARS[:3])
    else:
        space.call("PUT", f"/v1/subscriptions/{id}", 200, json={"texts": STARS[:3], "levels": None, "keywords": []})
        expected |= {"levels": None, "keywords": []}
    assert options_of(stored(space)) == expected
    assert len(sampled(stored(space))) == 3


def test_a_word_stays_disabled_until_it_is_added_and_an_unknown_keyword_blocks_nothing():
    model = toy.model()
    word = model.profile(STARS).interests[0].keywords[0]
    old = {"disabled": [word], "keywords": ["zzzqqq"]}
    assert word not in updated_profile(model, STARS, old, {}).interests[0].keywords
    assert updated_profile(model, STARS, old, {"keywords": [word]}).to_dict()["keywords"] == [word]
    assert f'"{word}"' not in json.dumps(updated_profile(model, STARS, old, {}, deny=[word]).to_dict())


def test_watch_keeps_its_options_even_through_local_matching_but_not_its_titles(run, space, tmp_path):
    [path, *_] = write(tmp_path / "docs", "science/space", 4)
    watch = ("watch", tmp_path / "docs", "--share", path, "--once")
    run(space, *watch, "--strictness", "strict", "--titles")
    [listed] = space.call("GET", "/v1/subscriptions", 200)["items"]
    run(space, "subscribe", "--name", listed["name"], "--keyword", "regatta", "--once")
    shown = run(space, *watch, "--dry-run", "--json").rows[-1]["profile"]
    run(space, *watch, "--local")
    run(space, *watch)
    assert stored(space) == shown
    assert (shown["strictness"], shown["keywords"]) == ("strict", ["regatta"])
    run(space, *watch, "--reset")
    assert (stored(space)["strictness"], stored(space)["keywords"]) == ("balanced", [])
    [found] = space.feed(space.subscribe(toy.model().profile([path.read_text()]), since="earliest"))
    assert not found.get("title")


def test_a_denied_word_never_leaves_the_device(run, space, wire, tmp_path):
    paths = write(tmp_path / "docs", "science/space", 4)
    word = toy.model().profile([path.read_text() for path in paths]).interests[0].keywords[0]
    through_wire = Caller(wire.url, space.token)
    run(through_wire, "watch", tmp_path / "docs", "--once", "--deny", word, "--deny", "xanthippe")
    assert b'"interests"' in wire.up
    assert f'"{word}"'.encode() not in wire.up and b"xanthippe" not in wire.up


@pytest.mark.parametrize("command", [["subscribe"], ["watch"], ["watch", "--local"]])
def test_backfill_reaches_back_for_an_existing_subscription_once(run, space, tmp_path, command):
    write(tmp_path / "mine", "science/space", 6)
    space.publish({"earlier": toy.text("science/space", 3)})
    line = (*command, tmp_path / "mine", "--once", "--json", "--strictness", "many")
    assert run(space, *line).rows == []
    assert [row["document"] for row in run(space, *line, "--backfill").rows] == ["earlier"]
    assert run(space, *line, "--backfill").rows == []


def test_a_new_webhook_keeps_the_digest(run, tmp_path):
    with embedded(tmp_path, toy.model(), webhook_networks="127.0.0.0/8") as server:
        deliver = ("deliver", server.subscribe(toy.model().profile(STARS)), "--json", "--webhook")
        run(server, *deliver, f"{server.url}/a", "--digest", 60)
        assert run(server, *deliver, f"{server.url}/b").rows[0]["digest_seconds"] == 60
        assert "digest_seconds" not in run(server, *deliver, f"{server.url}/b", "--digest", 0).rows[0]
