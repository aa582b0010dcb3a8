import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewire import InputError, limits
from likewire.extracts.arrays import ranks_within, rows_of
from likewire.extracts.collection import Collection
from likewire.extracts.network import Network
from likewire.extracts.sentences import key_sentence, sentence_extracts
from likewire.extracts.training import category_marks, train_sentences, train_words
from likewire.extracts.words import word_extracts, word_scores
from support import needs, toy

LEAD = "The Rosetta probe is a European spacecraft that orbited a comet and dropped a lander on it."
BODY = [
    "Engineers in Darmstadt cheered late that evening.",
    "The probe was built by a European consortium.",
    "Its lander bounced twice on the comet.",
    "The spacecraft orbited for two years.",
]
STORED = {"format": "likewire-network", "version": 1, "unit": "words", "features": ["a", "b"]} | {
    "layers": [[[[1, -1], [2, 0]], [0, 1]], [[[1], [10]], [0.5]]]
}


def stored(**changes):
    return json.dumps(STORED | changes).encode()


def test_a_stored_network_computes_what_its_weights_say():
    # (3, 1) gives the hidden units 5 and -2, which the rectifier makes 0; (0, 1) gives 2 and 1.
    scores = Network.from_bytes(stored(), "words").scores({"b": np.array([1, 1]), "a": np.array([3, 0])})
    assert scores.tolist() == [5.5, 12.5]


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (stored(version=2, layers=None), "newer_format"),
        (stored(unit="sentences"), "wrong_network"),
        (stored(features=["a"]), "damaged_network"),
        (stored(layers=[[[[1], [float("nan")]], [0]]]), "damaged_network"),
        (b"\x80\x04pickle", "damaged_network"),
    ],
)
def test_a_network_that_cannot_be_used_is_refused_with_the_cause(data, code):
    with pytest.raises(InputError) as refusal:
        Network.from_bytes(data, "words")
    assert refusal.value.code == code


@given(
    st.sampled_from(list(STORED)), st.recursive(st.none() | st.floats() | st.text(max_size=2), st.lists, max_leaves=6)
)
def test_any_other_field_gives_a_refusal_or_a_network_that_works(field, value):
    try:
        scores = Network.from_bytes(stored(**{field: value}), "words").scores({"a": np.ones(1), "b": np.ones(1)})
    except InputError:
        return
    assert scores.shape == (1,)


@pytest.mark.parametrize("place", [0, 2, 4])
def test_the_key_sentence_is_the_one_that_sums_up_wherever_it_stands(place):
    assert key_sentence("Rosetta probe\n\n" + " ".join([*BODY[:place], LEAD, *BODY[place:]])) == LEAD


def test_a_preview_holds_no_form_of_a_denied_word():
    assert key_sentence(" ".join([LEAD, *BODY]), deny=["Landers", "probes", "orbiting"]) == BODY[0]
    assert key_sentence(LEAD, deny=["comet"]) == ""


@pytest.mark.parametrize("text", ["", " ... ", "the of 1999"])
def test_a_text_with_no_words_has_no_key_sentence(text):
    assert key_sentence(text) == ""


def test_a_preview_is_cut_to_its_limit_between_characters():
    preview = key_sentence("雨水" * 2000, "zh")
    assert limits.PREVIEW_BYTES.most - 3 <= len(preview.encode()) <= limits.PREVIEW_BYTES.most
    assert preview.endswith("…")


def test_the_words_of_a_lone_text_are_those_it_is_about():
    collection = Collection.of([" ".join([LEAD, *BODY])])
    (words,) = collection.readable(word_extracts(collection, 3))
    assert len(words) == 3
    assert set(words) <= {"probe", "european", "spacecraft", "orbited", "comet", "lander"}


def test_on_news_the_shipped_network_finds_words_that_mark_the_category_better_than_tf_idf():
    texts, labels = (column[:400] for column in needs.corpus("reuters21578", "test"))
    collection = Collection.of(texts)
    marks = category_marks(collection, labels)
    documents = rows_of(collection.counts)
    network, plain = (marks[ranks_within(documents, own) < 5] for own in (word_scores(collection), collection.tf_idf))
    assert network.mean() > 1.2 * plain.mean() > 0


def test_a_retrained_word_network_prefers_the_words_of_the_category(tmp_path):
    texts, labels = toy.corpus(each=8)
    train_words(texts, labels).save(tmp_path / "network.json")
    texts, labels = toy.corpus(each=8, first=100)
    collection = Collection.of(texts)
    extracts = collection.readable(word_extracts(collection, 3, Network.load(tmp_path / "network.json", "words")))
    assert np.mean([word in toy.OWN_WORDS[labels[place]] for place, own in enumerate(extracts) for word in own]) > 0.8


def test_a_retrained_sentence_network_learns_what_its_corpus_leads_with():
    rng = random.Random(0)
    words = " ".join(toy.OWN_WORDS.values()).split()

    def story(*sizes):
        return [" ".join(rng.sample(words, size)).capitalize() + "." for size in sizes]

    network = train_sentences([" ".join(story(4, 12, 12)) for _ in range(60)])  # these leads are the shortest
    stories = [story(12, 12, 4) for _ in range(5)]
    collection = Collection.of([" ".join(own) for own in stories])
    assert sentence_extracts(collection, 1, network) == [own[2:] for own in stories]


@pytest.mark.parametrize("train", [train_sentences, train_words])
@pytest.mark.parametrize("texts", [[""], [LEAD, LEAD]])
def test_too_small_a_corpus_trains_no_network(train, texts):
    with pytest.raises(InputError, match="too few"):
        train(texts)
