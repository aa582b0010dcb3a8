"""The `pks` method's codec: at each cascade level, the topic with the most keywords in the text, and which they are.

The part `list-T` is the first-level keyword list of topic T, and `list-T-L` its list at a level L above the first.
A list is written like the vocabulary, a line of forms for each keyword, so encoding needs no other part. A text has a
keyword when one of its tokens is exactly one of those forms. The settings `sizes` and `mp` give each list's length and
its least precision in percent, by level and then topic. No word is a keyword at two levels.

With the setting `topics_per_code`, the first level's lists are the only ones, and a code's levels hold the text's best
topics in order. Two lists may share a keyword, which then counts at the earlier level.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from likewire.methods.pks.layout import PksLayout, Segment, capacity
from likewire.model_file.bags import batches, count_words
from likewire.model_file.codec import Features, refuse_faults
from likewire.model_file.container import damaged
from likewire.model_file.examples import MOST_KEYWORDS
from likewire.model_file.file import ModelFile
from likewire.model_file.ragged import Array, starts_of
from likewire.model_file.resolved import FULL_CONFIDENCE, NO_TOPIC, Resolved
from likewire.model_file.vocabulary import Denied, Vocabulary
from likewire.text.tokens import tokens

Place = tuple[int, int, int]  # a keyword's level, its topic, and its bit


def list_name(level: int, topic: int) -> str:
    """Levels count from 0 here, and from 1 wherever people see them."""
    return f"list-{topic}-{level + 1}" if level else f"list-{topic}"


class PksCodec:
    dimensions = 0
    log_odds = 1.5

    def __init__(self, model: ModelFile) -> None:
        self._model = model
        self._lists: dict[tuple[int, int], Vocabulary] = {}
        self.topics_per_code = _topics_per_code(model)
        self.cascade_levels = model.levels // self.topics_per_code
        self.mp = _table(model, "mp", self.cascade_levels, 100)
        sizes = _table(model, "sizes", self.cascade_levels, capacity(model.budget))
        self.layout = PksLayout(sizes * self.topics_per_code, model.budget)

    def check(self) -> None:
        levels = [np.unique(level[level >= 0]) for level in self.words]
        if len(np.unique(np.concatenate(levels))) < sum(map(len, levels)):
            raise damaged("a word is a keyword at two levels")

    def keyword_list(self, level: int, topic: int) -> Vocabulary:
        if (level, topic) not in self._lists:
            found = Vocabulary(self._model.part(list_name(level, topic)))
            if len(found) != self.layout.sizes[level][topic]:
                raise damaged(f"its keyword list {list_name(level, topic)} has the wrong length")
            self._lists[level, topic] = found
        return self._lists[level, topic]

    @cached_property
    def words(self) -> Array:
        """Levels x topics x bits: each keyword's number in the vocabulary, or -1 past the end of its list."""
        model = self._model
        table = np.full((self.cascade_levels, len(model.topics), capacity(model.budget)), -1)
        for level, topic in np.ndindex(table.shape[:2]):
            listed = [model.vocabulary.forms.get(form, -1) for form in self.keyword_list(level, topic).readable]
            if -1 in listed or len(set(listed)) < len(listed):
                raise damaged(f"its keyword list {list_name(level, topic)} does not fit its vocabulary")
            table[level, topic, : len(listed)] = listed
        return table

    @cached_property
    def places(self) -> Mapping[int, list[Place]]:
        """Where each word that is a keyword stands."""
        found = defaultdict(list)
        for level, topic, bit in np.argwhere(self.words >= 0).tolist():
            found[int(self.words[level, topic, bit])].append((level, topic, bit))
        return dict(found)

    @cached_property
    def _places_of_form(self) -> Mapping[str, list[Place]]:
        found = defaultdict(list)
        for level, topic in np.ndindex(self.words.shape[:2]):
            for form, bit in self.keyword_list(level, topic).forms.items():
                found[form].append((level, topic, bit))
        return dict(found)

    def keywords(self, topic: int) -> Array:
        listed: Array = self.words[0, topic, : self.layout.sizes[0][topic]]
        return listed

    def most_keywords(self, present: Iterable[Place]) -> list[Segment]:
        """Each level's winner, or else the best few. A tie goes to the higher mp, and then to the earlier topic."""
        masks: dict[tuple[int, int], int] = defaultdict(int)
        for level, topic, bit in present:
            masks[level, topic] |= 1 << bit
        ranked = sorted(
            (Segment(level, topic, mask) for (level, topic), mask in masks.items()),
            key=lambda one: (one.mask.bit_count(), self.mp[one.level][one.topic], -one.topic),
        )
        if self.topics_per_code > 1:
            return [one._replace(level=rank) for rank, one in enumerate(ranked[::-1][: self.topics_per_code])]
        return sorted({segment.level: segment for segment in ranked}.values())

    def encode(self, texts: Sequence[str], denied: Denied) -> list[bytes]:
        return [self.layout.write(self.most_keywords(self._present(text, denied))) for text in texts]

    def _present(self, text: str, denied: Denied) -> Iterator[Place]:
        for form in self._places_of_form.keys() & tokens(text):
            yield from (place for place in self._places_of_form[form] if self.words[place] not in denied.words)

    def examples(self, texts: Sequence[str], denied: Denied) -> list[dict[str, Any]]:
        """Keywords come first. Other words fill what room is left, for they may be keywords of a later model."""
        vocabulary = self._model.vocabulary
        found = []
        for batch in batches(texts):
            bags = count_words(vocabulary, batch, denied)
            bags = bags.keep(bags.words < len(vocabulary))
            for text, (start, end) in zip(batch, pairwise(bags.starts.tolist()), strict=True):
                counts = dict(zip(bags.words[start:end].tolist(), bags.counts[start:end].tolist(), strict=True))
                # The vocabulary has the commonest words first, so the length of a word's number shows its rarity.
                ranked = sorted((word not in self.places, -n * word.bit_length(), word) for word, n in counts.items())
                keywords = {vocabulary.readable[word]: counts[word] for *_, word in ranked[:MOST_KEYWORDS]}
                best = self.most_keywords(self._present(text, denied))[: self.topics_per_code]
                topics = [self._model.topics[one.topic] for one in best]
                found.append({"keywords": keywords, "topics": topics})
        return found

    def faults(self, codes: Sequence[bytes]) -> dict[int, str]:
        return self.layout.read(codes)[1]

    def resolve(self, codes: Sequence[bytes]) -> Resolved:
        """A topic's confidence is its list's mp. A cascade's later topics have none: they are for other texts."""
        groups, faults = self.layout.read(codes)
        refuse_faults(faults)
        mp = np.array(self.mp * self.topics_per_code)
        shape = (len(codes), self._model.levels)
        width = self.words.shape[2]
        topics = np.full(shape, NO_TOPIC, np.int16)
        confidences = np.zeros(shape, np.uint8)
        masks = np.zeros(shape, "<u8")
        for place, (rows, levels, found, found_masks) in enumerate(groups):
            topics[rows, levels] = found
            masks[rows, levels] = found_masks
            if place < self.topics_per_code:
                confidences[rows, levels] = np.maximum(mp[levels, found] * FULL_CONFIDENCE // 100, 1)
        bits = np.unpackbits(masks.view(np.uint8).reshape(*shape, 8), axis=2, count=width, bitorder="little")
        cells, places = np.divmod(np.flatnonzero(bits.view(bool)), width)
        rows, levels = np.divmod(cells, shape[1])
        words = self.words[levels // self.topics_per_code, topics.ravel()[cells], places].astype(np.uint16)
        if self.topics_per_code > 1:
            firsts = np.sort(np.unique(rows << 16 | words, return_index=True)[1])
            rows, levels, words = (column[firsts] for column in (rows, levels, words))
        starts = starts_of(np.bincount(rows, minlength=len(codes)))
        return Resolved(topics, confidences, starts, words, levels.astype(np.uint8))

    def features(self, resolved: Resolved) -> Features:
        return Features(np.ones(len(resolved.words), np.uint8), np.zeros((len(resolved), 0), np.int8))


def _topics_per_code(model: ModelFile) -> int:
    count = model.settings.get("topics_per_code", 1)
    if type(count) is not int or count not in (1, model.levels):
        raise damaged("its setting 'topics_per_code' is out of range")
    return count


def _table(model: ModelFile, name: str, levels: int, most: int) -> list[list[int]]:
    table = model.settings.get(name)
    if (
        not isinstance(table, list)
        or len(table) != levels
        or not all(isinstance(row, list) and len(row) == len(model.topics) for row in table)
        or not all(type(value) is int and 0 <= value <= most for row in table for value in row)
    ):
        raise damaged(f"its setting {name!r} is missing or out of range")
    return table
