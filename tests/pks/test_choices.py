"""The least precision of a keyword, and codes that name several topics."""

import json
from functools import cache

import numpy as np
import pytest

import likewire
from likewire.client.thin import Comparer, ThinModel
from likewire.maintenance.renewal import renew
from likewire.methods.learning.selection import KeywordList
from likewire.methods.pks.training.cascade import add_levels
from support import pks, toy
from support.commands import run, write_toy_corpus

SAILING = "sport/sailing"
BAKING = "home/baking"
SPACE = "science/space"


@cache
def several(count=2):
    return likewire.train(*pks.layered_corpus(), method="pks", topics_per_code=count)


def blurred_corpus():
    """`vague` selects all of topic a, at a precision of 0.8. `sharp` selects a quarter of it, and nothing else."""
    texts = ["vague sharp"] * 10 + ["vague"] * 30 + ["vague other"] * 10 + ["other"] * 30
    return texts, ["a"] * 40 + ["b"] * 40


@pytest.mark.parametrize(
    ("min_mp", "keywords"), [(0, {"vague", "sharp"}), (0.8, {"vague", "sharp"}), (0.81, {"sharp"})]
)
def test_no_keyword_is_less_precise_than_min_mp(min_mp, keywords):
    model = likewire.train(*blurred_corpus(), method="pks", levels=1, min_mp=min_mp)
    assert set(model.keywords("a")) == keywords


def test_min_mp_holds_at_a_later_level():
    documents = [{0, 1}] * 20 + [{0}] * 60 + [{0, 2}] * 20 + [{2}] * 60
    arguments = pks.presence(documents, 3), np.repeat([0, 1], 80), [KeywordList(np.zeros(0, int), 3, 0, 0, 0)] * 2
    second = [add_levels(*arguments, 2, 8, 3, least_mp)[1][0] for least_mp in (0, 90)]
    assert [one.words.tolist() for one in second] == [[0, 1], [1]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_mp": 80}, "from 0 to 1"),
        ({"min_mp": float("nan")}, "from 0 to 1"),
        ({"topics_per_code": 0}, "from 1 to 4"),
        ({"topics_per_code": 5}, "from 1 to 4"),
        ({"topics_per_code": 3, "budget": 8}, "at least 9 bytes"),
        ({"topics_per_code": 2, "levels": 2}, "not both"),
        ({"min_mp": 0.5, "method": "weighted"}, "only the pks method"),
    ],
)
def test_choices_that_cannot_be_met_are_refused(options, message):
    with pytest.raises(likewire.InputError, match=message):
        likewire.train(*toy.corpus(), **{"method": "pks", **options})


def test_a_code_names_its_best_topics_in_order():
    text = "flour yeast keel mast buoy orbit"
    assert several(2).explain(several(2).encode(text)).topics == [SAILING, BAKING]
    assert several(3).explain(several(3).encode(text)).topics == [SAILING, BAKING, SPACE]
    assert several(3).explain(several(3).encode("keel")).topics == [SAILING]


@pytest.mark.parametrize("budget", [9, 11, 20])
def test_every_topic_of_a_code_fits_its_budget(budget):
    model = toy.model(method="pks", topics_per_code=3, budget=budget)
    code = model.encode(" ".join(toy.OWN_WORDS.values()))
    assert len(code) <= budget
    assert len(model.explain(code).topics) == 3


def test_a_second_topic_alerts_only_under_a_model_that_names_it():
    texts = ["keel mast buoy flour yeast", "keel mast buoy flour", "keel mast orbit rocket", "flour"]

    def matches(model, **options):
        return model.profile(["flour yeast oven"], **options).matches(model.encode_many(texts)).tolist()

    assert matches(several()) == [True, False, False, True]
    assert matches(several(), strictness="many") == [True, True, False, True]
    assert matches(several(), levels=1) == matches(pks.layered_model()) == [False, False, False, True]


def test_only_a_model_of_several_topics_has_the_second_format():
    models = [toy.model(method="pks"), toy.model(method="pks", min_mp=0.5), several()]
    assert [json.loads(model.manifest)["format"] for model in models] == [1, 1, 2]
    assert likewire.Model.from_bytes(several().to_bytes()).id == several().id
    with pytest.raises(likewire.InputError, match="upgrade likewire"):
        several().revised(format=3)


def test_a_thin_client_writes_and_reads_several_topics(tmp_path):
    model = several()
    files = {"manifest": model.manifest, **model.parts}
    thin = ThinModel(model.id, lambda route: files[route.rpartition("/")[2]], tmp_path)
    text = "keel mast trophy flour kitchen"
    assert thin.encode(text) == model.encode(text)
    assert set(Comparer(thin, ["keel flour orbit"]).common(model.encode(text))) == {"keel", "flour"}


def test_a_renewed_model_keeps_the_choices():
    old = toy.model(method="pks", topics_per_code=2, min_mp=0.6)
    new = renew(old, *toy.corpus(first=100)).model
    assert (new.settings["topics_per_code"], new.settings["min_mp"]) == (2, 0.6)


def test_the_command_takes_both_and_names_topics_left_without_keywords(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_toy_corpus(tmp_path / "c.jsonl", relabel=lambda place, label: "odd" if place % 40 < 2 else label)
    printed = run("train c.jsonl -o m --method pks --min-mp 0.85 --topics-per-code 2")
    assert "they have no keywords: odd" in printed.err
    assert likewire.Model.load("m").settings["topics_per_code"] == 2


def test_the_separability_command_names_what_keeps_a_topic_under_an_mp(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_toy_corpus(
        tmp_path / "c.jsonl", relabel=lambda place, label: "home/twin" if label == BAKING and place % 2 else label
    )
    found = [json.loads(line) for line in run("topics separability c.jsonl --min-mp 0.8 --json").out.splitlines()]
    assert {one["topic"]: one["obstacles"][0] for one in found[:2]} == {BAKING: "home/twin", "home/twin": BAKING}
    assert [one["obstacles"] for one in found[2:]] == [[]] * 5
    table = run("topics separability c.jsonl --among home").out
    assert "home/garden" in table and "sport" not in table
    assert "two topics or more" in run(f"topics separability c.jsonl --among {SPACE}", fails=True).err
