"""The steps that choose among candidates, on examples small enough to work out by hand."""

import pytest

from likewire.translation import selection
from likewire.translation.candidates import Candidate, Slot
from likewire.translation.translator import keywords
from likewire.translation.usage import Usage
from support.encyclopedia import index_of


def slots(*choices):
    """Every word here is its own stem."""
    return [Slot(each, tuple(Candidate((word,), (word,), 1) for word in each.split())) for each in choices]


def best(chosen):
    return [slot.candidates[0].words[0] for slot in chosen]


def test_a_bigram_score_is_the_best_probability_in_either_order():
    usage = Usage(["river bank", "river fish", "river fish", "bench river", *["bench"] * 9])
    query = slots("bench bank pew", "river")
    # "bench" comes before "river" in 1 of its 10 uses; "river" before "bank" in 1 of its 4.
    assert selection.bigram_scores(query, 0, usage) == pytest.approx([1 / 10, 1 / 4, 0])
    assert best(selection.by_bigrams(query, usage)) == ["bank", "river"]


def test_a_link_score_is_linked_places_times_own_places_over_rivals(tmp_path):
    links = [("Bank (geography)", "River"), ("Fish", "River"), ("Bank", "Loan"), ("Bench", "Park")]
    query = slots("bench bank", "river", "fish", "river")
    with index_of(tmp_path, links=links) as index:
        # Bank (geography): L = 2 places say river, F = 1, M = 1 rival (Bank). River: L = 2, F = 2. Fish: L = 2, F = 1.
        assert selection.link_scores(query, index) == [[0, 2 * 1 / 2], [2 * 2], [2 * 1], [2 * 2]]
        assert best(selection.by_links(query, selection.link_scores(query, index)))[0] == "bank"


def test_neighbouring_candidates_name_an_article_together(tmp_path):
    with index_of(tmp_path, links=[("Black hole", "Star")]) as index:
        query = slots("dark black", "gap hole", "star")
        assert best(selection.by_links(query, selection.link_scores(query, index))) == ["black", "hole", "star"]


def test_a_word_is_ranked_by_the_places_where_its_article_is_the_best():
    query = slots("bench bank", "river", "bank shore", "river", "fish")
    ranks = selection.word_ranks(query, [[1, 3], [4], [2, 5], [4], [0]])
    assert ranks == {("bank",): 3, ("river",): 8, ("shore",): 5}


def test_the_top_three_words_are_kept_whatever_else_was_chosen():
    query = [slot.reweighed([1, 0.1]) for slot in slots("bench bank", "flow river", "beach shore", "pisces fish")]
    ranks = {("bank",): 3, ("river",): 8, ("shore",): 5, ("fish",): 1}
    assert set(keywords(selection.by_ranks(query, ranks))) - set(keywords(query)) == {"bank", "river", "shore"}


def test_a_shared_passage_decides_where_no_bigram_does():
    usage = Usage(["bank mud reed river", "bench park", "other text"])
    query = slots("bench bank", "river")
    assert best(selection.by_bigrams(query, usage))[0] == "bench"
    assert best(selection.by_passages(query, usage))[0] == "bank"


def test_words_that_the_collection_lacks_are_dropped_unless_it_lacks_them_all():
    chosen = selection.by_vocabulary(slots("pew bench", "zebra"), Usage(["bench"]))
    assert [len(slot.candidates) for slot in chosen] == [1, 1]
    assert best(chosen) == ["bench", "zebra"]
