"""Required and forbidden words, in the library."""

import numpy as np
import pytest

import likewire
from likewire.matching.rules import listed_titles
from likewire.profile_updates import updated_profile
from likewire.search import ranking
from support import general, toy


def passes(text, title=None, **rules):
    """The code is marked right, so only a rule can stop it."""
    model = general.model()
    code = model.encode(text)
    stored = model.profile([general.VOLCANO], **rules).marked(right=[code]).to_dict()
    profile = likewire.Profile.from_dict(stored, model)
    [matches] = profile.matches([code], [title])
    assert len(likewire.Matcher([profile]).match([code], [title])[0]) == matches
    return matches


@pytest.mark.parametrize(
    ("rule", "written", "same"),
    [
        ("Volcanoes", "volcano", True),
        ("erupt", "ERUPTED", True),
        ("studying", "studies", True),
        ("mouse", "mice", True),
        ("woman", "women", True),
        ("lens", "lenses", True),
        ("café", "cafes", True),
        ("zorblat", "Zorblats", True),
        ("zorblatting", "zorblat", True),
        ("zorblat", "zorblatted", True),
        ("flows of lava", "lava flow", True),
        ("flows of lava", "lava", False),
        ("zorblat", "quuxlet", False),
        ("rat", "rates", False),
        ("universe", "university", False),
        ("organ", "organization", False),
    ],
)
def test_a_rule_sees_any_inflection_in_the_code_or_the_title(rule, written, same):
    assert passes(f"crater {written}", require=[rule]) == same
    assert passes("crater", f"On {written}", forbid=[rule]) != same


def test_every_required_word_is_needed_and_one_forbidden_is_enough():
    assert passes("crater", "Etna in 2027", require=["craters", "etna", "2027"], forbid=["film", "game"])
    assert not passes("crater", require=["crater", "etna"])
    assert not passes("crater film", require=["crater"], forbid=["film", "game"])


def test_each_profile_of_a_matcher_has_its_own_rules_and_a_freed_column_has_none():
    model = toy.model()
    examples = toy.texts("sport/sailing", 5)
    codes = model.encode_many(toy.texts("sport/sailing", 30, first=2000))
    titles = ["Storms ahead" if row % 3 else None for row in range(len(codes))]
    profiles = [model.profile(examples, **rules) for rules in ({"require": ["storm"]}, {}, {"forbid": ["storm"]})]
    matcher = likewire.Matcher(profiles)
    rows, columns = matcher.match(codes, titles)
    required, free, forbidden = (set(rows[columns == column]) for column in range(3))
    assert required and forbidden and required | forbidden == free and not required & forbidden
    assert required == set(np.flatnonzero(profiles[0].matches(codes, titles)))
    matcher.remove(0)
    matcher.add(profiles[1])
    rows, columns = matcher.match(codes, titles)
    assert set(rows[columns == 0]) == free


def test_a_search_applies_rules_before_it_shortlists(monkeypatch):
    model = toy.model()
    codes = model.encode_many([text for topic in toy.TOPICS for text in toy.texts(topic, 40)])
    titles = listed_titles([None if row % 4 else "Zorblats" for row in range(len(codes))], len(codes))
    profile = model.profile(toy.texts("sport/sailing", 5), require=["zorblat"])
    every = ranking.rank_codes(model, profile, codes, None, titles)
    assert {hit.place for hit in every} == set(range(0, len(codes), 4))
    monkeypatch.setattr(ranking, "SHORTLIST", 12)
    monkeypatch.setattr(ranking, "_STEP", 32)
    assert [hit.score for hit in ranking.rank_codes(model, profile, codes, 3, titles)] == [h.score for h in every[:3]]
    assert ranking.rank_codes(model, profile, codes, 3) == []


@pytest.mark.parametrize(
    "rules",
    [
        {"require": "lava"},
        {"forbid": [1]},
        {"require": ["C++"]},
        {"forbid": [f"word{number}" for number in range(101)]},
        {"require": ["Lava"], "forbid": ["lava"]},
        {"forbid": ["secrets"], "deny": ["secret"]},
    ],
)
def test_a_bad_rule_is_refused(rules):
    with pytest.raises(likewire.InputError):
        general.model().profile([general.VOLCANO], **rules)


def test_an_update_keeps_the_rules_but_for_a_word_that_is_now_denied():
    stored = general.model().profile([general.VOLCANO], require=["lava"], forbid=["film", "etna"]).to_dict()
    options = updated_profile(general.model(), [general.ERUPTION], stored, {}, deny=["Etna"]).options
    assert (options.require, options.forbid) == (("lava",), ("film",))
