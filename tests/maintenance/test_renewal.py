import random

import pytest

import likewire
from likewire.evaluation.alerts import Figures
from likewire.evaluation.tasks import Labelled
from likewire.maintenance import renewal
from likewire.maintenance.comparison import Comparison
from likewire.training import provenance
from support import toy


def test_a_model_knows_which_texts_it_never_saw_but_confirms_none():
    model = toy.model()
    own = provenance.text_hashes(text.replace(" ", "\r\n") for text in toy.corpus()[0])
    others = provenance.text_hashes(toy.corpus(each=200, first=1000)[0])
    assert not provenance.never_seen(model, own).any()
    assert provenance.never_seen(model, others).mean() == pytest.approx(0.75, abs=0.05)
    assert (provenance.share_seen(model, own), provenance.share_seen(model, others)) == (1, 0)
    assert provenance.share_kept(model, own) == 1
    assert provenance.share_kept(model, own[::2]) == pytest.approx(0.5, abs=0.1)


@pytest.fixture
def watched(monkeypatch):
    """What was compared, and the texts that each model was trained on."""
    seen = {"trained": {toy.model().parts["provenance"][17:]: set(toy.corpus()[0])}}

    def train(texts, *arguments, **options):
        model = likewire.train(texts, *arguments, **options)
        seen["trained"][model.parts["provenance"][17:]] = set(texts)
        return model

    def compare(old, new, documents, *_):
        seen["held"] = set(documents.texts)
        seen["known"] = set().union(*(seen["trained"][model.parts["provenance"][17:]] for model in (old, new)))

    monkeypatch.setattr(renewal, "train", train)
    monkeypatch.setattr(renewal, "compare", compare)
    return seen


@pytest.mark.parametrize(
    ("each", "held_out", "basis"),
    [(80, None, "unseen"), (42, None, "stand-in"), (60, Labelled(*toy.corpus(each=30, first=30)), "given")],
)
def test_neither_side_is_judged_on_a_document_that_it_trained_on(each, held_out, basis, watched):
    texts, labels = toy.corpus(each)
    renewed = renewal.renew(toy.model(), texts * 2, labels * 2, held_out=held_out)
    assert renewed.basis == basis and renewed.model.parent == toy.model().id
    assert len(watched["held"]) >= 48 and watched["held"].isdisjoint(watched["known"])
    assert renewal.is_current(renewed.model, texts * 2, labels * 2) and not renewal.is_current(
        renewed.model, texts, labels
    )


def test_a_model_is_current_only_for_the_options_that_it_was_made_with(watched):
    texts, labels = toy.corpus(80)
    options = {"levels": 1, "also": toy.texts("home/baking", 3, first=900)}
    model = renewal.renew(toy.model(), texts, labels, **options).model
    assert renewal.is_current(model, texts, labels, **options)
    for other in ({}, options | {"levels": 2}, options | {"also": options["also"][:2]}):
        assert not renewal.is_current(model, texts, labels, **other)


def test_the_same_corpus_in_any_order_gives_the_same_model(watched):
    rows = list(zip(*toy.corpus(each=30, first=100), strict=True))
    first, second = (renewal.renew(toy.model(), *zip(*order, strict=True)) for order in (rows, rows[::-1]))
    assert first.model.id == second.model.id


def test_scrambled_labels_do_not_pass_for_a_tie():
    texts, labels = toy.corpus(each=80, first=100)
    random.Random(0).shuffle(labels)
    assert "guessing" in renewal.renew(toy.model(), texts, labels, subscribers=12).comparison.objections()[-1]


@pytest.mark.parametrize(
    ("new", "carried", "objection"),
    [
        ((0.795, 0.9, 0.5), (0.76, 0.9, 0.5), None),
        ((0.8, 0.95, 0.46), (0.8, 0.9, 0.5), None),
        ((0.9, 0.88, 0.7), (0.9, 0.9, 0.7), "alert precision would fall from 0.900 to 0.880"),
        ((0.9, 0.9, 0.5), (0.9, 0.9, 0.4), "existing subscriptions' alert recall would fall from 0.500 to 0.400"),
    ],
)
def test_a_fall_is_an_objection_unless_it_is_of_recall_and_precision_rose_as_much(new, carried, objection):
    comparison = Comparison(100, 5, Figures(0.8, 0.9, 0.5), Figures(*new), Figures(*carried), guessing=0.2)
    assert comparison.objections() == ([objection] if objection else [])


@pytest.mark.parametrize(
    ("corpus", "held_out", "cause"),
    [
        (toy.corpus(each=10), None, "too small"),
        ((["a", "b"], [None, None]), None, "no labels"),
        (toy.corpus(each=50), Labelled(*toy.corpus()), "trained on the held-out documents"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused(corpus, held_out, cause):
    with pytest.raises(likewire.InputError, match=cause):
        renewal.renew(toy.model(), *corpus, held_out=held_out)


@pytest.mark.parametrize("starter", [{"budget": 11}, {"version": 1}], ids=str)
def test_the_child_of_either_starter_is_weighted(starter):
    old = likewire.Model.starter(**starter)
    renewed = renewal.renew(old, *toy.corpus(), subscribers=6)
    assert (renewed.model.method, renewed.model.budget, renewed.model.parent) == ("weighted", old.budget, old.id)
    assert renewed.basis == "unseen" and renewed.comparison.carried.average_precision > 0.8
