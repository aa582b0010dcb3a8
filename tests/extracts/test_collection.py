import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewire.extracts.collection import Collection
from likewire.extracts.splitting import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Prices rose 2.5 pct.", "Why?", '"Nobody knows!"', "The end"],
        ["Dr. Smith met J. R. Jones of the U.S. Treasury.", "They left."],
        ["Acme Inc. said so in 1986.", "It was wrong."],
        ["Am 3. Oktober ist z. B. Feiertag.", "Alle ruhen."],
        ["今天下雨。", "明天晴吗？", "是的"],
    ],
)
def test_sentences_end_at_stops_but_not_at_short_forms(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_empty_line_ends_a_sentence_and_a_wrapped_line_does_not(newline):
    text = "Title\n\nmade in\nthe U.S.\n    Next one.".replace("\n", newline)
    assert split_sentences(text) == ["Title", "made in the U.S.", "Next one."]


@given(st.text(" \n\r.!?\"'aA1。"))
def test_splitting_loses_nothing_but_space(text):
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())


def test_words_are_stems_under_their_commonest_form_without_stop_words_or_numbers():
    collection = Collection.of(["The rockets flew in 1969. And then?", "", "Rockets and a rocket"])
    assert collection.names == ["flew", "rockets"]
    assert collection.counts.toarray().tolist() == [[1, 1], [0, 0], [0, 2]]
    assert collection.sentences == ["The rockets flew in 1969.", "Rockets and a rocket"]
    assert collection.document_of.tolist() == [0, 2]


def test_in_other_languages_short_words_that_most_documents_hold_are_stop_words():
    texts = [f"die Regierung und {('Mond', 'Hund')[place % 2]}" for place in range(60)]
    assert Collection.of(texts, "de").names == ["hund", "mond", "regierung"]
