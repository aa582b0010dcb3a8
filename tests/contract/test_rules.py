"""Required and forbidden words, on a server."""

import asyncio
from contextlib import closing

import likewire
from likewire.agent.private import PrivateMatcher
from likewire.agent.state import State
from likewire.messages.pages import Notification
from support import general


def documents(answer):
    return sorted(item["document"] for item in answer["items"])


def test_rules_hold_in_feeds_backfills_previews_and_searches(space, sailing, boats):
    stored = sailing.to_dict()
    live = space.subscribe(sailing, require=["Storm"], forbid=["fiction"])
    space.publish({"plain": boats[0]})
    space.publish({"storm": boats[1], "gone": boats[2], "storm too": boats[3]}, title="Storms at sea")
    space.publish({"novel": boats[4]}, title="A storm, in FICTION")
    space.withdraw("gone")
    wanted = ["storm", "storm too"]
    assert space.documents(live) == wanted
    rules = {"require": ["storm"], "forbid": ["fiction"]}
    assert space.documents(space.subscribe(sailing, since="earliest", **rules)) == wanted
    assert documents(space.call("POST", "/v1/previews", 200, json={"profile": stored, **rules})) == wanted
    assert documents(space.call("POST", "/v1/searches", 200, json={"texts": boats[5:8], **rules})) == wanted
    space.call("POST", "/v1/subscriptions", 422, json={"profile": stored, "require": ["?"]})
    space.call("POST", "/v1/previews", 413, json={"profile": stored, "forbid": ["word"] * 101})


def test_a_change_of_rules_applies_to_what_comes_after_it_and_touches_nothing_else(space, sailing, boats):
    id_ = space.subscribe(sailing)
    path = f"/v1/subscriptions/{id_}"
    before = space.call("GET", path, 200)["profile"]
    space.publish({"first": boats[0]}, title="Fiction")
    space.call("PATCH", path, 200, json={"forbid": ["fiction"]})
    assert space.call("GET", path, 200)["profile"] == before | {"forbid": ["fiction"]}
    space.publish({"second": boats[1]}, title="Fiction")
    space.call("PATCH", path, 200, json={"forbid": None})
    space.publish({"third": boats[2]}, title="Fiction")
    assert space.documents(id_) == ["first", "third"]

    space.call("PUT", path, 200, json={"texts": boats[:5], "require": ["storm"]})
    space.call("PUT", path, 200, json={"texts": boats[:6]})
    assert space.call("GET", path, 200)["profile"]["require"] == ["storm"]


def test_a_device_that_matches_by_itself_applies_the_same_rules(general_space, tmp_path):
    texts = {"hashed": f"{general.ERUPTION} Zorblats.", "titled": general.VOLCANO, "neither": general.ERUPTION}
    model = general.model()
    profile = model.profile([general.VOLCANO], require=["zorblat"])
    profile = profile.marked(right=model.encode_many(texts.values()))
    id_ = general_space.subscribe(profile)
    for name, text in texts.items():
        general_space.publish({name: text}, title="Zorblat" if name == "titled" else "Etna")
    assert general_space.documents(id_) == ["hashed", "titled"]

    async def privately(state):
        async with likewire.AsyncClient(general_space.url, general_space.token, cache=tmp_path) as client:
            private = PrivateMatcher(client, state, pause=0)
            private.use(profile)
            return [each.document async for each in private.events(None, True) if isinstance(each, Notification)]

    with closing(State(tmp_path / "state.db")) as state:
        assert asyncio.run(privately(state)) == ["hashed", "titled"]
