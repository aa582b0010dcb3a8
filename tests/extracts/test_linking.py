"""Thesis 4, worked by hand."""

import numpy as np
import pytest

from likewire.extracts import rare
from likewire.extracts.bayes import UNKNOWN
from likewire.extracts.collection import Collection
from likewire.extracts.linking import follow_links, spread_labels
from support import toy

PHRASE = "zebra quartz violin"


def test_a_link_weighs_the_rare_words_ngrams_and_skip_grams_in_common():
    collection = Collection.of([f"Seen: {PHRASE}.", "Nothing alike.", f"{PHRASE} heard"])
    links = rare.link(collection)
    # Three words, two bigrams, a skipping bigram and a trigram.
    assert links.weights.tolist() == [3 + 2 + 0.5 + 2, 0, 7.5]
    assert links.partners.tolist() == [2, -1, 0]
    assert rare.evidence(collection, links, 1) == [[PHRASE], [], [PHRASE]]


def test_skip_grams_bridge_a_changed_word():
    # Four words, the bigrams on either side, one skipping bigram and two skipping trigrams.
    links = rare.link(Collection.of(["zebra quartz red violin maple", "zebra quartz blue violin maple"]))
    assert links.weights[0] == 4 + 2 + 0.5 + 2


def test_what_six_documents_share_is_not_rare():
    text = f"{PHRASE} maple copper walrus tundra"
    assert (rare.link(Collection.of([text] * 5)).partners >= 0).all()
    assert (rare.link(Collection.of([text] * 6)).partners < 0).all()


def test_only_a_documents_heaviest_link_counts():
    longer = "maple copper walrus tundra"
    assert rare.link(Collection.of([f"{PHRASE}. Maple copper walrus tundra.", PHRASE, longer])).partners[0] == 2


def test_labels_travel_along_links_and_the_unlabelled_that_are_linked_merge():
    # Documents 0 and 1 are labelled and linked. 2 hangs on 1, and 3 on 2. 4 and 5 have only each other.
    links = rare.Links(np.array([1, 0, 1, 2, 5, 4, -1]), np.array([20, 20, 9, 8, 7, 7, 0]))
    topics, groups = follow_links(links, np.array([0, 1, *[UNKNOWN] * 5]))
    assert topics.tolist() == [0, 1, 1, 1, UNKNOWN, UNKNOWN, UNKNOWN]
    assert groups.tolist() == [0, 1, 2, 3, 4, 4, 5]


def test_a_reply_gets_the_label_of_what_it_quotes_and_an_empty_text_gets_none():
    texts = [f"Orbit: {PHRASE}.", "Knead dough.", f"You wrote {PHRASE}.", ""]
    assert spread_labels(texts, ["space", "baking", None, None]) == ["space", "baking", "space", None]


def test_spreading_keeps_given_labels_and_adds_only_right_ones():
    texts, labels = toy.corpus(each=20)
    spread = spread_labels(texts, [label if place % 5 == 0 else None for place, label in enumerate(labels)])
    assert all(found in (label, None) for found, label in zip(spread, labels, strict=True))
    assert all(spread[::5])
    assert sum(map(bool, spread)) > 1.5 * len(spread[::5])


@pytest.mark.parametrize("labels", [["a", None, None], ["a", "b", None], [None] * 3])
def test_texts_that_share_nothing_get_no_label(labels):
    assert spread_labels(["comet", "dough", "keel"], labels) == labels
