import json

import pytest

import likewire
from likewire.methods.pks.interests import with_thresholds
from support import pks, toy

SAILING = "sport/sailing"
CYCLING = "sport/cycling"
BAKING = "home/baking"
OWN = toy.OWN_WORDS


@pytest.fixture
def model():
    return pks.layered_model()


def matches(profile, *texts):
    return profile.matches(profile.model.encode_many(texts)).tolist()


def test_score_is_the_number_of_common_keywords(model):
    profile = model.profile(["keel mast", "mast buoy hull"])
    codes = model.encode_many(["keel", "keel mast tide", "keel mast buoy hull", "tide"])
    assert profile.scores(codes).tolist() == [1, 2, 4, 0]


@pytest.mark.parametrize(("threshold", "least"), [(-1.5, 1), (1, 1), (2, 2), (2.5, 3), (4, 4)])
def test_a_threshold_is_the_number_of_common_keywords(model, threshold, least):
    profile = model.profile(["keel mast", "mast buoy hull"], strictness=threshold)
    texts = ["tide", "keel", "keel mast", "keel mast buoy", "keel mast buoy hull"]
    assert matches(profile, *texts) == [common >= least for common in range(5)]


@pytest.mark.parametrize("threshold", [True, float("nan"), 101, "2"])
def test_a_threshold_is_a_small_number(model, threshold):
    with pytest.raises(likewire.InputError, match="strictness"):
        model.profile(["keel mast"], strictness=threshold)


@pytest.mark.parametrize("scoring", [toy.model, likewire.Model.starter])
def test_under_other_methods_a_threshold_moves_the_scores(scoring):
    examples = toy.texts(SAILING, 5)
    codes = scoring().encode_many(examples)
    usual = scoring().profile(examples).scores(codes)
    assert scoring().profile(examples, strictness=0).scores(codes).tolist() == usual.tolist()
    assert scoring().profile(examples, strictness=0.5).scores(codes) == pytest.approx(usual - 0.5, abs=0.02)


def test_strict_needs_two_keywords(model):
    assert matches(model.profile([OWN[SAILING]], strictness="strict"), "keel", "keel mast") == [False, True]


def test_each_topic_of_the_examples_is_an_interest(model):
    profile = model.profile(["keel mast", "flour", "keel"])
    assert [(set(one.keywords), one.size) for one in profile.interests] == [({"keel", "mast"}, 2), ({"flour"}, 1)]


def test_stray_example_needs_more_keywords_unless_many_alerts_are_wanted(model):
    examples = ["keel"] * 9 + ["flour yeast"]
    assert matches(model.profile(examples), "keel", "flour", "flour yeast") == [True, False, True]
    assert matches(model.profile(examples, strictness="many"), "flour") == [True]


def test_second_level_matches_what_the_first_cannot(model):
    examples = [OWN[SAILING], pks.quiet_text(SAILING)]
    quiet = model.encode(pks.quiet_text(SAILING))
    assert not model.profile(examples, levels=1).matches([quiet])[0]
    assert model.profile(examples, levels=2).judge(model.resolve([quiet])).levels.tolist() == [2]


def test_excluded_topic_keeps_a_document_from_the_later_levels(model):
    profile = model.profile(["keel", pks.quiet_text(SAILING)], levels=2)
    quiet = pks.quiet_text(SAILING)
    texts = [f"mast {quiet}", f"flour {quiet}", f"flour yeast {quiet}"]
    assert matches(profile, *texts) == [True, False, False]
    assert matches(with_thresholds(profile, 1, exclusion=2), *texts) == [True, True, False]


def test_keywords_of_earlier_levels_count_towards_a_later_threshold(model):
    word = pks.QUIET_WORDS[SAILING][0]
    profile = with_thresholds(model.profile([f"keel {word}"], levels=2), 2)
    assert matches(profile, "keel", word, f"keel {word}") == [False, False, True]


def test_extension_finds_a_sibling_topic_and_marks_its_keywords_as_added(model):
    assert matches(model.profile(["keel"]), "pedal") == [False]
    profile = model.profile(["keel"], extend=True)
    assert matches(profile, "pedal", "flour") == [True, False]
    matcher = likewire.Matcher([profile])
    resolved = model.extend(model.resolve([model.encode("pedal")]))
    (reason,) = matcher.reasons(resolved, matcher.select(resolved))
    assert reason.keywords == [] and "trophy" in reason.added


def test_unlike_disabled_and_added_words_change_the_keywords(model):
    profile = model.profile(["keel mast buoy"], unlike=["mast"], disabled=["buoy"], keywords=["tide", "flour"])
    assert matches(profile, "keel", "mast", "buoy", "tide", "flour") == [True, False, False, True, True]
    stored = profile.to_dict()
    assert stored.pop("disabled") == ["buoy"]
    assert "buoy" not in json.dumps(stored)


def test_keywords_alone_make_a_profile(model):
    assert matches(model.profile([], keywords=["keel", "flour"]), "keel", "flour", "mast") == [True, True, False]


@pytest.mark.parametrize("options", [{"texts": ["the new report"]}, {"texts": ["keel"], "keywords": ["report"]}])
def test_words_that_could_never_match_are_refused(model, options):
    with pytest.raises(likewire.InputError, match="pks model's keyword") as refusal:
        model.profile(**options)
    assert refusal.value.code == "no_known_words"


@pytest.mark.parametrize(("old", "new"), [("pks", "pks"), ("pks", "weighted"), ("weighted", "pks")])
def test_profile_outlives_its_model(old, new):
    stored = json.loads(json.dumps(toy.model(method=old).profile(toy.texts(SAILING, 8)).to_dict()))
    profile = likewire.Profile.from_dict(stored, toy.model(first=100, method=new))
    assert sum(matches(profile, *toy.texts(SAILING, 20, first=2000))) >= 15
    assert sum(matches(profile, *toy.texts(BAKING, 20))) == 0


def test_interest_follows_both_halves_of_a_split_topic(model):
    texts, labels = pks.layered_corpus()
    merged = likewire.train(texts, ["sport" if "sport" in label else label for label in labels], method="pks")
    stored = merged.profile([f"{OWN[topic]} trophy" for topic in (SAILING, CYCLING)]).to_dict()
    assert matches(likewire.Profile.from_dict(stored, model), "keel", "pedal", "flour") == [True, True, False]
