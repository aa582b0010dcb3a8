"""Marks on notifications, under every method."""

import pytest

import likewire
from likewire.messages.identity import document_keys
from support import general, toy
from support.servers import notifications

MODELS = {"general": general.model, "weighted": toy.model, "pks": lambda: toy.model(method="pks")}
BREAD = toy.text("home/baking", 7)


class Marking:
    """A subscription to sailing, with some notifications and one document that it does not match."""

    def __init__(self, space):
        self.space = space
        self.examples = toy.texts("sport/sailing", 5)
        self.id = space.subscribe(space.model.profile(self.examples, strictness="many"))
        self.path = f"/v1/subscriptions/{self.id}"
        self.boats = {f"boat-{number}": text for number, text in enumerate(self.examples)}
        space.publish({**self.boats, "bread": BREAD})
        self.first = space.feed(self.id)
        self.boat = self.first[0]
        name = space.call("GET", "/v1/whoami", 200)["space"]
        self.bread = document_keys(name, "operator", [b""], [b"bread"])[0].hex()

    def mark(self, notification, right, status=204):
        return self.space.call("PUT", f"{self.path}/marks/{notification}", status, json={"right": right})

    def unmark(self, notification, status=204):
        self.space.call("DELETE", f"{self.path}/marks/{notification}", status)

    def profile(self):
        return self.space.call("GET", self.path, 200)["profile"]

    def marks(self):
        return [(mark["notification"], mark["right"]) for mark in self.profile()["marks"]]


@pytest.fixture
def marking(space):
    return Marking(space)


@pytest.mark.parametrize("method", MODELS)
def test_marks_settle_their_codes_for_every_reader_and_leave_no_trace_when_taken_back(server, method):
    marking = Marking(space := server.new_space(MODELS[method]()))
    before = marking.profile()
    boat = marking.boat
    assert "bread" not in space.documents(marking.id)
    cursor = space.page(marking.id)["cursor"]
    with space.events(marking.id, cursor) as events:
        next(events)
        for _ in range(2):
            marking.mark(boat["id"], False)
            marking.mark(marking.bread, True)
        assert marking.marks() == [(boat["id"], False), (marking.bread, True)]
        space.publish({"that boat again": marking.boats[boat["document"]], "that bread again": BREAD})
        assert notifications(events, 1)[0]["document"] == "that bread again"
    assert space.documents(marking.id, cursor) == ["that bread again"]
    assert space.feed(marking.id)[0] | {"cursor": None} == boat | {"cursor": None}

    for notification in (boat["id"], marking.bread, boat["id"]):
        marking.unmark(notification)
    assert marking.profile() == before
    assert space.documents(marking.id)[: len(marking.first)] == [each["document"] for each in marking.first]


def test_only_a_live_document_of_the_space_can_be_marked_and_only_by_the_owner(server, marking):
    foreign = Marking(server.new_space(toy.model())).boat["id"]
    marking.space.withdraw("bread")
    for unknown in ("0" * 24, "nonsense", foreign, marking.bread):
        assert "no such notification" in marking.mark(unknown, True, 404)["detail"]
        marking.unmark(unknown, 404)
    assert marking.mark(marking.boat["id"], "yes", 422)["code"] == "invalid_body"
    other = marking.space.as_("other", "subscriber")
    other.call("PUT", f"{marking.path}/marks/{marking.boat['id']}", 404, json={"right": True})
    assert marking.marks() == []


def test_a_mark_outlasts_its_document(marking):
    marking.mark(marking.boat["id"], True)
    marking.space.withdraw(marking.boat["document"])
    marking.mark(marking.boat["id"], False)
    assert marking.marks() == [(marking.boat["id"], False)]
    marking.unmark(marking.boat["id"])
    assert marking.marks() == []


def test_a_change_of_profile_keeps_the_marks_and_adds_its_own(marking):
    space = marking.space
    model = toy.model()
    boat = marking.boat["id"]
    marking.mark(boat, True)
    fetched = likewire.Profile.from_dict(marking.profile(), model)
    marking.mark(boat, False)
    for body in ({"texts": marking.examples[:3]}, {"profile": model.profile(marking.examples).to_dict()}):
        space.call("PUT", marking.path, 200, json=body)
        assert marking.marks() == [(boat, False)]
    space.call("PUT", marking.path, 200, json={"profile": fetched.marked(right=[model.encode(BREAD)]).to_dict()})
    assert marking.marks() == [(boat, False), (None, True)]
    space.publish({"more bread": BREAD})
    assert space.documents(marking.id)[len(marking.first) :] == ["more bread"]
