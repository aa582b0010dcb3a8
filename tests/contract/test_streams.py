"""The general method on a server: streams, and the matches that are made under them."""

import likewire
from support import general
from support.general import (
    ERUPTION,
    RATES,
    VOLCANO,
    batches,
    codes,
    matched_by_the_library,
    stream_of,
    subscribe,
    texts,
    told,
)
from support.servers import notifications

JSON = {"Accept": "application/json"}


def test_a_new_space_has_the_empty_stream_and_alerts_from_its_first_document(general_space):
    space = general_space
    empty = general.model().stream()
    assert stream_of(space).id == stream_of(space, empty.id).id == empty.id
    subscription = subscribe(space, [VOLCANO])
    items = [{"id": "etna", "text": ERUPTION}, {"id": "rates", "text": RATES}]
    space.call("POST", "/v1/documents", 202, json={"items": items})
    [notification] = space.feed(subscription)
    profile = space.call("POST", "/v1/profiles", 200, json={"texts": [VOLCANO]})["profile"]
    assert told(space.call("POST", "/v1/previews", 200, json={"profile": profile})["items"]) == told([notification])
    assert notification["document"] == "etna" and "volcano" in notification["keywords"]
    assert set(stream_of(space, notification["stream"]).codes) == codes({"a": ERUPTION, "b": RATES})


def test_streams_double_until_full_and_every_reader_gets_the_librarys_matches(general_space):
    space = general_space
    sent = {}
    sizes = []
    subscription = space.subscribe(general.sailing())
    with space.events(subscription) as events:
        for count in (30, 10, 25, 600, 100, 1000, 1000, 100):
            space.publish(batch := texts(count, len(sent)))
            sent |= batch
            sizes.append(len(stream_of(space, batches(space)[-1].stream).codes))
        expected = matched_by_the_library(space, subscription)
        assert len({stream for _, stream, _ in expected}) > 2
        assert told(notifications(events, len(expected))) == expected
    assert sizes == [30, 30, 65, 665, 665, 1765, 2000, 2000]
    assert told(space.feed(subscription, limit=70)) == expected

    preview = space.call("POST", "/v1/previews", 200, json={"profile": general.sailing().to_dict()})
    assert told(preview["items"]) == expected[::-1][:50]

    stream = stream_of(space)
    described = space.call("GET", "/v1/streams/current", 200, headers=JSON)
    topics = [topic._asdict() for topic in sorted(stream.topics, key=lambda topic: -topic.share)]
    assert described == {"id": stream.id, "model": space.model.id, "codes": 2000, "topics": topics}
    assert len(topics) > 2


def test_a_withdrawn_code_leaves_at_the_next_renewal_and_a_repeated_one_brings_none(general_space):
    space = general_space
    first = texts(4)
    space.publish(first)
    space.publish({f"copy-{number}": first["d1"] for number in range(50)})
    space.withdraw("d0")
    assert len({batch.stream for batch in batches(space)}) == 1
    space.publish(texts(4, 4))
    assert set(stream_of(space, batches(space)[-1].stream).codes) == codes(texts(7, 1))


def test_a_stream_is_for_its_own_spaces_subscribers_and_in_no_backup(server, general_space):
    space = general_space
    space.publish(texts(8))
    stream = stream_of(space, batches(space)[0].stream)
    path = f"/v1/streams/{stream.id}"
    assert space.http.get(path, headers={"If-None-Match": space.http.get(path).headers["etag"]}).status_code == 304
    assert stream_of(space.as_("reader", "subscriber")).id == stream.id
    space.as_("device", "publisher").call("GET", path, 403)
    assert server.call("GET", path, 404)["code"] == "not_found"
    backup = server.http.get("/v1/backup").content
    assert space.model.id.encode() in backup
    assert stream.id.encode() not in backup and stream.codes[0] not in backup


def test_what_the_active_model_lacks_is_refused_by_name(space, general_space, sailing, boats):
    assert general_space.call("GET", "/v1/topics/health", 409)["code"] == "needs_trained_model"
    assert space.call("GET", "/v1/streams/current", 409)["code"] == "needs_general_model"
    subscription = space.subscribe(sailing)
    space.publish({"boat": boats[0]})
    assert "stream" not in space.feed(subscription)[0]
    assert b"stream" not in space.http.get("/v1/codes").content


def test_subscriptions_and_feeds_follow_a_change_of_starter_both_ways(server):
    old = likewire.Model.starter(version=1)
    new = general.model()
    space = server.new_space(old)
    subscriptions = [subscribe(space, [VOLCANO])]
    space.publish({"before": ERUPTION, "rates": RATES})
    space.push(new)
    space.call("PUT", "/v1/models/current", 200, json={"id": new.id})
    subscriptions.append(subscribe(space, [VOLCANO], since="earliest"))
    space.publish({"upgraded": ERUPTION, "more rates": RATES}, new)
    space.call("PUT", "/v1/models/current", 200, json={"id": old.id})
    space.publish({"rolled back": ERUPTION})
    for subscription in subscriptions:
        feed = [(each["document"], each["model"], "stream" in each) for each in space.feed(subscription)]
        assert feed == [("before", old.id, False), ("upgraded", new.id, True), ("rolled back", old.id, False)]
