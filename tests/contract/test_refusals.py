import base64

import pytest

from likewire import limits
from likewire.messages.cursor import Cursor
from support import toy

pytestmark = pytest.mark.server


def refusal(caller, method, path, status, **options):
    answer = caller.http.request(method, path, **options)
    assert (answer.status_code, answer.headers["content-type"]) == (status, "application/problem+json"), answer.text
    return answer.json()


def test_a_batch_with_a_bad_item_is_refused_whole_and_the_item_named(space, sailing, boats):
    subscription = space.subscribe(sailing)
    good = {"id": "good", "code": base64.b64encode(space.model.encode(boats[0])).decode()}
    for bad, status, code, cause in [
        ({"id": "b", "code": base64.b64encode(bytes(21)).decode()}, 422, "malformed_code", "item 1"),
        ({"id": "b", "code": ""}, 422, "malformed_code", "item 1"),
        ({"id": "b", "code": "not base64!"}, 422, "invalid_body", "base64"),
        ({**good, "id": ""}, 422, "invalid_item", "empty"),
        ({**good, "id": "x" * 257}, 413, "limit_exceeded", "256"),
        ({**good, "title": "x" * 70_000}, 413, "limit_exceeded", "512"),
        ({**good, "version": -1}, 422, "invalid_body", "version"),
        ({**good, "titel": "typo"}, 422, "invalid_body", "titel"),
    ]:
        problem = refusal(space, "POST", "/v1/codes", status, json={"model": space.model.id, "items": [good, bad]})
        assert (problem["code"], [item["index"] for item in problem["items"]]) == (code, [1])
        assert cause in problem["detail"]
    assert space.documents(subscription) == []


def test_bad_bodies_are_refused_with_their_cause(space):
    packed = {"Content-Type": "application/msgpack"}
    many = {"model": space.model.id, "items": [{"id": "a", "code": "AA=="}] * 1001}
    for options, status, cause in [
        ({"json": {"model": "0123456789abcdef", "items": []}}, 422, "no model '0123456789abcdef'"),
        ({"json": {"model": "current", "items": []}}, 422, "by its id"),
        ({"json": many}, 413, "1,000 items"),
        ({"content": b" " * (limits.BODY_BYTES.most + 1)}, 413, "4,194,304 bytes"),
        ({"content": (b" " * 1_000_000 for _ in range(5))}, 413, "4,194,304 bytes"),
        ({"content": b"{"}, 400, "JSON"),
        ({"content": b"[" * 100_000}, 400, "JSON"),
        ({"content": b"\xdd\xff\xff\xff\xff", "headers": packed}, 400, "msgpack"),
        ({"json": []}, 422, "dictionary"),
    ]:
        assert cause in refusal(space, "POST", "/v1/codes", status, **options)["detail"]


def test_a_thousand_items_fit(space, sailing, boats):
    subscription = space.subscribe(sailing)
    space.publish({f"{n:0256}": boats[0] for n in range(1000)}, title="t" * 512, url="u" * 2048, preview="p" * 1024)
    assert len(space.feed(subscription)) == 1000


def test_bad_cursors_are_refused(space, sailing):
    subscription = space.subscribe(sailing)
    good = Cursor.parse(space.page(subscription)["cursor"])
    for cursor, code in [
        ("nonsense", "malformed_cursor"),
        (str(good)[:8], "malformed_cursor"),
        (str(good._replace(positions=tuple(p + 10**9 for p in good.positions))), "malformed_cursor"),
        (str(good._replace(identity=bytes(8))), "foreign_cursor"),
    ]:
        route = f"/v1/subscriptions/{subscription}"
        assert refusal(space, "GET", f"{route}/feed", 400, params={"after": cursor})["code"] == code
        assert refusal(space, "GET", f"{route}/events", 400, headers={"Last-Event-ID": cursor})["code"] == code
    assert "1,000" in refusal(space, "GET", f"{route}/feed", 413, params={"limit": 1001})["detail"]


def test_a_bad_subscription_or_model_stores_nothing(space, sailing):
    assert refusal(space, "POST", "/v1/subscriptions", 422, json={"texts": ["qqq zzz"]})["code"] == "no_known_words"
    for body in ({}, {"texts": []}, {"profile": {}}, {"profile": sailing.to_dict(), "strictness": "strict"}):
        refusal(space, "POST", "/v1/subscriptions", 422, json=body)
    damaged = toy.model(first=100).to_bytes()[:-20]
    assert refusal(space, "POST", "/v1/models", 422, content=damaged)["code"] == "damaged_model"
    assert space.call("GET", "/v1/subscriptions", 200)["items"] == []
    assert len(space.call("GET", "/v1/models", 200)["items"]) == 1
