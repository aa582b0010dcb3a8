"""Connections to an MQTT broker that lose nothing.

aiomqtt acknowledges a message before its reader has seen it, hides the duplicate and session flags, and takes a
broker's refusal of a publication for success. These classes reach through to its paho client for all three.
"""

import asyncio
import socket
import ssl
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import aiomqtt
from paho.mqtt.client import MQTTMessage
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from likewire.errors import InputError

_PORTS = {"mqtt": 1883, "mqtts": 8883}
_KEEPALIVE_SECONDS = 30
_LARGEST_PACKET = 1 << 28
_PUBLISH_FRAMING = 9  # at most: the type, the packet's length, the topic's length and the packet identifier


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    tls: ssl.SSLContext | None = None

    @classmethod
    def parse(cls, url: str, authorities: Path | None = None, certificate: Path | None = None) -> "Broker":
        try:
            parts = urlsplit(url)
            port = parts.port or _PORTS[parts.scheme]
            if parts.scheme not in _PORTS or not parts.hostname or parts.path.strip("/"):
                raise ValueError
            parts.hostname.encode("idna")
        except (ValueError, KeyError):
            message = "a broker's address is mqtt://[USER[:PASSWORD]@]HOST[:PORT], or mqtts:// for TLS"
            raise InputError(message, code="invalid_setting") from None
        if parts.scheme == "mqtt" and (authorities or certificate):
            raise InputError("a certificate is given, but the broker's address is not mqtts://", code="invalid_setting")
        tls = _tls(authorities, certificate) if parts.scheme == "mqtts" else None
        username, password = (each and unquote(each) for each in (parts.username, parts.password))
        return cls(parts.hostname, port, username, password, tls)


def _tls(authorities: Path | None, certificate: Path | None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=authorities)
        if certificate is not None:
            context.load_cert_chain(certificate)
    except OSError as error:
        raise InputError(f"a PEM file for the MQTT broker is not usable: {error}", code="invalid_setting") from None
    return context


class _Connection(aiomqtt.Client):
    def __init__(self, broker: Broker, **options: Any) -> None:
        super().__init__(
            broker.host,
            broker.port,
            username=broker.username,
            password=broker.password,
            tls_context=broker.tls,
            keepalive=_KEEPALIVE_SECONDS,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
            **options,
        )
        self._disconnected.add_done_callback(lambda ended: ended.cancelled() or ended.exception())

    @property
    def is_lost(self) -> bool:
        return self._disconnected.done()

    async def _unless_lost(self, answer: asyncio.Future[Any], timeout: float | None) -> None:
        await asyncio.wait([answer, self._disconnected], timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise aiomqtt.MqttError("the connection was lost" if self.is_lost else "timed out")


class Sender(_Connection):
    """MQTT 5, since a broker of 3.1.1 acknowledges even what its access rules make it drop."""

    def __init__(self, broker: Broker, content_type: str) -> None:
        super().__init__(broker, protocol=aiomqtt.ProtocolVersion.V5)
        self._answers: dict[int, asyncio.Future[ReasonCode]] = {}
        self._described = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
        self._described.ContentType = content_type
        self._packet_bytes = _LARGEST_PACKET
        self._takes_qos_1 = True

    def _on_connect(
        self, client: Any, userdata: Any, flags: Any, reason_code: ReasonCode, properties: Any = None
    ) -> None:
        """paho heeds none of these limits, and a broker ends the connection of a client that passes one."""
        self._packet_bytes = getattr(properties, "MaximumPacketSize", _LARGEST_PACKET)
        self._takes_qos_1 = getattr(properties, "MaximumQoS", 1) >= 1
        window = self._client.max_inflight_messages
        # Its setter refuses once connected. paho queues whatever is past this number.
        self._client._max_inflight_messages = min(window, getattr(properties, "ReceiveMaximum", window))
        super()._on_connect(client, userdata, flags, reason_code, properties)

    def payload_bytes(self, topic: str) -> int:
        """The largest payload that the broker takes on this topic."""
        described: bytes = self._described.pack()  # type: ignore[no-untyped-call]
        return self._packet_bytes - _PUBLISH_FRAMING - len(topic.encode()) - len(described)

    def _on_publish(self, client: Any, userdata: Any, mid: int, reason_code: ReasonCode, properties: Any) -> None:
        if answer := self._answers.pop(mid, None):
            answer.set_result(reason_code)

    async def send(self, topic: str, payload: bytes) -> str | None:
        """At QoS 1. Returns the broker's reason if it refuses the message."""
        if not self._takes_qos_1:
            return "it does not offer QoS 1"
        sent = self._client.publish(topic, payload, qos=1, properties=self._described)
        if sent.rc:
            raise aiomqtt.MqttCodeError(sent.rc)
        answer = self._answers[sent.mid] = self._loop.create_future()
        await self._unless_lost(answer, self.timeout)
        return str(answer.result()) if answer.result().is_failure else None


class Packet(NamedTuple):
    topic: str
    payload: bytes
    number: int | None = None  # its packet identifier; none at QoS 0, which is never sent again
    repeated: bool = False  # the broker has tried to send it before
    retained: bool = False  # a stored copy, sent because we subscribed


class Receiver(_Connection):
    """A persistent session of MQTT 3.1.1, which every broker speaks. Nothing is acknowledged until it is asked for."""

    def __init__(self, broker: Broker, identifier: str) -> None:
        super().__init__(broker, identifier=identifier, clean_session=False)
        self._client.manual_ack_set(True)
        self._packets: list[Packet] = []
        self._arrival: asyncio.Future[None] = self._loop.create_future()
        self.resumed = False  # whether the broker still had the session

    def _on_connect(
        self, client: Any, userdata: Any, flags: Any, reason_code: ReasonCode, properties: Any = None
    ) -> None:
        self.resumed = flags.session_present
        super()._on_connect(client, userdata, flags, reason_code, properties)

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
