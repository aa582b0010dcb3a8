"""These have a server of their own, which is allowed to push, and which they may kill."""

import json
from contextlib import ExitStack

import pytest
from aiokafka import AIOKafkaConsumer
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from likewire_services.storage.kafka.connection import connection_options
from support import backends, toy
from support.cluster import Clustered, cluster
from support.mqtt import mosquitto
from support.receivers import HANG, delivery, pushing, receiving, redirect, unsubscribe_all
from support.servers import embedded
from support.waits import until

pytestmark = pytest.mark.server


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with mosquitto(tmp_path_factory.mktemp("mosquitto")) as running:
        yield running


@pytest.fixture(scope="module", params=["embedded", "cluster"])
def pusher(request, broker, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    settings = {"webhook_networks": "127.0.0.1", "push_mqtt": broker.url, "push_kafka": True}
    settings |= {"push_retry_seconds": 0.5, "webhook_seconds": 600}  # a receiver that hangs outlasts any test
    with ExitStack() as stack:
        if request.param == "cluster":
            server = stack.enter_context(cluster(folder, toy.model(), replicas={"notifier": 2}, **settings))
            server.kafka = connection_options(server.settings)
        else:
            kafka = stack.enter_context(backends.kafka(tmp_path_factory.mktemp("kafka"))).address
            server = stack.enter_context(embedded(folder, toy.model(), kafka=kafka, **settings))
            server.kafka = {"bootstrap_servers": kafka}
        yield server


@pytest.fixture
def receiver():
    with receiving() as running:
        yield running


@pytest.fixture
def space(pusher, receiver):
    operator = pusher.new_space(toy.model())
    operator.name = operator.call("GET", "/v1/whoami", 200)["space"]
    yield operator
    unsubscribe_all(operator)


def test_marks_decide_what_is_pushed(space, receiver, sailing, boats):
    made = pushing(space, sailing, receiver.target())
    bread = toy.text("home/baking")
    breads = space.subscribe(toy.model().profile([bread], strictness="many"))
    space.publish({"boat": boats[0], "bread": bread})
    [pushed] = receiver.taken(1)
    [loaf] = space.feed(breads)
    delivery(space, made, lambda shown: shown["delivered"] == 1)
    for notification, right in ((pushed["data"], False), (loaf, True)):
        space.call("PUT", f"/v1/subscriptions/{made['id']}/marks/{notification['id']}", 204, json={"right": right})
    space.publish({"that boat again": boats[0], "that bread again": bread})
    until(lambda: "that bread again" in receiver.documents(2))
    assert "that boat again" not in receiver.documents(2)


def test_a_webhook_gets_each_notification_as_a_signed_cloud_event(space, receiver, sailing, boats):
    made = pushing(space, sailing, receiver.target())
    space.publish({"one": boats[0], "bread": toy.text("home/baking"), "two": boats[1]})
    events = receiver.taken(2)
    feed = space.feed(made["id"])
    for post, event, item in zip(receiver.posts(), events, feed, strict=True):
        assert post.is_signed_with(made["deliver"]["secret"])
        assert (post.headers["content-type"], post.headers["webhook-id"]) == (
            "application/cloudevents+json",
            event["id"],
        )
        assert (event["specversion"], event["type"], event["subject"]) == ("1.0", "likewire.notification", item["id"])
        assert event["data"] | {"cursor": None} == item | {"cursor": None}
    shown = delivery(space, made, lambda shown: shown["delivered"] == 2)
    assert (shown["state"], space.feed(made["id"], shown["cursor"])) == ("ok", [])


def test_dead_receivers_delay_no_other(pusher, space, receiver, sailing, boats):
    receiver.statuses = {"/hangs": HANG, "/fails": 500}
    hanging = 10 if isinstance(pusher, Clustered) else 120  # 120 is more than a default pool of connections
    for path in ["/hangs"] * hanging + ["/fails"] * 3 + ["/"]:
        pushing(space, sailing, receiver.target(path))
    space.publish({"first": boats[0]})
    until(lambda: len(receiver.posts("/hangs")) == hanging)
    space.publish({"second": boats[1]})
    assert receiver.documents(2) == ["first", "second"]
    assert len(receiver.posts("/hangs")) == hanging  # none has timed out, so the live one did not wait for that


def test_a_new_url_gets_what_the_old_one_did_not_take_less_what_was_withdrawn(space, receiver, sailing, boats):
    receiver.statuses["/old"] = 410
    made = pushing(space, sailing, receiver.target("/old"))
    space.publish({"regretted": boats[0], "kept": boats[1]})
    assert delivery(space, made, lambda shown: shown["state"] == "stopped")["error"] == "the receiver answered 410"
    space.withdraw("regretted")
    assert space.documents(made["id"]) == ["kept"]
    secret = redirect(space, made, receiver.target())["deliver"]["secret"]
    assert receiver.documents(1) == ["kept"]
    assert secret != made["deliver"]["secret"] and receiver.posts()[0].is_signed_with(secret)
    assert len(receiver.posts("/old")) == 1


def test_pushing_begins_when_it_is_asked_for_unless_it_backfills(space, receiver, sailing, boats):
    later = {"id": space.subscribe(sailing)}
    space.publish({"before": boats[0]})
    redirect(space, later, receiver.target("/later"))
    pushing(space, sailing, receiver.target("/all"), since="earliest")
    space.publish({"after": boats[1]})
    assert receiver.documents(2, "/all") == ["before", "after"]
    assert receiver.documents(1, "/later") == ["after"]


def test_a_digest_turns_a_burst_into_one_message(space, receiver, sailing, boats):
    made = pushing(space, sailing, receiver.target(digest_seconds=3600))
    for number, text in enumerate(boats[:20]):
        space.publish({str(number): text})
    delivery(space, made, lambda shown: shown["digest_at"])
    assert not receiver.posts()
    redirect(space, made, receiver.target(digest_seconds=0.1))
    [digest] = receiver.taken(1)
    assert digest["type"] == "likewire.digest"
    assert [item["document"] for item in digest["data"]["items"]] == list(map(str, range(20)))


def test_nothing_is_pushed_while_the_principal_has_no_token(space, receiver, sailing, boats):
    ada = space.as_("ada", "subscriber")
    made = pushing(ada, sailing, receiver.target())
    witness = pushing(space, sailing, receiver.target("/witness"))
    space.call("DELETE", f"/v1/tokens/{ada.call('GET', '/v1/whoami', 200)['id']}", 204)
    delivery(space, made, lambda shown: shown["state"] == "suspended")
    space.publish({"meanwhile": boats[0]})
    delivery(space, witness, lambda shown: shown["delivered"])
    assert not receiver.posts()
    space.new_token("ada", ["subscriber"])
    assert receiver.documents(1) == ["meanwhile"]


def test_mqtt_gets_notifications_under_the_principals_topic_through_an_outage(space, broker, sailing, boats):
    with broker.listening(f"likewire/out/{space.name}/#") as messages:
        made = pushing(space.as_("ada+boats", "subscriber"), sailing, {"to": "mqtt", "topic": "harbour/news"})
        space.publish({"one": boats[0]})
        delivery(space, made, lambda shown: shown["delivered"])
        broker.stop()
        try:
            space.publish({"two": boats[1]})
            assert "MQTT" in delivery(space, made, lambda shown: shown["failures"])["error"]
        finally:
            broker.start()
        until(lambda: {json.loads(each.payload)["data"]["document"] for each in messages} == {"one", "two"})
    assert made["deliver"]["address"] == f"likewire/out/{space.name}/ada%2Bboats/harbour/news"
    assert {(each.topic, each.qos) for each in messages} == {(made["deliver"]["address"], 1)}


async def test_kafka_gets_notifications_in_the_principals_topic(pusher, space, sailing, boats):
    made = pushing(space.as_("ada.l", "subscriber"), sailing, {"to": "kafka"})
    space.publish({str(number): text for number, text in enumerate(boats[:5])})
    delivery(space, made, lambda shown: shown["delivered"] == 5)
    topic = made["deliver"]["address"]
    assert topic == f"likewire.out.{space.name}.ada_2el"
    records = {}
    async with AIOKafkaConsumer(topic, **pusher.kafka, auto_offset_reset="earliest") as consumer:
        while len(records) < 5:
            record = await consumer.getone()
            records[json.loads(record.value)["data"]["document"]] = record.key, dict(record.headers)["content-type"]
    assert list(records.items()) == [(n, (made["id"].encode(), b"application/cloudevents+json")) for n in "01234"]


def test_retries_go_on_under_the_same_ids_after_a_kill(pusher, space, receiver, sailing, boats):
    singles = [f"/{number}" for number in range(12)]
    digests = [f"/digest{number}" for number in range(4)]
    made = {path: pushing(space, sailing, receiver.target(path)) for path in singles}
    made |= {path: pushing(space, sailing, receiver.target(path, digest_seconds=0.1)) for path in digests}
    space.publish({"taken": boats[0]})
    for subscription in made.values():
        delivery(space, subscription, lambda shown: shown["delivered"] == 1)
    receiver.statuses = dict.fromkeys(made, 503)
    space.publish({"refused": boats[1]})
    for subscription in made.values():
        delivery(space, subscription, lambda shown: shown["failures"])
    for number, publisher in enumerate(("north", "south", "west")):  # other partitions
        space.as_(publisher, "publisher").publish({publisher: boats[2 + number]})

    if isinstance(pusher, Clustered):
        pusher.kill("notifier-1")  # for good: the other takes over its share
    else:
        pusher.kill()
        pusher.start()
    receiver.statuses = {}

    for path, subscription in made.items():
        delivery(space, subscription, lambda shown: shown["delivered"] >= 5 and shown["state"] == "ok")
        refused = {post.event["id"] for post in receiver.posts(path) if post.status == 503}
        taken = {event["id"]: event["data"] for event in receiver.taken(2, path)}
        assert len(refused) == 1 and refused < taken.keys()
        documents = [item["document"] for data in taken.values() for item in data.get("items", [data])]
        assert sorted(documents) == ["north", "refused", "south", "taken", "west"]


def test_a_socket_does_not_outlive_the_notifier_behind_it(pusher, space, sailing):
    url = f"{space.url.replace('http', 'ws', 1)}/v1/subscriptions/{space.subscribe(sailing)}/socket"
    notifiers = (
        [name for name in pusher.supervisor.names() if "notifier" in name] if isinstance(pusher, Clustered) else []
    )
    with connect(url, additional_headers={"Authorization": f"Bearer {space.token}"}, proxy=None) as socket:
        socket.recv(60)
        pusher.kill(*notifiers)
        try:
            with pytest.raises(ConnectionClosed):
                while True:
                    socket.recv(60)
        finally:
            pusher.start(*notifiers)
