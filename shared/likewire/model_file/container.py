"""The model file: a JSON manifest and the named parts that it lists.

Invariants:
- The manifest gives each part's size and SHA-256, so any part can be fetched and verified alone.
- The model's id is the first 16 bytes of the manifest's SHA-256, in hex, so it names everything in the model.
- A file is MAGIC, a 16-bit version, then one zlib stream of: the manifest's length in 32 bits, the manifest, and the
  parts in the manifest's order. Numbers are little-endian.
- The manifest's `format` is the lowest that can describe the model, so a new format changes no other model's id.
"""

import hashlib
import json
import re
import zlib
from collections.abc import Mapping
from typing import Any

from likewire import limits
from likewire.errors import InputError, check_version

MAGIC = b"LIKEWIRE"
VERSION = 1  # of the file around the manifest
FORMAT = 2  # the latest of a manifest
_PART_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,127}")


def damaged(reason: str) -> InputError:
    return InputError(f"the model is damaged: {reason}", code="damaged_model")


def model_id(manifest: bytes) -> str:
    return hashlib.sha256(manifest).hexdigest()[:32]


def write_manifest(fields: Mapping[str, Any], parts: Mapping[str, bytes]) -> bytes:
    listed = [
        {"name": name, "size": len(part), "sha256": hashlib.sha256(part).hexdigest()}
        for name, part in sorted(parts.items())
    ]
    return _dumped({**fields, "parts": listed})


def with_fields(manifest: bytes, **fields: Any) -> bytes:
    """The manifest of a model with the same parts."""
    return _dumped(read_manifest(manifest) | fields)


def _dumped(fields: Mapping[str, Any]) -> bytes:
    return json.dumps(fields, sort_keys=True, separators=(",", ":"), allow_nan=False).encode()


def read_manifest(manifest: bytes) -> dict[str, Any]:
    """The manifest's fields, with its version and its list of parts checked."""
    try:
        fields = json.loads(manifest)
    except (ValueError, RecursionError):
        raise damaged("its manifest is not JSON") from None
    if not isinstance(fields, dict) or not isinstance(fields.get("parts"), list):
        raise damaged("its manifest lists no parts")
    _check_version(fields.get("format"), FORMAT)
    for part in fields["parts"]:
        match part:
            case {"name": str(name), "size": int(size), "sha256": str()} if size >= 0 and _PART_NAME.fullmatch(name):
                continue
        raise damaged("its manifest describes a part wrongly")
    return fields


def part_hashes(manifest: bytes) -> dict[str, str]:
    return {part["name"]: part["sha256"] for part in read_manifest(manifest)["parts"]}


def verify(manifest: bytes, parts: Mapping[str, bytes]) -> dict[str, bytes]:
    """The parts that the manifest lists, once each is found to be there and unchanged."""
    hashes = part_hashes(manifest)
    for name, expected in hashes.items():
        if name not in parts:
            raise damaged(f"its part {name!r} is missing")
        if hashlib.sha256(parts[name]).hexdigest() != expected:
            raise damaged(f"its part {name!r} does not match its hash")
    return {name: parts[name] for name in hashes}


def pack(manifest: bytes, parts: Mapping[str, bytes]) -> bytes:
    body = b"".join([len(manifest).to_bytes(4, "little"), manifest, *(parts[name] for name in part_hashes(manifest))])
    return MAGIC + VERSION.to_bytes(2, "little") + zlib.compress(body)


def unpack(data: bytes) -> tuple[bytes, dict[str, bytes]]:
    """The manifest and the parts, not yet verified."""
    limits.MODEL_BYTES.check(len(data))
    start = len(MAGIC) + 2
    if len(data) < start or not data.startswith(MAGIC):
        raise damaged("this is not a likewire model file")
    _check_version(int.from_bytes(data[len(MAGIC) : start], "little"), VERSION)
    stream = zlib.decompressobj()
    try:
        body = stream.decompress(data[start:], limits.MODEL_BYTES.most + 1)
    except zlib.error:
        raise damaged("its contents do not decompress") from None
    limits.MODEL_BYTES.check(len(body))
    if not stream.eof or stream.unused_data:
        raise damaged("there is more after its end" if stream.eof else "it is cut short")
    place = 4 + int.from_bytes(body[:4], "little")
    manifest = body[4:place]
    parts = {}
    for part in read_manifest(manifest)["parts"]:
        parts[part["name"]] = body[place : place + part["size"]]
        place += part["size"]
    if place != len(body):
        raise damaged("its parts do not add up to its size")
    return manifest, parts


def _check_version(version: object, latest: int) -> None:
    if isinstance(version, int):
        check_version("the model", version, latest)
    if version not in range(1, latest + 1):
        raise damaged("it has no format version")
