"""Which model a frame's code belongs to. A code does not say, and under a wrong model it means something else."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from itertools import combinations, zip_longest
from typing import NamedTuple

from likewire import limits
from likewire.errors import InputError
from likewire_services.mqtt.uplinks import Uplink, read_uplink

USUAL_FILTERS = {"chirpstack": "application/+/device/+/event/up", "things-stack": "v3/+/devices/+/up"}
_FILTER_BYTES = 65535
_BATCH_MARK = b"\xb1"
_PORTS = range(1, 224)  # the others are LoRaWAN's own


class Frame(NamedTuple):
    model: str
    source: str
    codes: list[bytes]
    uplink: Uplink | None = None


def overlap(one: str, other: str) -> bool:
    """Whether some topic matches both filters. A topic is a filter that matches itself alone."""
    if one[:1] + other[:1] in ("$#", "$+", "#$", "+$"):  # no wildcard stands for a broker's own topics
        return False
    for mine, theirs in zip_longest(one.split("/"), other.split("/")):
        if "#" in (mine, theirs):
            return True
        if mine is None or theirs is None or (mine != theirs and "+" not in (mine, theirs)):
            return False
    return True


def _is_filter(text: str) -> bool:
    """A wildcard is a whole level, and `#` is the last."""
    levels = text.removesuffix("/#").split("/")
    is_well_formed = text == "#" or all(level == "+" or not {"+", "#"} & set(level) for level in levels)
    return is_well_formed and 0 < len(text.encode(errors="replace")) <= _FILTER_BYTES


def _unshared(filter_: str) -> str:
    """A shared subscription's messages come under their own topics."""
    return re.sub(r"^\$share/[^/]+/", "", filter_)


def _invalid(message: str) -> InputError:
    return InputError(message, code="invalid_binding")


def _pairs(texts: Iterable[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts:
        what, _, model = text.rpartition("=")
        if not (what and re.fullmatch(r"[0-9a-f]{16,64}", model)):
            raise _invalid(f"{text!r} does not end in =MODEL, the id of the model that the devices encode with")
        if pairs.setdefault(what, model) != model:
            raise _invalid(f"{what} is bound to two models")
    return pairs


def _source(topic: str) -> str:
    if len(encoded := topic.encode()) <= limits.SOURCE_BYTES.most:
        return topic
    mark = "~" + blake2b(encoded, digest_size=8).hexdigest()
    return limits.clip(topic, limits.SOURCE_BYTES.most - len(mark)) + mark


def _codes(payload: bytes) -> list[bytes]:
    """A payload is a bare code or, if it is longer than any, a batch: a mark, and each code after its length."""
    longest = limits.CODE_BYTES.most
    if not payload:
        raise InputError("the payload is empty", code="malformed_frame")
    if len(payload) <= longest or not payload.startswith(_BATCH_MARK):
        limits.CODE_BYTES.check(len(payload))
        return [payload]
    codes = []
    place = len(_BATCH_MARK)
    while place < len(payload) and (size := payload[place]):
        limits.CODE_BYTES.check(size)
        codes.append(payload[place + 1 : place + 1 + size])
        limits.BATCH_ITEMS.check(len(codes))
        place += 1 + size
    if not codes or place > len(payload) or payload[place:] != bytes(max(longest + 1 - place, 0)):
        raise InputError("the batch is cut short, or has bytes after its last code", code="malformed_frame")
    return codes


@dataclass(frozen=True)
class Bindings:
    topics: dict[str, str]  # the model of each filter whose messages are bare codes
    uplinks: list[str]  # the filters whose messages are uplinks
    ports: dict[int, str]

    @classmethod
    def parse(cls, topics: Iterable[str] = (), uplinks: Iterable[str] = (), ports: Iterable[str] = ()) -> "Bindings":
        by_port = _pairs(ports)
        if wrong := by_port.keys() - set(map(str, _PORTS)):
            raise _invalid(f"a LoRaWAN port is a number from 1 to 223, unlike {min(wrong)!r}")
        filters = sorted({USUAL_FILTERS.get(each, each) for each in uplinks})
        bindings = cls(_pairs(topics), filters, {int(port): model for port, model in by_port.items()})
        if bool(filters) != bool(by_port) or not bindings.filters:
            raise _invalid("give --topic FILTER=MODEL, or --uplinks together with --port N=MODEL")
        for filter_ in bindings.filters:
            if not _is_filter(filter_):
                raise _invalid(f"{filter_!r} is no MQTT topic filter")
        for one, other in combinations(bindings.filters, 2):
            if overlap(_unshared(one), _unshared(other)):  # a broker may send such a message once for each
                raise _invalid(f"some topics match both {one} and {other}")
        return bindings

    @property
    def filters(self) -> list[str]:
        return [*self.topics, *self.uplinks]

    @property
    def models(self) -> set[str]:
        return {*self.topics.values(), *self.ports.values()}

    def frame(self, topic: str, payload: bytes) -> Frame:
        filter_ = next((each for each in self.filters if topic and overlap(_unshared(each), topic)), None)
        if filter_ is None:
            raise InputError("the topic is bound to no model", code="unbound_frame")
        if filter_ in self.topics:
            frame = Frame(self.topics[filter_], _source(topic), _codes(payload))
        elif (uplink := read_uplink(payload)).port in self.ports:
            frame = Frame(self.ports[uplink.port], uplink.device, _codes(uplink.payload), uplink)
        else:
            raise InputError(f"port {uplink.port} is bound to no model", code="unbound_frame")
        return frame
