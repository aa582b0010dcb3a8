"""Connections to an MQTT broker that lose nothing: paho's client, driven by the event loop. Each is used once."""

import asyncio
import logging
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, Self

from paho.mqtt.client import Client, ConnectFlags, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from likewire.errors import reason_of
from likewire_services.mqtt.broker import Broker

_KEEPALIVE_SECONDS = 30
_TIMEOUT_SECONDS = 10
_CONNACK = 0  # in place of a packet identifier, which is never 0
_LARGEST_PACKET = 1 << 28
_PUBLISH_FRAMING = 9  # at most: the type, the packet's length, the topic's length and the packet identifier


class MqttError(Exception):
    """The connection could not be made, or has ended."""


class ConnectRefused(MqttError):
    def __init__(self, reason: ReasonCode) -> None:
        super().__init__(f"[code:{reason.value}] {reason}")
        self.reason = str(reason)


class _MqttConnection:
    def __init__(self, broker: Broker, **options: Any) -> None:
        self._broker = broker
        self._loop = asyncio.get_running_loop()
        self._closed: asyncio.Future[str] = self._loop.create_future()  # with the reason
        self._answers: dict[int, asyncio.Future[Any]] = {}  # by packet identifier
        self._client = client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False, **options)
        client.enable_logger(logging.getLogger("mqtt"))
        if broker.username is not None:
            client.username_pw_set(broker.username, broker.password)
        if broker.tls is not None:
            client.tls_set_context(broker.tls)

    @property
    def is_lost(self) -> bool:
        return self._closed.done()

    async def __aenter__(self) -> Self:
        try:
            await asyncio.to_thread(self._client.connect, self._broker.host, self._broker.port, _KEEPALIVE_SECONDS)
            if not isinstance(opened := self._client.socket(), socket.socket):
                raise ConnectionResetError("the connection was lost")
            opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        except OSError as error:
            raise MqttError(reason_of(error)) from None
        self._attach(opened)
        try:
            flags, reason, properties = await self._answer(_CONNACK)
            if reason.is_failure:
                raise ConnectRefused(reason)
        except BaseException:
            self._close()
            raise
        self._accepted(flags, properties)
        return self

    async def __aexit__(self, *_: object) -> None:
        """What is queued, such as acknowledgements, is written before the DISCONNECT. It never raises."""
        try:
            if not self.is_lost:
                self._client.disconnect()
                await asyncio.wait([self._closed], timeout=_TIMEOUT_SECONDS)
        finally:
            self._close()

    def _accepted(self, flags: ConnectFlags, properties: Properties) -> None:
        raise NotImplementedError

    def _attach(self, opened: socket.socket) -> None:
        """Only after `connect`, so that no callback runs in its thread."""
        self._socket = opened
        client = self._client
        client.on_connect = lambda _, __, *connack: self._resolve(_CONNACK, connack)
        client.on_publish = client.on_subscribe = client.on_unsubscribe = self._on_acknowledgement
        client.on_socket_register_write = self._watch_writing
        client.on_socket_unregister_write = self._unwatch_writing
        client.on_socket_close = lambda *_: self._close()
        self._loop.add_reader(opened.fileno(), self._step, self._read)
        self._watch_writing()
        self._keep_alive()

    def _close(self, reason: str = "the connection was lost") -> None:
        if self.is_lost:
            return
        self._closed.set_result(reason)
        client = self._client
        client.on_socket_register_write = client.on_socket_unregister_write = client.on_socket_close = None
        self._loop.remove_reader(self._socket.fileno())
        self._unwatch_writing()
        self._socket.close()

    def _step(self, step: Callable[[], object]) -> None:
        try:
            step()
        except Exception as error:  # paho lets out whatever a malformed packet causes
            self._close(reason_of(error))

    def _read(self) -> None:
        self._client.loop_read()
        # What TLS has already decrypted does not make the socket readable.
        while not self.is_lost and isinstance(self._socket, ssl.SSLSocket) and self._socket.pending():
            self._client.loop_read()

    def _watch_writing(self, *_: object) -> None:
        self._loop.add_writer(self._socket.fileno(), self._step, self._client.loop_write)

    def _unwatch_writing(self, *_: object) -> None:
        self._loop.remove_writer(self._socket.fileno())

    def _keep_alive(self) -> None:
        if not self.is_lost:
            self._step(self._client.loop_misc)
            self._loop.call_later(1, self._keep_alive)

    def _on_acknowledgement(self, client: Client, userdata: Any, mid: int, reasons: Any, properties: Any) -> None:
        self._resolve(mid, reasons)

    def _resolve(self, mid: int, value: object) -> None:
        if answer := self._answers.pop(mid, None):
            answer.set_result(value)

    async def _answer(self, mid: int | None) -> Any:
        """The broker's answer to a packet that was just queued. paho gives it no identifier if it is not connected."""
        answer = self._loop.create_future()
        if mid is not None:
            self._answers[mid] = answer
        await self._unless_lost(answer, _TIMEOUT_SECONDS)
        return answer.result()

    async def _unless_lost(self, answer: asyncio.Future[Any], timeout: float | None) -> None:
        await asyncio.wait([answer, self._closed], timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            self._close("timed out")
            raise MqttError(self._closed.result())


class Sender(_MqttConnection):
    """MQTT 5, since a broker of 3.1.1 acknowledges even what its access rules make it drop."""

    def __init__(self, broker: Broker, content_type: str) -> None:
        super().__init__(broker, protocol=MQTTv5)
        self._properties = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
        self._properties.ContentType = content_type

    def _accepted(self, flags: ConnectFlags, properties: Properties) -> None:
        """paho heeds none of these limits, and a broker ends the connection of a client that passes one."""
        self._packet_bytes: int = getattr(properties, "MaximumPacketSize", _LARGEST_PACKET)
        self._takes_qos_1: bool = getattr(properties, "MaximumQoS", 1) >= 1
        window = self._client.max_inflight_messages
        self._in_flight = asyncio.Semaphore(min(window, getattr(properties, "ReceiveMaximum", window)))

    def payload_bytes(self, topic: str) -> int:
        """The largest payload that the broker takes on this topic."""
        packed: bytes = self._properties.pack()  # type: ignore[no-untyped-call]
        return self._packet_bytes - _PUBLISH_FRAMING - len(topic.encode()) - len(packed)

    async def send(self, topic: str, payload: bytes) -> str | None:
        """At QoS 1. Returns the broker's reason if it refuses the message."""
        if not self._takes_qos_1:
            return "it does not offer QoS 1"
        # A message is in flight until it is answered, even if its sender is cancelled.
        reason = await asyncio.shield(self._publish(topic, payload))
        return str(reason) if reason.is_failure else None

    async def _publish(self, topic: str, payload: bytes) -> Any:
        async with self._in_flight:
            return await self._answer(self._client.publish(topic, payload, qos=1, properties=self._properties).mid)


class Packet(NamedTuple):
    topic: str
    payload: bytes
    number: int | None = None  # its packet identifier; none at QoS 0, which is never sent again
    repeated: bool = False  # the broker has tried to send it before
    retained: bool = False  # a stored copy, sent because we subscribed


class Receiver(_MqttConnection):
    """A persistent session of MQTT 3.1.1, which every broker speaks. Nothing is acknowledged until it is asked for."""

    def __init__(self, broker: Broker, identifier: str) -> None:
        super().__init__(broker, client_id=identifier, clean_session=False, manual_ack=True)
        self._client.on_message = self._on_message
        self._packets: list[Packet] = []
        self._arrival: asyncio.Future[None] = self._loop.create_future()
        self.resumed = False  # whether the broker still had the session

    def _accepted(self, flags: ConnectFlags, properties: Properties) -> None:
        self.resumed = flags.session_present

    async def subscribe(self, filters: list[str]) -> list[str]:
        """At QoS 1. Returns the filters that the broker refuses."""
        _, mid = self._client.subscribe([(each, 1) for each in filters])
        reasons = await self._answer(mid)
        return [each for each, reason in zip(filters, reasons, strict=True) if reason.is_failure]

    async def unsubscribe(self, filters: list[str]) -> None:
        _, mid = self._client.unsubscribe(filters)
        await self._answer(mid)

    def _on_message(self, client: Any, userdata: Any, message: MQTTMessage) -> None:
        topic = ""
        number = message.mid if message.qos else None
        with suppress(UnicodeDecodeError):  # no filter binds an empty topic, so the frame is refused
            topic = message.topic
        self._packets.append(Packet(topic, bytes(message.payload), number, bool(message.dup), bool(message.retain)))
        if not self._arrival.done():
            self._arrival.set_result(None)

    def arrived(self) -> list[Packet]:
        packets = self._packets
        self._packets = []
        self._arrival = self._loop.create_future()
        return packets

    async def receive(self) -> list[Packet]:
        """All that has come, once anything has."""
        await self._unless_lost(self._arrival, None)
        # paho reads one packet in each turn of the loop. Take a burst whole, so that it shares one write to the disk.
        count = 0
        while count < (count := len(self._packets)) < 1000:
            for _ in range(2):
                await asyncio.sleep(0)
        return self.arrived()

    def acknowledge(self, packets: list[Packet]) -> None:
        for packet in packets:
            if packet.number is not None:
                self._client.ack(packet.number, 1)
