"""Changing a subscription without its documents, and what it is called."""

import pytest

from support import toy
from support.subjects import FOOTBALL, VOLCANOES


@pytest.fixture(params=["space", "general_space"])
def owner(request, server):
    return request.getfixturevalue(request.param)


def test_an_edit_changes_what_it_names_and_nothing_else(owner):
    texts = toy.texts("sport/sailing", 60)
    first, second = owner.model.profile(texts).interests[0].keywords[:2]
    path = f"/v1/subscriptions/{owner.subscribe(owner.model.profile(texts, disabled=[first]))}"

    def edited(**body):
        owner.call("PATCH", path, 200, json=body)
        return owner.call("GET", path, 200)["profile"]

    def size(profile):
        return sum(interest["size"] for interest in profile["interests"])

    before = owner.call("GET", path, 200)["profile"]
    assert edited(name="Boats") == before
    tried = owner.call("POST", f"{path}/profile", 200, json={"strictness": "strict"})["profile"]
    assert edited(strictness="strict") == tried
    assert (tried["strictness"], tried["disabled"], size(tried)) == ("strict", [first], 60)
    assert [each["sample"] for each in tried["interests"]] == [each["sample"] for each in before["interests"]]
    shown = [word for each in edited(disabled=[first, second])["interests"] for word in each["keywords"]]
    assert {first, second}.isdisjoint(shown)
    assert size(edited(remove=before["interests"][0]["sample"][:1])) == 59
    assert size(grown := edited(add=toy.texts("home/baking", 3))) == 62
    assert (grown["strictness"], owner.call("GET", path, 200)["name"]) == ("strict", "Boats")
    for body in ({}, {"remove": [{"keywords": 1}]}):
        owner.call("PATCH", path, 422, json=body)


def test_a_subscription_has_a_subject_to_be_called_by(general_space):
    def subject(**body):
        return general_space.call("POST", "/v1/subscriptions", 201, json={"texts": [], **body})["subject"]

    assert subject(keywords=["solar power"]) == "solar power"
    assert set(subject(texts=VOLCANOES[:1]).split(", ")) <= {"volcano", "erupted", "lava", "crater", "magma", "ash"}
    both = subject(texts=VOLCANOES + FOOTBALL)
    assert {"lava", "volcano"} & set(both.replace(",", "").split())
    assert {"football", "league", "goal", "striker", "goalkeeper"} & set(both.replace(",", "").split())
