"""What a model remembers of its corpus, so that it can later be judged on documents that it never saw.

The part `provenance` is a version byte, a 16-byte fingerprint of the whole labelled corpus, and a Bloom filter of one
hash function. The filter is small on purpose. A clear bit proves that a text was not trained on; a set bit proves
nothing, since one in four of all texts has one. So a device that holds the model can't confirm a document with it.
"""

import hashlib
import math
from collections.abc import Iterable, Sequence

import numpy as np

from likewire.model import Model
from likewire.model_file.ragged import Array

PART = "provenance"
VERSION = 1
_HEADER_BYTES = 17
_BITS_PER_TEXT = 3.5  # 1 - exp(-1 / 3.5) of the bits are set


def text_hashes(texts: Iterable[str]) -> Array:
    """The same for a text that is saved again with other spacing."""
    digests = (hashlib.sha256(b"".join(text.encode(errors="replace").split())).digest()[:8] for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")


def fingerprint(hashes: Array, labels: Sequence[str | None] | None) -> bytes:
    """The same in any order of the documents."""
    rows = sorted(zip(hashes.tolist(), [label or "" for label in labels or [""] * len(hashes)], strict=True))
    return hashlib.sha256(ascii(rows).encode()).digest()[:16]


def stamped(model: Model, texts: Sequence[str], labels: Sequence[str | None] | None) -> Model:
    """The model, with the record that it was trained on these."""
    hashes = text_hashes(texts)
    bits = np.zeros(8 * (1 + int(len(np.unique(hashes)) * _BITS_PER_TEXT / 8)), bool)
    bits[hashes % len(bits)] = True
    seen = np.packbits(bits, bitorder="little").tobytes()
    return model.revised({PART: bytes([VERSION]) + fingerprint(hashes, labels) + seen})


def credited_to(model: Model, corpus: bytes) -> Model:
    """A stamped model that was trained on a share of a corpus, with the fingerprint of the whole."""
    return model.revised({PART: bytes([VERSION]) + corpus + _part(model)[_HEADER_BYTES:]})


def corpus_of(model: Model) -> bytes | None:
    return _part(model)[1:_HEADER_BYTES] or None


def never_seen(model: Model, hashes: Array) -> Array:
    """True for the texts that the model is sure not to have trained on: none, if it keeps no record."""
    bits = _filter(model)
    return bits[hashes % len(bits)] == 0 if len(bits) else np.zeros(len(hashes), bool)


def share_seen(model: Model, hashes: Array) -> float:
    """An estimate of the share of the texts that the model trained on. It is 0 where chance could explain them."""
    bits = _filter(model)
    if not len(bits) or not len(hashes):
        return 0.0
    by_chance = float(bits.mean())
    excess = 1 - float(never_seen(model, hashes).mean()) - by_chance
    return excess / (1 - by_chance) if excess > 4 * math.sqrt(by_chance * (1 - by_chance) / len(hashes)) else 0.0


def share_kept(model: Model, hashes: Array) -> float:
    """An estimate of the share of the model's training texts that are among these."""
    bits = _filter(model)
    if bits.all() or not bits.any():
        return 0.0
    hit = np.zeros(len(bits), bool)
    hit[hashes % len(bits)] = True
    # A set bit whose text is gone is hit by some other text as often as a clear bit is.
    missed_set, missed_clear = (float(np.mean(~hit[bits == value])) for value in (1, 0))
    return max(0.0, 1 - missed_set / missed_clear) if missed_clear else 0.0


def _filter(model: Model) -> Array:
    return np.unpackbits(np.frombuffer(_part(model)[_HEADER_BYTES:], np.uint8), bitorder="little")


def _part(model: Model) -> bytes:
    part = model.parts.get(PART, b"")
    return part if len(part) > _HEADER_BYTES and part[0] == VERSION else b""
