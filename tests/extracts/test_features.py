"""The features of theses 1 and 2, worked by hand, and the proof that none reveals position."""

import math

import numpy as np
import pytest

from likewire.extracts import word_features as word_module
from likewire.extracts.collection import Collection
from likewire.extracts.sentence_features import BLOCK, sentence_features
from likewire.extracts.training import category_marks, joined, lead_words
from likewire.extracts.word_features import word_features

STORY = [
    "Comet dust hit the probe camera.",
    "The comet dust glowed.",
    "The probe passed the comet.",
    "Engineers cheered.",
    "Engineers fixed the camera.",
]
OTHER = "Comet dust fell. Bread rose."


def of_word(collection, features, word):
    """The word's features in the first document."""
    row = collection.entries(np.array([0]), np.array([collection.names.index(word)]))[0]
    return {name: values[row] for name, values in features.items()}


def test_word_and_pair_statistics_match_a_count_by_hand():
    collection = Collection.of(["Comet dust. Comet tail.", "Comet dust. Dust storm."])
    comet = of_word(collection, joined(word_features(collection)), "comet")
    assert comet["local share"] == pytest.approx(2 / 3)
    assert comet["global frequency"] == pytest.approx(math.log(3 / 8))
    # Here comet (2) pairs once with dust (1) and once with tail (1).
    assert comet["local pair mean"] == pytest.approx(1 / math.sqrt(2))
    # In all, comet (3) pairs twice with dust (3) and once with tail (1). The feature is the share's root.
    assert comet["global pair max"] == pytest.approx(math.sqrt(2 / 3))
    assert comet["global pair mean"] == pytest.approx((math.sqrt(2 / 3) + math.sqrt(1 / math.sqrt(3))) / 2)
    assert comet["partner divergence"] == pytest.approx(0.5 * math.log(0.5 / (2 / 3)) + 0.5 * math.log(0.5 / (1 / 3)))


def test_words_over_five_apart_are_no_pair():
    collection = Collection.of(["alpha beta gamma delta epsilon zeta omega"])
    assert of_word(collection, joined(word_features(collection)), "alpha")["local partners each"] == 5


def test_word_features_do_not_depend_on_the_batches(monkeypatch):
    collection = Collection.of([" ".join(STORY), "", OTHER, STORY[0]])
    whole = joined(word_features(collection))
    monkeypatch.setattr(word_module, "_BATCH_WORDS", 3)
    batches = list(word_features(collection))
    assert len(batches) > 1
    for name, values in joined(batches).items():
        assert values == pytest.approx(whole[name]), name


def test_the_two_word_targets_match_a_count_by_hand():
    collection = Collection.of(
        ["Title\n\nComet dust hit the probe. Bread rose.", "comet", "comet bread", "bread", "oven"]
    )
    targets = {"lead": lead_words(collection), "category": category_marks(collection, ["a", "a", "a", "b", "b"])}
    assert of_word(collection, targets, "comet") == {"lead": True, "category": 2 / 2 - 0 / 2}
    assert of_word(collection, targets, "bread") == {"lead": False, "category": 1 / 2 - 1 / 2}
    assert not of_word(collection, targets, "title")["lead"]


def test_sentence_likeness_and_coherent_groups_match_a_count_by_hand():
    features = {name: np.sinh(own) for name, own in sentence_features(Collection.of([" ".join(STORY)])).items()}
    # The first sentence shares two words with the second and third, one with the fifth, and none with the fourth.
    assert features["likeness neighbours"] * 5 == pytest.approx([3, 2, 2, 1, 2])
    assert features["likeness common mean"][0] == pytest.approx(5 / 3)
    # It has 5 words, and "camera" stands in 1 other sentence.
    assert features["likeness rarity max"][0] == pytest.approx(math.log(5 / 1))
    # The first three all hold "comet"; the others form only pairs.
    assert features["group size"] * 5 == pytest.approx([3, 3, 3, 2, 2])
    assert features["group distance mean"][0] * 5 == pytest.approx((1 + 2) / 2)


@pytest.mark.parametrize("turn", range(1, len(STORY)))
def test_no_feature_changes_when_another_sentence_comes_first(turn):
    before, after = (Collection.of([" ".join(STORY[first:] + STORY[:first]), OTHER]) for first in (0, turn))
    words = joined(word_features(before))
    sentences = sentence_features(before)
    for name, values in joined(word_features(after)).items():
        assert values == pytest.approx(words[name], abs=1e-6), name
    for name, values in sentence_features(after).items():
        assert np.roll(values[: len(STORY)], turn) == pytest.approx(sentences[name][: len(STORY)], abs=1e-6), name


def test_a_long_document_is_compared_in_parts():
    features = sentence_features(Collection.of(["Comet dust. " * (BLOCK + 2)]))
    half = BLOCK // 2 + 1
    assert np.sinh(features["likeness neighbours"]) == pytest.approx(np.full(BLOCK + 2, (half - 1) / half))
