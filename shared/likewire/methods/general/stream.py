"""A stream under the general method. It is a sample of codes, and all else is worked out from those exactly.

Stored form: MAGIC, a 16-bit version, the model's id in 16 bytes, and then each code in rising order after a byte with
its length. Its id is the first 16 bytes of the SHA-256 of that, in hex.
"""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import blake2b, sha256

import numpy as np

from likewire import limits
from likewire.errors import InputError, check_version
from likewire.methods.general import layout
from likewire.methods.general.codec import DIMENSIONS, OTHER_TOPIC, GeneralCodec
from likewire.methods.general.statistics import StreamStatistics
from likewire.methods.general.topics import Topics
from likewire.methods.general.views import PLACE_DIMENSIONS, PaddedBags, StreamSample
from likewire.model_file.abstract import AbstractModel
from likewire.model_file.codec import EMPTY_CODE, Features
from likewire.model_file.ragged import Array
from likewire.model_file.resolved import FULL_CONFIDENCE, Resolved
from likewire.model_file.stream import STRENGTH_SCALE, StreamTopic

MAGIC = b"LWSTREAM"
VERSION = 1
_HEAD_BYTES = len(MAGIC) + 2 + 16
_PLACEMENT = np.dtype([("topic", "i1"), ("place", "i1", PLACE_DIMENSIONS), ("meaning", "i1", DIMENSIONS)])
_PACKED = np.dtype(f"V{_PLACEMENT.itemsize}")
_REMEMBERED_WORDS = 1 << 15  # 8 MB at most, and only in a process that gives reasons
_MOST_REMEMBERED = 20_000


class GeneralStream:
    dimensions = DIMENSIONS + PLACE_DIMENSIONS
    place_dimensions = PLACE_DIMENSIONS
    log_odds = 1.0
    relates_words = True

    def __init__(self, model: AbstractModel, codes: Sequence[bytes] = ()) -> None:
        """Order and repeats do not matter. Of too many codes, it keeps those with the lowest hashes."""
        model.check_codes(codes)
        distinct = set(map(bytes, codes)) - {EMPTY_CODE}
        if len(distinct) > limits.STREAM_CODES.most:
            distinct = set(sorted(distinct, key=lambda code: blake2b(code).digest())[: limits.STREAM_CODES.most])
        self.model = model
        self.codes = tuple(sorted(distinct))
        self.id = sha256(self.to_bytes()).hexdigest()[:32]
        self.codec = model.derived(GeneralCodec)
        self._learning = threading.Lock()
        self._learned: StreamStatistics | None = None
        self._placed: dict[bytes, bytes] = {}

    @staticmethod
    def empty(model: AbstractModel) -> "GeneralStream":
        """That of a new server."""
        return model.derived(GeneralStream)

    def __repr__(self) -> str:
        return f"<Stream {self.id} of model {self.model.id}: {len(self.codes):,} codes>"

    def __reduce__(self) -> tuple[object, ...]:
        return GeneralStream, (self.model, self.codes)

    def to_bytes(self) -> bytes:
        head = MAGIC + VERSION.to_bytes(2, "little") + bytes.fromhex(self.model.id)
        return head + b"".join(bytes([len(code)]) + code for code in self.codes)

    @staticmethod
    def model_id_of(data: bytes) -> str:
        """The model that `from_bytes` needs."""
        version = int.from_bytes(data[len(MAGIC) : len(MAGIC) + 2], "little")
        if len(data) < _HEAD_BYTES or not data.startswith(MAGIC) or not version:
            raise _damaged()
        check_version("the stream", version, VERSION)
        return data[_HEAD_BYTES - 16 : _HEAD_BYTES].hex()

    @staticmethod
    def from_bytes(data: bytes, model: AbstractModel) -> "GeneralStream":
        if (own := GeneralStream.model_id_of(data)) != model.id or model.trained:
            raise InputError(f"the stream is of model {own}, not of {model.id}", code="wrong_model")
        codes: list[bytes] = []
        place = _HEAD_BYTES
        while place < len(data) and len(codes) < limits.STREAM_CODES.most:
            codes.append(data[place + 1 : place + 1 + data[place]])
            place += 1 + data[place]
        if model.faults(codes) or (stream := GeneralStream(model, codes)).to_bytes() != data:
            raise _damaged()
        return stream

    def learn(self) -> StreamStatistics:
        """Every use calls this, and only the first takes time."""
        with self._learning:
            if self._learned is None:
                sample = StreamSample(self.codec, layout.read(self.codes, self.model.budget).words)
                self._learned = StreamStatistics(sample, Topics(sample))
            return self._learned

    @cached_property
    def topics(self) -> list[StreamTopic]:
        """By number. The first, "other", has the codes that lie near no topic."""
        return self.learn().topics.describe(self.model.vocabulary)

    @cached_property
    def topic_names(self) -> list[str]:
        return [topic.name for topic in self.topics]

    def resolve(self, codes: Sequence[bytes], extend: bool = True, remember: bool = True) -> Resolved:
        resolved = self.model.resolve(codes)
        placements = (self._remembered(codes, resolved) if remember else self._placements(resolved)).view(_PLACEMENT)
        topics = np.where(resolved.topics == OTHER_TOPIC, placements["topic"][:, None], resolved.topics)
        confidences = (FULL_CONFIDENCE * (topics > OTHER_TOPIC)).astype(np.uint8)
        places = placements["place"]
        meanings = placements["meaning"]
        return replace(resolved, topics=topics, confidences=confidences, places=places, meanings=meanings)

    def _placements(self, resolved: Resolved) -> Array:
        blocks = PaddedBags.of_rows(resolved.starts, resolved.words).blocks()
        return np.concatenate([self._place(block).view(_PACKED) for block in blocks])

    def _remembered(self, codes: Sequence[bytes], resolved: Resolved) -> Array:
        """The same, since one batch is often put to many profiles in turn."""
        keys = list(map(bytes, codes))
        found = list(map(self._placed.get, keys))
        known = np.fromiter(map(bool, found), bool, len(found))
        placements = np.empty(len(keys), _PACKED)
        placements[known] = np.frombuffer(b"".join(filter(None, found)), _PACKED)
        if len(new := np.flatnonzero(~known)):
            placements[new] = self._placements(resolved.take(new) if len(new) < len(keys) else resolved)
            if len(self._placed) > _MOST_REMEMBERED:
                self._placed.clear()
            kept = new[:_MOST_REMEMBERED]
            self._placed.update(zip(map(keys.__getitem__, kept.tolist()), placements[kept].tolist(), strict=True))
        return placements

    def _place(self, bags: PaddedBags) -> Array:
        learned = self.learn()
        views = learned.sample.view(bags, learned.sample.uncentred(bags))
        placements = np.empty(len(bags.words), _PLACEMENT)
        placements["topic"] = learned.topics.assign(views.place, views.closeness)
        placements["place"] = _bytes(views.place)
        placements["meaning"] = _bytes(views.meaning)
        return placements

    def features(self, resolved: Resolved) -> Features:
        if resolved.places is None:
            raise InputError("the codes were not resolved by a stream", code="wrong_stream")
        sample = self.learn().sample
        bags = PaddedBags.of_rows(resolved.starts, resolved.words)
        strengths = _bytes(sample.wording(bags)[bags.stress > 0]).view(np.uint8)
        meanings = self._meaning(bags) if resolved.meanings is None else resolved.meanings
        return Features(strengths, np.hstack([meanings, resolved.places]))

    def keyword_vectors(self, words: Array) -> Array:
        """Those of common words, which have the low numbers, are remembered: most reasons name them."""
        known, remembered = self._word_vectors
        is_common = words < _REMEMBERED_WORDS
        rows = np.where(is_common, words, 0)
        is_new = ~(is_common & known[rows])  # before the vectors are read, which another thread writes first
        vectors: Array = remembered[rows]
        if is_new.any():
            vectors[is_new] = self._meaning(PaddedBags.of_codes(words[is_new, None].astype(np.int64)))
            kept = is_new & is_common
            remembered[rows[kept]] = vectors[kept]
            known[rows[kept]] = True
        return vectors

    @cached_property
    def _word_vectors(self) -> tuple[Array, Array]:
        return np.zeros(_REMEMBERED_WORDS, bool), np.zeros((_REMEMBERED_WORDS, DIMENSIONS), np.int8)

    def _meaning(self, bags: PaddedBags) -> Array:
        sample = self.learn().sample
        return np.vstack([_bytes(sample.meaning(block)) for block in bags.blocks()])


def _bytes(values: Array) -> Array:
    scaled: Array = values * np.float32(STRENGTH_SCALE)
    return np.rint(scaled, out=scaled).astype(np.int8)


def _damaged() -> InputError:
    return InputError("the stream is damaged", code="damaged_stream")
