"""The limits that an MQTT 5 broker states when a client connects."""

import asyncio
import json
import logging
from itertools import accumulate

import pytest

from likewire_services.mqtt.broker import Broker
from likewire_services.mqtt.connection import Sender
from support import toy
from support.mqtt import mosquitto
from support.receivers import delivery, pushing
from support.servers import embedded
from support.waits import until

pytestmark = pytest.mark.server


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with mosquitto(tmp_path_factory.mktemp("mosquitto"), max_inflight_messages=2, max_packet_size=2000) as running:
        yield running


async def test_no_more_messages_await_an_answer_than_the_broker_allows(broker, caplog):
    caplog.set_level(logging.DEBUG, "mqtt")
    async with Sender(Broker.parse(broker.url), "text/plain") as sender:
        assert await asyncio.gather(*(sender.send("news", b"x") for _ in range(30))) == [None] * 30
    changes = [("Sending PUBLISH" in line) - ("Received PUBACK" in line) for line in caplog.messages]
    assert max(accumulate(changes)) == 2


async def test_the_largest_payload_is_taken(broker):
    async with Sender(Broker.parse(broker.url), "text/plain") as sender:
        assert sender.payload_bytes("news") > 1950
        assert await sender.send("news", bytes(sender.payload_bytes("news"))) is None


async def test_a_broker_that_acknowledges_nothing_is_named_as_such(tmp_path):
    with mosquitto(tmp_path, max_qos=0) as broker:
        async with Sender(Broker.parse(broker.url), "text/plain") as sender:
            assert "QoS 1" in await sender.send("news", b"x")


def test_a_large_digest_is_split_and_a_large_notification_never_breaks_the_shared_connection(broker, tmp_path):
    model = toy.model()
    sailing = model.profile(toy.texts("sport/sailing", 5))
    boats = [text for text in toy.texts("sport/sailing", 50, 2000) if sailing.matches([model.encode(text)])[0]][:12]
    with embedded(tmp_path, model, push_mqtt=broker.url) as server, broker.listening("#") as messages:
        digests = pushing(server, sailing, {"to": "mqtt", "digest_seconds": 0.1})
        server.publish({str(number): text for number, text in enumerate(boats)})
        delivery(server, digests, lambda shown: shown["delivered"] == 12)

        def documents():
            return [item["document"] for each in messages for item in json.loads(each.payload)["data"]["items"]]

        until(lambda: len(documents()) == 12)
        assert documents() == [str(number) for number in range(12)]
        assert len(messages) > 1

        server.publish({"long": boats[0]}, url="https://example.org/" + "x" * 2000)
        assert "that the broker takes" in delivery(server, digests, lambda shown: shown["failures"])["error"]
    assert "oversize" not in broker.log.read_text()
