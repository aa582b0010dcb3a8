"""A connection against a scripted broker, for what mosquitto cannot be made to do."""

import asyncio
from contextlib import asynccontextmanager, suppress

import pytest

from likewire_services.mqtt import connection
from likewire_services.mqtt.broker import Broker
from likewire_services.mqtt.connection import MqttError, Receiver, Sender

CONNACK = bytes([0x20, 2, 0, 0])
CONNACK_FOR_ONE_AT_A_TIME = bytes([0x20, 6, 0, 0, 3, 0x21, 0, 1])  # MQTT 5, with a Receive Maximum of 1
PUBLISH = 3
PUBACK = 4
PINGREQ = 12
DISCONNECT = 14


@asynccontextmanager
async def scripted(greeting):
    """A broker that answers the CONNECT and then nothing, and a queue of the types of the short packets that follow."""
    types = asyncio.Queue()

    async def serve(reader, writer):
        await reader.read(1000)
        writer.write(greeting)
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                first, length = await reader.readexactly(2)
                await reader.readexactly(length)
                types.put_nowait(first >> 4)
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server, asyncio.timeout(20):
        yield Broker("127.0.0.1", server.sockets[0].getsockname()[1]), types


async def test_a_cancelled_message_keeps_its_place_and_a_timeout_fails_all_that_wait(monkeypatch):
    monkeypatch.setattr(connection, "_TIMEOUT_SECONDS", 1)
    async with scripted(CONNACK_FOR_ONE_AT_A_TIME) as (broker, types), Sender(broker, "text/plain") as sender:
        first, *rest = (asyncio.create_task(sender.send("news", b"x")) for _ in range(50))
        assert await types.get() == PUBLISH
        first.cancel()
        assert {type(each) for each in await asyncio.gather(*rest, return_exceptions=True)} == {MqttError}
        assert sender.is_lost
        assert types.empty()


async def test_a_silent_broker_is_pinged_and_then_given_up(monkeypatch):
    monkeypatch.setattr(connection, "_KEEPALIVE_SECONDS", 1)
    async with scripted(CONNACK) as (broker, types), Receiver(broker, "bridge") as receiver:
        with pytest.raises(MqttError, match="lost"):
            await receiver.receive()
        assert await types.get() == PINGREQ


async def test_only_what_is_asked_for_is_acknowledged_and_before_the_disconnect():
    two = b"".join(bytes([0x32, 6, 0, 1]) + b"t" + bytes([0, number]) + b"x" for number in (1, 2))
    async with scripted(CONNACK + two) as (broker, types):
        async with Receiver(broker, "bridge") as receiver:
            packets = []
            while len(packets) < 2:
                packets += await receiver.receive()
            receiver.acknowledge(packets[:1])
        assert [await types.get(), await types.get()] == [PUBACK, DISCONNECT]


@pytest.mark.parametrize("greeting", [b"HTTP/1.1 400 Bad Request\r\n" * 9, bytes([0x20, 1, 0]), CONNACK + b"\x32\x01x"])
async def test_a_malformed_packet_ends_the_connection(greeting):
    async with scripted(greeting) as (broker, _):
        with pytest.raises(MqttError):
            async with Receiver(broker, "bridge") as receiver:
                await receiver.receive()
