"""Counting words in bulk gives just what counting token by token gives."""

from functools import cache

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import likewire
from likewire.model_file import bags
from likewire.model_file.vocabulary import Vocabulary

WORDS = [
    ["orbit", "orbits"],
    ["café"],
    ["λόγος"],
    ["中"],
    ["中文"],
    ["a1"],
    *(["x" * size] for size in (8, 15, 16, 17, 40)),
]
TRICKY = [
    "ORBITING",
    "Café",
    "cafe\u0301",
    "ΛΌΓΟΣ",
    "<\u0338",
    "\u00ad",
    "ﬁ",
    "™",
    "\ud800",
    "\0",
    "İ",
    "กขค",
    "x" * 41,
]
PIECES = st.sampled_from([*(form for forms in WORDS for form in forms), *TRICKY]) | st.text(max_size=4)
TEXTS = st.lists(st.tuples(PIECES, st.sampled_from(["", " ", " ", ".", "'"])).map("".join), max_size=70).map("".join)


@cache
def small_vocabulary():
    return Vocabulary(Vocabulary.write(WORDS))


def counted(vocabulary, texts, deny, in_bulk):
    """Unknown tokens are numbered in no set order, so only their counts are compared."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bags, "BULK_CHARACTERS", 0)
        patch.setattr(bags, "mostly_ascii", in_bulk)
        found = bags.count_words(vocabulary, texts, vocabulary.denied(deny))
    pairs = np.column_stack([np.minimum(found.words, len(vocabulary)), found.counts])
    return [sorted(own.tolist()) for own in np.split(pairs, found.starts[1:-1])]


@given(st.lists(TEXTS, min_size=1, max_size=4), st.lists(PIECES, max_size=2))
@example(["", "a", "中文 " * 50 + "orbit", "orbit " * 300], [])
def test_any_texts_count_the_same(texts, deny):
    expected = counted(small_vocabulary(), texts, deny, lambda text: False)
    assert counted(small_vocabulary(), texts, deny, lambda text: True) == expected
    assert counted(small_vocabulary(), texts, deny, lambda text: len(text) % 2 == 0) == expected


def test_every_form_of_a_large_vocabulary_is_found_though_some_share_a_slot():
    vocabulary = likewire.Model.starter(version=1).vocabulary
    texts = [" ".join(vocabulary.forms)]
    assert counted(vocabulary, texts, (), lambda text: True) == counted(vocabulary, texts, (), lambda text: False)
