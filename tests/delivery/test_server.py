"""What needs a server with settings of its own. The rules that both runtimes share are in the contract suite."""

import json
import signal
import subprocess
import sys
import time
from datetime import datetime

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from support import backends, toy
from support.mqtt import mosquitto
from support.receivers import delivery, pushing, receiving, redirect, unsubscribe_all
from support.servers import embedded
from support.waits import until

pytestmark = pytest.mark.server
LOOPBACK = {"webhook_networks": "127.0.0.1"}


@pytest.fixture(scope="module")
def sailing():
    return toy.model().profile(toy.texts("sport/sailing", 5))


@pytest.fixture(scope="module")
def boat(sailing):
    return next(text for text in toy.texts("sport/sailing", 20) if sailing.matches([toy.model().encode(text)])[0])


@pytest.fixture
def receiver():
    with receiving() as running:
        yield running


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pushing")
    (folder / "rules").write_text("topic write likewire/out/+/+/allowed\n")
    with (
        mosquitto(folder, acl_file=folder / "rules") as broker,
        embedded(folder, toy.model(), **LOOPBACK, push_mqtt=broker.url, log_level="debug") as server,
    ):
        yield server


@pytest.fixture
def server(shared, receiver):
    yield shared
    unsubscribe_all(shared)


def test_by_default_a_server_pushes_to_no_broker_and_no_private_address(tmp_path, receiver, sailing):
    with embedded(tmp_path, toy.model()) as server:
        assert pushing(server, sailing, receiver.target(), 422)["code"] == "private_target"
        for kind in ("mqtt", "kafka"):
            assert f"LIKEWIRE_PUSH_{kind.upper()}" in pushing(server, sailing, {"to": kind}, 422)["detail"]
        assert server.call("GET", "/v1/subscriptions", 200)["items"] == []
    assert receiver.connections == 0


def test_a_secret_is_shown_once_and_never_logged(server, receiver, sailing, boat):
    receiver.statuses["/path-secret"] = 500
    target = {"to": "webhook", "url": receiver.url("/path-secret").replace("//", "//ada:url-password@")}
    made = pushing(server, sailing, target)
    server.publish({"secretive": boat})
    route = f"/v1/subscriptions/{made['id']}"
    secret = made["deliver"]["secret"]
    answers = [delivery(server, made, lambda shown: shown["failures"]), redirect(server, made, target)]
    answers += [server.call("GET", route, 200), server.call("GET", "/v1/subscriptions", 200)]
    answers += [server.call("PUT", route, 200, json={"profile": sailing.to_dict()})]
    assert answers[-1]["deliver"]["url"] == target["url"].replace("url-password", "hidden")
    until(lambda: len(receiver.log) > 1)
    assert all(post.is_signed_with(secret) and "authorization" in post.headers for post in receiver.log)
    assert secret not in json.dumps(answers)
    log = server.log.read_text()
    assert "not delivered" in log and not any(each in log for each in (secret, "url-password", "path-secret"))
    server.as_("stranger", "subscriber").call("GET", f"{route}/delivery", 404)


def test_a_retried_creation_gets_the_secret_that_it_missed(server, receiver, sailing):
    request = {
        "json": {"profile": sailing.to_dict(), "deliver": receiver.target()},
        "headers": {"Idempotency-Key": "k"},
    }
    first, again = (server.call("POST", "/v1/subscriptions", 201, **request) for _ in range(2))
    assert first == again
    redirect(server, first, receiver.target("/other"))
    assert "secret" not in server.call("POST", "/v1/subscriptions", 201, **request)["deliver"]


def test_what_the_broker_refuses_is_not_counted_as_delivered(server, sailing, boat):
    made = pushing(server, sailing, {"to": "mqtt", "topic": "forbidden"})
    server.publish({"refused": boat})
    shown = delivery(server, made, lambda shown: shown["failures"])
    assert shown["delivered"] == 0 and "Not authorized" in shown["error"]
    redirect(server, made, {"to": "mqtt", "topic": "allowed"})
    delivery(server, made, lambda shown: shown["delivered"] == 1)


def test_the_command_starts_shows_and_stops_pushing(server, receiver, sailing, boat):
    def deliver(*options):
        command = [sys.executable, "-m", "likewire_services", "deliver", "boats", "--json", *options]
        return json.loads(subprocess.check_output([*command, "--url", server.url, "--token", server.token]))

    made = {"id": server.subscribe(sailing, name="boats")}
    secret = deliver("--webhook", receiver.url())["secret"]
    server.publish({"commanded": boat})
    delivery(server, made, lambda shown: shown["delivered"])
    assert receiver.posts()[0].is_signed_with(secret)
    assert deliver().items() >= {"state": "ok", "delivered": 1, "url": receiver.url()}.items()
    assert deliver("--stop") == {}
    until(lambda: "likewire_pushing_subscriptions 0.0" in server.metrics())


def test_a_restart_neither_shortens_a_pause_nor_forgets_the_failures(server, receiver, sailing, boat):
    receiver.statuses = {"/": 429}
    receiver.answer_headers = {"Retry-After": "1800"}
    made = pushing(server, sailing, receiver.target())
    server.publish({"patient": boat})
    before = delivery(server, made, lambda shown: shown["failures"])
    assert datetime.fromisoformat(before["retry_at"]).timestamp() > time.time() + 1500
    with connect(f"ws://127.0.0.1:{server.port}/v1/subscriptions/{made['id']}/socket", proxy=None) as socket:
        socket.send(json.dumps({"token": server.token}))
        socket.recv(60)
        assert server.stop() == 0
        with pytest.raises(ConnectionClosed, match="1012"):
            list(iter(socket.recv, None))
    server.start()
    pushing(server, sailing, receiver.target("/witness"), since="earliest")
    until(lambda: receiver.posts("/witness"))
    assert (delivery(server, made), len(receiver.posts())) == (before, 1)
    assert '"error"' not in server.log.read_text()


def test_documents_that_expire_undelivered_are_reported_as_a_gap(tmp_path, receiver, sailing, boat):
    settings = {"retention_seconds": 4, "heartbeat_seconds": 0.1, "push_retry_seconds": 0.1, **LOOPBACK}
    receiver.statuses = {"/": 503, "/digests": 503}
    with embedded(tmp_path, toy.model(), **settings) as server:
        made = pushing(server, sailing, receiver.target(), since="earliest")
        pushing(server, sailing, receiver.target("/digests", digest_seconds=0.1))
        watched = server.subscribe(sailing)
        server.publish({"expires": boat})
        until(lambda: server.page(watched)["gap"])
        until(lambda: all(any(b"likewire.gap" in post.body for post in receiver.posts(p)) for p in receiver.statuses))
        receiver.statuses = {}
        server.publish({"fresh": boat})
        gap, fresh = receiver.taken(2)
        assert (gap["type"], fresh["data"]["document"], delivery(server, made)["gaps"]) == ("likewire.gap", "fresh", 1)
        assert [event["type"] for event in receiver.taken(2, "/digests")] == ["likewire.gap", "likewire.digest"]
        with connect(f"ws://127.0.0.1:{server.port}/v1/subscriptions/{watched}/socket", proxy=None) as socket:
            socket.send(json.dumps({"token": server.token}))
            assert json.loads(socket.recv(60))["type"] == "gap"


def test_delivery_into_kafka_goes_on_after_an_outage(tmp_path_factory, sailing, boat):
    settings = {"push_kafka": True, "push_retry_seconds": 0.5}
    with (
        backends.kafka(tmp_path_factory.mktemp("kafka")) as kafka,
        embedded(tmp_path_factory.mktemp("server"), toy.model(), kafka=kafka.address, **settings) as server,
    ):
        made = pushing(server, sailing, {"to": "kafka"})
        server.publish({"before": boat})
        delivery(server, made, lambda shown: shown["delivered"])
        kafka.supervisor.stop([kafka.program.name], signal.SIGKILL)
        server.publish({"during": boat})
        assert delivery(server, made, lambda shown: shown["failures"])["delivered"] == 1
        kafka.supervisor.start(kafka.program)
        delivery(server, made, lambda shown: (shown["state"], shown["delivered"]) == ("ok", 2))
