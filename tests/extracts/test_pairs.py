"""Thesis 3, worked by hand."""

import numpy as np

from likewire.extracts import pairs
from likewire.extracts.collection import Collection
from support import toy

# Ten sentences. "comet" and "tail" stand in 2 each and together in 2: expected 0.04, observed 0.2, a surprise of
# 0.16 / 0.12 = 1.33, so salient. "news" stands in all 10: expected 0.2 and observed 0.2 with either, so not salient.
WORKED = ["Comet tail news. Comet tail news.", *["Plain news."] * 8]


def test_a_pair_is_salient_at_four_times_or_a_quarter_of_its_expected_count():
    together = np.array([9, 10, 11, 40, 159, 161])
    salient = pairs.is_salient(together, np.array(200), np.array(200), 1001)  # 39.96 are expected
    assert salient.tolist() == [True, False, False, False, False, True]


def test_words_in_salient_pairs_rank_first_and_the_rest_follow_two_empty_ranks():
    collection = Collection.of(WORKED)
    assert collection.names == ["comet", "news", "plain", "tail"]
    assert collection.table(pairs.salient_pairs(collection))[0].toarray().tolist() == [[2, 0, 0, 2]]
    assert collection.table(pairs.word_ranks(collection))[0].toarray().tolist() == [[0, 4, 0, 1]]


def test_words_that_few_documents_rank_or_that_rank_low_are_dropped():
    words = np.array([0, 0, 0, 1, 1, 2, 2, 2])
    ranks = np.array([0, 9, 3, 0, 0, 8, 9, 9])
    assert pairs.significant(words, ranks, 10, 3).tolist() == [True, False, False]


def test_a_word_that_nearly_always_comes_with_another_gives_way_to_it():
    thomas, edison, hong, kong = range(4)
    extracts = [[thomas, edison]] * 6 + [[thomas], [edison], [edison]] + [[hong, kong]] * 3  # 6 of 7 is over 0.85
    documents = np.array([place for place, words in enumerate(extracts) for _ in words])
    assert pairs.replaceable(documents, np.concatenate(extracts), (12, 4)).tolist() == [True, False, False, True]


def test_extracts_are_short_and_hold_the_words_of_the_topic():
    texts, labels = toy.corpus(each=15)
    collection = Collection.of(texts)
    extracts = collection.readable(pairs.pair_extracts(collection, 3))
    assert all(1 <= len(words) <= 3 for words in extracts)
    own = [word in toy.OWN_WORDS[label] for words, label in zip(extracts, labels, strict=True) for word in words]
    assert np.mean(own) > 0.8


def test_a_lone_document_has_an_extract_and_an_empty_one_has_none():
    collection = Collection.of(["Comets, comets and a tail.", ""])
    assert collection.readable(pairs.pair_extracts(collection)) == [["comets", "tail"], []]
