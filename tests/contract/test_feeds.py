import base64
import itertools

import pytest

import likewire
from likewire.messages.batch import Batch, Item
from likewire.messages.pages import CodePage, Notification
from support import toy
from support.servers import notifications

pytestmark = pytest.mark.server


def numbered(texts, prefix="d"):
    return {f"{prefix}{number}": text for number, text in enumerate(texts)}


def test_feeds_equal_the_librarys_matches(space):
    model = space.model
    texts = numbered(toy.corpus(each=50, first=5000)[0])
    profiles = [model.profile(toy.texts(topic, 5)) for topic in toy.TOPICS]
    subscriptions = [space.subscribe(profile) for profile in profiles]
    space.publish(texts)
    rows, columns = likewire.Matcher(profiles).match(model.encode_many(list(texts.values())))
    assert len(rows) > 100
    for column, subscription in enumerate(subscriptions):
        assert space.documents(subscription) == [f"d{row}" for row in rows[columns == column]]


def test_a_notification_says_what_and_why(space, sailing, boats):
    subscription = space.subscribe(sailing)
    space.as_("harbour", "publisher").publish(
        {"log/1 é": boats[0]}, source="buoy", title="<b>", url="https://a.example"
    )
    [item] = space.feed(subscription)
    assert set(item) <= set(Notification.model_fields)
    note = Notification.checked(item)
    code = space.model.encode(boats[0])
    assert (note.document, note.publisher, note.source, note.title) == ("log/1 é", "harbour", "buoy", "<b>")
    assert (note.interest, note.topics[0], note.level) == (sailing.interests[0].name, "sport/sailing", 1)
    assert note.keywords
    assert set(note.keywords) <= set(space.model.explain(code).keywords)
    assert note.score == pytest.approx(sailing.scores([code])[0], abs=1e-3)
    assert base64.b64decode(note.code) == code


def test_texts_codes_and_packed_codes_are_one_document(space, sailing, boats):
    subscription = space.subscribe(sailing)
    space.call("POST", "/v1/documents", 202, json={"items": [{"id": "a", "text": boats[0]}]})
    first = space.feed(subscription)
    space.publish({"a": boats[0]})
    packed = Batch.of([Item("a", space.model.encode(boats[0]))], space.model.id).to_bytes()
    space.call("POST", "/v1/codes", 202, content=packed, headers={"Content-Type": "application/msgpack"})
    assert len(first) == 1
    assert space.documents(subscription, first[0]["cursor"]) == []


def test_a_subscription_starts_now_unless_it_backfills(space, sailing, boats):
    space.publish({"before": boats[0]})
    fresh = space.subscribe(sailing)
    backfilled = space.subscribe(sailing, since="earliest")
    space.publish({"after": boats[1]})
    assert space.documents(fresh) == ["after"]
    assert space.documents(backfilled) == ["before", "after"]


def test_every_cursor_gives_exactly_the_rest(space, sailing, boats):
    subscription = space.subscribe(sailing)
    for number in range(5):
        space.as_(f"p{number}", "publisher").publish(numbered(boats[:4], f"p{number}-"))
    whole = space.feed(subscription)
    assert len(whole) == 20
    assert [item["id"] for item in space.feed(subscription, limit=3)] == [item["id"] for item in whole]
    for place, item in enumerate(whole):
        assert space.documents(subscription, item["cursor"]) == [later["document"] for later in whole[place + 1 :]]


def test_a_stream_catches_up_goes_live_and_resumes(space, sailing, boats):
    subscription = space.subscribe(sailing)
    space.publish(numbered(boats[:3], "old"))
    with space.events(subscription) as events:
        seen = notifications(events, 3)
        space.publish(numbered(boats[:3], "live"))
        seen += notifications(events, 2)
    space.publish({"away": boats[0]})
    with space.events(subscription, seen[-1]["cursor"]) as events:
        seen += notifications(events, 2)
    assert [item["document"] for item in seen] == ["old0", "old1", "old2", "live0", "live1", "live2", "away"]


def test_a_heartbeat_carries_a_cursor_and_no_data(space, sailing, boats):
    subscription = space.subscribe(sailing)
    space.publish({"other": toy.text("home/baking", 1)})
    with space.events(subscription) as events:
        heartbeat = next(events)
    assert list(heartbeat) == ["id"]
    space.publish({"next": boats[0]})
    assert space.documents(subscription, heartbeat["id"]) == ["next"]


def test_streams_that_join_mid_flow_miss_and_repeat_nothing(space, sailing, boats):
    subscription = space.subscribe(sailing)
    sent = []
    for turn in range(8):
        space.publish(batch := numbered(itertools.islice(itertools.cycle(boats), 300), f"{turn}a"))
        with space.events(subscription) as events:
            space.publish(more := numbered(boats[:5], f"{turn}b"))
            sent += [*batch, *more]
            assert [item["document"] for item in notifications(events, len(sent))] == sent


def test_a_changed_profile_applies_to_what_follows_it_and_to_the_past_only_on_request(space, sailing, boats):
    baking = space.model.profile(toy.texts("home/baking", 5))
    bread = next(text for text in toy.texts("home/baking", 50, 3000) if baking.matches([space.model.encode(text)])[0])
    subscription = space.subscribe(sailing)
    with space.events(subscription) as events:
        space.publish({"boat": boats[0]})
        assert notifications(events, 1)[0]["document"] == "boat"
        space.call("PUT", f"/v1/subscriptions/{subscription}", 200, json={"profile": baking.to_dict()})
        space.publish({"second boat": boats[1], "bread": bread})
        assert notifications(events, 1)[0]["document"] == "bread"
    assert space.documents(subscription) == ["boat", "bread"]
    space.call(
        "PUT", f"/v1/subscriptions/{subscription}", 200, json={"profile": sailing.to_dict(), "since": "earliest"}
    )
    assert space.documents(subscription) == ["boat", "second boat"]


def test_deleting_a_subscription_ends_its_stream(space, sailing):
    subscription = space.subscribe(sailing)
    with space.events(subscription) as events:
        next(events)
        space.call("DELETE", f"/v1/subscriptions/{subscription}", 204)
        assert len(list(itertools.islice(events, 3))) < 3
    space.call("GET", f"/v1/subscriptions/{subscription}/feed", 404)


def test_subscriptions_are_listed_in_pages_and_a_retry_makes_no_second(space, sailing):
    body = {"texts": toy.texts("sport/sailing", 5), "name": "boats"}
    key = {"Idempotency-Key": "k"}
    made = space.call("POST", "/v1/subscriptions", 201, json=body, headers=key)
    assert space.call("POST", "/v1/subscriptions", 201, json=body, headers=key) == made
    assert space.call("GET", f"/v1/subscriptions/{made['id']}", 200)["profile"] == sailing.to_dict()
    others = [space.as_(name, "subscriber").subscribe(sailing) for name in ("ann", "ann b")]
    first = space.call("GET", "/v1/subscriptions", 200, params={"limit": 2})
    rest = space.call("GET", "/v1/subscriptions", 200, params={"after": first["next"]})
    assert sorted(item["id"] for item in first["items"] + rest["items"]) == sorted([made["id"], *others])
    assert rest["next"] is None


def test_a_device_can_page_through_the_live_codes(space, boats):
    space.publish(numbered(boats[:5]))
    space.withdraw("d1")
    found = []
    params = {"limit": 3}
    while (page := CodePage.from_bytes(space.http.get("/v1/codes", params=params).content)).batches:
        found += [(item.id, item.code) for batch in page.batches for item in batch.items()]
        params["after"] = page.cursor
    assert found == [(f"d{n}", space.model.encode(boats[n])) for n in (0, 2, 3, 4)]


def test_a_preview_shows_recent_matches_and_stores_nothing(space, sailing, boats):
    probe = space.subscribe(sailing)
    space.publish({"one": boats[0], "bread": toy.text("home/baking"), "two": boats[1]})
    space.feed(probe)
    built = space.call("POST", "/v1/profiles", 200, json={"texts": toy.texts("sport/sailing", 5)})
    preview = space.call("POST", "/v1/previews", 200, json={"profile": built["profile"]})
    assert ([item["document"] for item in preview["items"]], preview["scanned"]) == (["two", "one"], 3)
    assert len(space.call("GET", "/v1/subscriptions", 200)["items"]) == 1
