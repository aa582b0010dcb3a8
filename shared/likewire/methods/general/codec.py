"""The `general` method's codec.

A device needs the parts `vocabulary`, `appeal` (uint8 for each listed word) and, to deny words, `irregular`. Only
matching needs `weights` (uint8), `vectors` and `background` (int32 words of some general texts). A vector's
number d is the low half of its byte d, less 8, and its number d + DIMENSIONS / 2 is the high half.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from likewire.methods.general import keywords, layout
from likewire.methods.general.keywords import Numbers, counted_tokens
from likewire.methods.general.vocabulary import GeneralVocabulary
from likewire.model_file.bags import BULK_CHARACTERS, batches
from likewire.model_file.codec import refuse_faults
from likewire.model_file.container import damaged
from likewire.model_file.file import ModelFile
from likewire.model_file.ragged import Array, starts_of
from likewire.model_file.resolved import NO_TOPIC, Resolved
from likewire.model_file.vocabulary import NOTHING, Denied

DIMENSIONS = 256
EXAMPLE_KEYWORDS = 32
BACKGROUND_CODES = 100
OTHER_TOPIC = 0  # of a code that lies near no topic of a stream
_LEAST_BATCH_CHARACTERS = 5000  # fewer are quicker token by token


class GeneralCodec:
    def __init__(self, model: ModelFile) -> None:
        self._model = model
        self._batched_characters = 0

    def check(self) -> None:
        model = self._model
        vocabulary = self.vocabulary
        if model.budget < layout.LEAST_BUDGET or model.levels != 1 or model.topics:
            raise damaged("its settings contradict each other")
        if len(vocabulary.forms) != vocabulary.listed or not vocabulary.appeal[: vocabulary.listed].any():
            raise damaged("its vocabulary is malformed")
        if not self.weights.all() or not len(self.packed_vectors) or not vocabulary.rules:
            raise damaged("its words have no weights")
        if self.background.max() >= layout.NUMBERS or not (self.background >= 0).any(1).all():
            raise damaged("its background is malformed")

    @cached_property
    def vocabulary(self) -> GeneralVocabulary:
        return self._model.derived(GeneralVocabulary)

    @cached_property
    def weights(self) -> Array:
        """How much each word counts in a code's meaning."""
        listed = self._model.array("weights", "u1", self.vocabulary.listed)
        hashed = np.full(layout.NUMBERS - len(listed), self._model.setting("hashed_weight", int, 1, 255))
        return np.concatenate([listed, hashed]).astype(np.float32)

    @cached_property
    def background(self) -> Array:
        """The words of some codes of general text, which fill up a young stream's sample."""
        return self._model.array("background", "<i4", BACKGROUND_CODES, layout.MOST_KEYWORDS).clip(-1).astype(np.int64)

    @cached_property
    def packed_vectors(self) -> Array:
        return self._model.array("vectors", "u1", self.vocabulary.listed, DIMENSIONS // 2)

    def vectors(self, words: Array) -> Array:
        """Small whole numbers, as float32. A hashed word's are zeros."""
        packed = self.packed_vectors.take(words, 0, mode="clip")
        packed[words >= self.vocabulary.listed] = 0x88
        eights = packed.view(np.uint64)  # numpy shifts these faster than single bytes
        halves = np.concatenate([eights, eights >> 4], -1).view(np.int8)
        halves &= 15
        halves -= 8
        return halves.astype(np.float32)

    def _numbers(self, denied: Denied) -> Numbers:
        return Numbers(self.vocabulary, denied) if denied.tokens else self._plain_numbers

    @cached_property
    def _plain_numbers(self) -> Numbers:
        return Numbers(self.vocabulary, NOTHING)

    def encode(self, texts: Sequence[str], denied: Denied) -> list[bytes]:
        numbers = self._numbers(denied)
        codes = []
        in_bulk = not denied.tokens and self._worth_the_table(texts)  # which knows nothing of denying
        for batch in batches(texts, keywords.MOST_TEXTS):
            chosen = keywords.choose(batch, numbers, layout.MOST_KEYWORDS, in_bulk)
            codes += layout.write(chosen.words, self._model.budget)
        return codes

    def _worth_the_table(self, texts: Sequence[str]) -> bool:
        """Making the table of forms takes milliseconds, so it waits until batches have added up to as much."""
        size = sum(map(len, texts))
        if size < _LEAST_BATCH_CHARACTERS:
            return False
        self._batched_characters += size
        return self._batched_characters >= BULK_CHARACTERS

    def examples(self, texts: Sequence[str], denied: Denied) -> list[dict[str, Any]]:
        """An unlisted word is spelled as it first stands in the text."""
        numbers = self._numbers(denied)
        readable = self.vocabulary.readable
        found = []
        for batch in batches(texts):
            chosen = keywords.choose(batch, numbers, EXAMPLE_KEYWORDS)
            for text, words, counts in zip(batch, chosen.words.tolist(), chosen.counts.tolist(), strict=True):
                own = counted_tokens(text) if max(words) >= self.vocabulary.listed else []
                unlisted = {word: token for token in own[::-1] if (word := numbers[token]) >= self.vocabulary.listed}
                pairs = zip(words, counts, strict=True)
                counted = {unlisted.get(word) or readable[word]: count for word, count in pairs if count}
                found.append({"keywords": counted, "topics": []})
        return found

    def faults(self, codes: Sequence[bytes]) -> dict[int, str]:
        return layout.read(codes, self._model.budget).faults

    def resolve(self, codes: Sequence[bytes]) -> Resolved:
        """The keywords alone. A stream gives codes their topics and places."""
        words, faults = layout.read(codes, self._model.budget)
        refuse_faults(faults)
        present = words >= 0
        topics = np.where(present[:, :1], OTHER_TOPIC, NO_TOPIC).astype(np.int16)
        flat = words[present].astype(np.uint32)
        confidences = np.zeros(topics.shape, np.uint8)
        return Resolved(topics, confidences, starts_of(present.sum(1)), flat, np.zeros(len(flat), np.uint8))
