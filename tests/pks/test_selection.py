import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import likewire
from likewire.methods.learning.selection import KeywordSelector, candidate_floors
from likewire.text.stems import stemmer
from likewire.text.tokens import tokens
from support import needs, pks, toy

WORDS = 12
corpora = st.lists(st.tuples(st.sets(st.integers(0, WORDS - 1), max_size=6), st.booleans()), min_size=2, max_size=30)


@given(corpora, st.integers(1, 3))
def test_sweep_finds_the_limit_of_algorithm_3_1_at_every_floor(corpus, lowest):
    documents = [held for held, _ in corpus]
    target = np.array([inside for _, inside in corpus])
    selector = KeywordSelector(pks.presence(documents, WORDS), lowest)
    sweep = selector.sweep(target)
    grades = selector.grades(target)
    for rung, (floor, limit) in enumerate(zip(selector.floors[:5], sweep.best_limits(), strict=False)):
        words = set(np.flatnonzero((grades >= limit) & (selector.frequencies >= floor)))
        assert (words, limit) == pks.algorithm_3_1(documents, target, floor)[:2]
        assert sweep.precision[rung, limit] == float(pks.algorithm_3_1(documents, target, floor)[2])


@given(corpora, st.integers(1, WORDS))
def test_list_is_that_of_algorithm_3_1_at_its_floor(corpus, capacity):
    documents = [held for held, _ in corpus]
    target = np.array([inside for _, inside in corpus])
    chosen = KeywordSelector(pks.presence(documents, WORDS), 1).select(target, capacity)
    words, mp, _ = pks.algorithm_3_1(documents, target, chosen.floor)
    assert len(chosen.words) <= capacity
    if len(chosen.words):
        assert chosen.mp == mp
        assert set(chosen.words) == words or (len(words) > capacity and set(chosen.words) < words)


def test_word_exactly_on_the_limit_is_a_keyword():
    # 29 / 100 is less than 0.29 once it is multiplied by 100 in floats.
    documents = [{0}] * 100 + [{1}] * 400
    target = np.arange(500) < 29
    chosen = KeywordSelector(pks.presence(documents, 2), 1).select(target, 8)
    assert (chosen.words.tolist(), chosen.mp) == ([0], 29)


@pytest.mark.parametrize("budget", [11, 20])
def test_trained_lists_are_those_of_algorithm_3_1_at_the_lowest_floor_that_fits(budget):
    texts, labels = needs.corpus("sib200-eng", "train")
    model = likewire.train(texts, labels, budget, method="pks")
    stem = stemmer("en")
    known = set(stem(model.vocabulary.readable))
    documents = [set(stem(tokens(text))) & known for text in texts]
    for topic, floor in list(zip(model.topics, model.settings["floors"][0], strict=True))[-2:]:
        target = [label == topic for label in labels]
        assert set(stem(model.keywords(topic))) == pks.algorithm_3_1(documents, target, floor)[0]
        for lower in candidate_floors(3, floor)[:-1]:
            assert len(pks.algorithm_3_1(documents, target, lower)[0]) > 2 * budget


def test_topic_whose_words_are_all_equally_frequent_still_gets_a_list():
    texts = [" ".join(f"{prefix}{number}" for number in range(100)) for prefix in "ab" for _ in range(20)]
    model = likewire.train(texts, ["a"] * 20 + ["b"] * 20, method="pks")
    assert [model.explain(model.encode(text)).topics for text in texts[::20]] == [["a"], ["b"]]


def test_model_holds_no_word_of_only_two_documents():
    texts, labels = toy.corpus()
    texts[:2] = [f"{text} zebedee orbiting" for text in texts[:2]]
    stored = b" ".join(likewire.train(texts, labels, method="pks").parts.values())
    assert b"orbit" in stored and b"zebedee" not in stored and b"orbiting" not in stored


def test_order_of_the_documents_does_not_change_the_first_level():
    texts, labels = toy.corpus()
    backwards = likewire.train(texts[::-1], labels[::-1], method="pks")
    assert all(backwards.keywords(topic) == toy.model(method="pks").keywords(topic) for topic in toy.TOPICS)


def test_topics_with_the_same_documents_are_refused():
    with pytest.raises(likewire.InputError, match="no word tells"):
        likewire.train(["the same words"] * 40, ["a", "b"] * 20, method="pks")
