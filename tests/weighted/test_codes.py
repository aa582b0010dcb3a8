import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewire import InputError, Model
from likewire.methods.weighted import keyword_choice
from likewire.methods.weighted.layout import WeightedLayout
from likewire.methods.weighted.training.keyword_lists import LIST_SIZES, choose_layout
from likewire.methods.weighted.weighing import weigh
from likewire.model_file.bags import count_words
from likewire.model_file.codec import EMPTY_CODE
from likewire.model_file.generalisations import Generalisations
from likewire.model_file.resolved import ADDED, Resolved
from likewire.model_file.vocabulary import Vocabulary
from likewire.text.tokens import runs, split_runs
from support import toy

TEXTS = [text for topic in toy.TOPICS for text in toy.texts(topic, 4)]


@given(st.data(), st.integers(2, 4096), st.integers(1, 8192), st.integers(6, 20))
def test_topics_and_keywords_come_back_from_any_layout_within_its_budget(data, topics, list_size, budget):
    layout = WeightedLayout.fullest(topics, list_size, budget)
    pair = data.draw(st.lists(st.integers(0, topics - 1), min_size=2, max_size=2, unique=True))
    confidences = data.draw(st.lists(st.integers(0, 15), min_size=2, max_size=2))
    places = data.draw(st.lists(st.integers(0, list_size - 1), max_size=layout.slots, unique=True))
    padded = places + [-1] * (layout.slots - len(places))
    codes = layout.write(np.array([pair]), np.array([confidences]), np.array([padded]))
    _, read_pair, read_confidences, read_places = layout.read(codes)
    assert len(codes[0]) <= budget and not layout.faults(codes)
    assert (read_pair[0].tolist(), read_confidences[0].tolist()) == (pair, confidences)
    assert read_places[read_places >= 0].tolist() == sorted(places)


def test_fourteen_keywords_fit_twenty_bytes_and_six_fit_eleven():
    assert [choose_layout(128, 40_000, budget).slots for budget in (20, 11)] == [14, 6]


@given(st.integers(2, 4096), st.integers(1, 40_000), st.integers(6, 20))
def test_lists_are_as_long_as_they_can_be_without_costing_a_keyword(topics, words, budget):
    layout = choose_layout(topics, words, budget)
    shortest, longest = (min(size, words) for size in LIST_SIZES)
    assert layout.fits(budget) and shortest <= layout.list_size <= longest
    assert layout.slots == WeightedLayout.fullest(topics, shortest, budget).slots
    assert layout.list_size == longest or not WeightedLayout.fitting(topics, layout.list_size + 1, layout.slots, budget)


@given(st.lists(st.binary(max_size=22) | st.binary(min_size=20, max_size=20), max_size=20))
def test_any_bytes_are_either_named_as_faults_or_resolve_to_distinct_words(codes):
    model = Model.starter(version=1)
    faults = model.faults(codes)
    resolved = model.resolve([code for place, code in enumerate(codes) if place not in faults])
    for row in range(len(resolved)):
        words = resolved.take([row]).words.tolist()
        assert len(set(words)) == len(words) and all(word < len(model.vocabulary) for word in words)
    if faults:
        with pytest.raises(InputError) as caught:
            model.resolve(codes)
        assert (caught.value.code, caught.value.items) == ("malformed_code", faults)


def test_a_code_gives_the_texts_topic_and_only_words_that_it_has():
    for topic in toy.TOPICS:
        topics, keywords = toy.model().explain(toy.model().encode(text := toy.text(topic, 999)))
        assert topics[0] == topic and keywords and set(keywords) <= set(text.split())


def test_text_with_no_known_word_gets_one_byte_that_matches_nothing():
    assert toy.model().encode_many(["", "zzz qqq"]) == [EMPTY_CODE] * 2
    assert toy.model().explain(EMPTY_CODE) == ([], [])
    assert not toy.model().profile(TEXTS, strictness="many").matches([EMPTY_CODE]).any()


def test_a_code_does_not_depend_on_its_batch():
    texts = [*TEXTS, "", "orbit", "unheard-of words, comet"] * 6
    assert toy.model().encode_many(texts) == [toy.model().encode(text) for text in texts]


def test_a_denied_word_is_as_if_it_were_not_there_in_any_form():
    model = toy.model()
    opening = toy.text("home/baking") + " " + toy.text("home/baking", 1)
    assert model.encode(opening + " Rockets secret", deny=["ROCKET", "secret"]) == model.encode(opening)
    assert "rocket" not in model.example("rocket comet", deny=["rockets"])["keywords"]


def test_confidence_falls_on_text_unlike_the_training_documents():
    familiar = toy.text("science/space")
    foreign = "The board approved a dividend as the merger closed: a new launch"
    confidences = toy.model().resolve(toy.model().encode_many([familiar, foreign])).confidences[:, 0]
    assert confidences[0] >= 12 and confidences[1] <= 2


WORDS = st.sampled_from(["orbit", "orbits", "Orbiting", "comets", "the", "a", "zzz", "x" * 41, "é", "中文", "\n"])


@given(st.lists(st.lists(WORDS | st.text(max_size=5), max_size=70).map(" ".join), max_size=4))
def test_words_are_counted_with_early_ones_emphasised(texts):
    vocabulary = Vocabulary(Vocabulary.write([["the"], ["orbit", "orbits"], ["comet"], ["中"]]))
    bags = count_words(vocabulary, texts)
    for row, text in enumerate(texts):
        expected = Counter()
        for place, run in enumerate(runs(text)):
            for token in split_runs([run]):
                word = vocabulary.find(token)
                expected[word if word >= 0 else token] += 4 if place < 16 else 2 if place < 40 else 1
        span = slice(bags.starts[row], bags.starts[row + 1])
        found = dict(zip(bags.words[span].tolist(), bags.counts[span].tolist(), strict=True))
        assert sorted(found.values()) == sorted(expected.values())
        assert all(found[word] == count for word, count in expected.items() if isinstance(word, int))


def slowly_chosen(codec, words, weights, topic):
    """The rule for choosing keywords, in whole numbers and one text at a time."""
    vector = codec.vectors.astype(object)
    listed = set(codec.keyword_list(topic).tolist())
    whole = sum(weight * vector[word] for word, weight in zip(words, weights, strict=True))
    aim = np.array([math.floor(127 * value / max(*abs(whole), 1) + 0.5) for value in whole], object)
    ranked = sorted((-weight, word) for word, weight in zip(words, weights, strict=True) if word in listed)
    left = ranked[: keyword_choice.CANDIDATES]
    chosen = []
    total = 0 * aim
    length = math.sqrt(sum(weight**2 for weight in weights))
    pull = keyword_choice.PULL / math.sqrt(1 + aim @ aim)

    def merit(candidate):
        after = total + int(codec.rarity[candidate[1]]) * vector[candidate[1]]
        return -candidate[0] / length + pull * (after @ aim) / math.sqrt(1 + after @ after)

    while left and len(chosen) < codec.layout.slots:
        left.remove(best := max(left, key=merit))
        chosen.append(best[1])
        total = total + int(codec.rarity[best[1]]) * vector[best[1]]
    return sorted(chosen)


def test_keywords_are_those_of_a_direct_reading_of_the_rule():
    model = toy.model(budget=8)
    for text in TEXTS[::2]:
        weighed = weigh(count_words(model.vocabulary, [text]), model.codec.rarity)
        resolved = model.resolve([model.encode(text)])
        expected = slowly_chosen(model.codec, weighed.words.tolist(), weighed.weights.tolist(), resolved.topics[0, 0])
        assert resolved.words.tolist() == expected and len(expected) < len(weighed.words)


def test_resolved_codes_survive_being_cut_joined_and_packed():
    resolved = toy.model().extend(toy.model().resolve([*toy.model().encode_many(TEXTS), EMPTY_CODE]))
    pieces = [resolved.take(slice(0, 3)), Resolved.empty(), resolved.take(np.arange(3, len(resolved)))]
    assert Resolved.unpack(Resolved.join(pieces).pack()).pack() == resolved.pack()


@given(st.binary(max_size=40), st.booleans())
def test_any_bytes_unpack_or_are_refused(data, versioned):
    data = b"\x01\x02\x00\x00\x01\x00\x00\x00" * versioned + data
    try:
        assert len(Resolved.unpack(data).pack()) <= len(data)
    except InputError as error:
        assert error.code in ("malformed_code", "newer_format")


def test_extension_adds_each_missing_generalisation_once_and_marks_it():
    plain = toy.model()
    number = toy.model().vocabulary.forms
    pairs = [("comet", "orbit"), ("nebula", "orbit"), ("comet", "galaxy")]
    table = Generalisations.write(*np.array([[number[word] for word in pair] for pair in pairs]).T)
    model = plain.revised({"generalisations": table})
    extended = model.extend(model.resolve([model.encode("comet nebula galaxy")]))
    marks = {model.vocabulary.readable[word]: mark for word, mark in zip(extended.words, extended.marks, strict=True)}
    assert marks == {"comet": 0, "nebula": 0, "galaxy": 0, "orbit": ADDED} and len(extended.words) == 4
    assert model.extend(extended).pack() == extended.pack()
