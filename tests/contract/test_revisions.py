import base64
import itertools

import pytest
from hypothesis import given, settings

from support import promises, toy

pytestmark = pytest.mark.server


def test_resent_batch_notifies_once_and_equal_codes_are_two_documents(space, sailing, boats):
    subscription = space.subscribe(sailing)
    for _ in range(3):
        space.publish({"a": boats[0], "b": boats[0]})
    assert space.documents(subscription) == ["a", "b"]


def test_a_change_has_the_same_id_and_a_higher_revision(space, sailing, boats):
    subscription = space.subscribe(sailing)
    space.publish({"a": boats[0]})
    [first] = space.feed(subscription)
    space.publish({"a": boats[0]}, title="Now with a title")
    [second] = space.feed(subscription)
    assert second["id"] == first["id"]
    assert second["revision"] > first["revision"]
    assert space.documents(subscription, first["cursor"]) == ["a"]


def test_a_change_that_no_longer_matches_leaves_the_feed(space, sailing, boats):
    subscription = space.subscribe(sailing)
    space.publish({"a": boats[0]})
    space.publish({"a": toy.text("home/baking")})
    assert space.documents(subscription) == []


def test_a_withdrawal_cannot_overtake_its_text(space, sailing, boats):
    subscription = space.subscribe(sailing)
    for number in range(20):
        space.call("POST", "/v1/documents", 202, json={"items": [{"id": f"a/{number}", "text": boats[number]}]})
        space.call("DELETE", f"/v1/codes/a%2F{number}", 202)
    space.publish({"kept": boats[0]})
    assert space.documents(subscription) == ["kept"]


def test_a_text_resent_after_an_activation_notifies_once(space, sailing, boats):
    subscription = space.subscribe(sailing)
    body = {"items": [{"id": "a", "text": boats[0]}]}
    space.call("POST", "/v1/documents", 202, json=body)
    [first] = space.feed(subscription)
    space.call("PUT", "/v1/models/current", 200, json={"id": space.push(toy.model(first=100))["id"]})
    space.call("POST", "/v1/documents", 202, json=body)
    assert [item["revision"] for item in space.feed(subscription)] == [first["revision"]]


def test_any_order_of_resending_revising_and_withdrawing_keeps_the_promises(space, sailing, boats):
    publishers = {name: space.as_(name, "publisher") for name in "pq"}
    codes = [base64.b64encode(code).decode() for code in space.model.encode_many(boats[:3])]
    runs = itertools.count()

    @settings(max_examples=20)
    @given(promises.steps)
    def run(steps):
        subscription = space.subscribe(sailing)
        promised = promises.Promised()
        prefix = f"{next(runs)}-"
        cursor = None
        revisions = {}
        for step in steps:
            caller = publishers[step.publisher]
            fields = {"source": step.source, "version": step.version}
            if step.content is None:
                caller.withdraw(prefix + step.id, **fields)
            else:
                caller.publish({prefix + step.id: boats[step.content]}, **fields)
            page = space.page(subscription, cursor)
            cursor = page["cursor"]
            assert len(page["items"]) == promised.apply(step)
            for item in page["items"]:
                assert item["revision"] > revisions.get(item["id"], 0)
                revisions[item["id"]] = item["revision"]
        feed = [
            ((item["publisher"], item.get("source"), item["document"].removeprefix(prefix)), codes.index(item["code"]))
            for item in space.feed(subscription)
        ]
        assert sorted(feed, key=str) == sorted(promised.feed().items(), key=str)

    run()
