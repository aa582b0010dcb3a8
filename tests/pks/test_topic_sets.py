from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import likewire
from benchmarks.paper.orders import ORDERS
from likewire.methods.learning.selection import KeywordSelector, numbered, overlaps
from likewire.methods.learning.topic_sets import easiest_sets, find_topic_sets
from likewire.methods.pks.topic_sets import TwoLevelEncoder, write_sets
from likewire.methods.pks.training.bags import StemPresence
from likewire.methods.pks.training.separability import Separability, inseparable
from support import needs, pks, toy


@pytest.mark.parametrize("order", ["f", "count", "recall", "greedy"])
@given(counts=st.lists(st.integers(0, 20), min_size=2, max_size=7).filter(any), size=st.integers(20, 40))
def test_ftsc_equals_an_exhaustive_search_when_topics_are_of_one_size(order, counts, size):
    def f(group):
        return Fraction(2 * sum(counts[topic] for topic in group), len(group) * size + sum(counts))

    every = [group for length in range(1, len(counts) + 1) for group in combinations(range(len(counts)), length)]
    members, _ = easiest_sets(np.array([counts]), np.full(len(counts), size), ORDERS[order])
    assert tuple(np.flatnonzero(members[0])) == max(every, key=f)


def test_every_topic_set_meets_the_four_conditions():
    texts, labels = needs.corpus("sib200-zho", "train")
    names, topics = numbered(labels)
    presence = StemPresence.of(texts, "zh").common(3).presence
    sets = find_topic_sets(KeywordSelector(presence, 3), topics, len(names), 40)
    assert sets
    for found in sets:
        triggered = overlaps(presence, [found.keywords.words])[:, 0] > 0
        assert all(triggered[topics == topic].mean() >= 0.5 for topic in found.topics)
        assert np.isin(topics[triggered], found.topics).mean() >= 0.5
        assert 1 < len(found.topics) <= len(names) / 2


def test_small_sets_are_checked_only_on_demand():
    model = pks.layered_model()
    sport = [place for place, topic in enumerate(model.topics) if topic.startswith("sport")]
    model = model.revised(write_sets([(sport, b"trophy")]))
    text = "trophy keel flour yeast"

    def topics(text, enough):
        return model.explain(TwoLevelEncoder(model, enough).encode(text)).topics

    assert topics(text, 1) == ["sport/sailing"]
    assert topics(text, 2) == topics(text, None) == topics("flour", 1) == ["home/baking"]
    assert topics("keel", None) == []


@pytest.mark.parametrize("part", [b"[[0, 99]]", b"[3]", b"{", b'[["a"]]', b"[[0], [1], [2], [3], [4], [5], [0]]"])
def test_damaged_topic_sets_are_refused(part):
    with pytest.raises(likewire.InputError, match="damaged"):
        TwoLevelEncoder(pks.layered_model().revised({"sets": part}))


def test_estimate_is_exact_when_one_keyword_is_the_worst_against_every_topic():
    documents = [{0}] * 60 + [{0}] * 15 + [{1}] * 100 + [{0}] * 20 + [{2}] * 100
    presence = pks.presence(documents, 3)
    topics = np.repeat([0, 1, 2], [60, 115, 120])
    table = Separability(presence, topics, floor=3)
    assert table.pairwise[0, 1:].tolist() == [0.8, 0.75]
    assert table.estimated(0, [1, 2]) == pytest.approx(60 / 95)
    assert table.measured([0, 1, 2])[0] == 0.63


def test_a_pair_is_measured_over_the_words_of_the_whole_corpus():
    documents = [{0}] * 4 + [{1}] * 4 + [{0}] * 6
    table = Separability(pks.presence(documents, 2), np.repeat([0, 1, 2], [4, 4, 6]), floor=10)
    assert table.pairwise[0, 1:].tolist() == [1.0, 0.4]


def test_only_two_halves_of_one_topic_are_called_inseparable():
    texts, labels = toy.corpus(each=80)
    assert inseparable(texts, labels) == []
    labels = [f"{label}-too" if label == "home/baking" and place % 2 else label for place, label in enumerate(labels)]
    assert [found.topics for found in inseparable(texts, labels)] == [("home/baking", "home/baking-too")]
