import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import likewire
from likewire import InputError, Model, Profile, limits
from likewire.matching.naming import distinct_names
from likewire.methods.weighted import grouping
from likewire.model_file.generalisations import Generalisations
from likewire.model_file.resolved import ADDED
from support import toy

SPACE = "science/space"
SAILING = "sport/sailing"
BAKING = "home/baking"


def examples(topic, count=5):
    return toy.texts(topic, count, first=2000)


def alerts(profile):
    """For each topic that gets any, the share of its documents that match."""
    shares = {topic: profile.matches(profile.model.encode_many(toy.texts(topic, 20))).mean() for topic in toy.TOPICS}
    return {topic: share for topic, share in shares.items() if share}


def sent(profile):
    return json.loads(json.dumps(profile.to_dict(), allow_nan=False))


def stream(model):
    return model.encode_many([text for topic in toy.TOPICS for text in toy.texts(topic, 20)] + ["", "the"])


@pytest.mark.parametrize("topic", toy.TOPICS)
def test_a_profile_alerts_on_its_topic_alone(topic):
    profile = toy.model().profile(examples(topic))
    assert alerts(profile).keys() == {topic} and alerts(profile)[topic] >= 0.8
    assert set(profile.interests[0].name.split(", ")) <= set(toy.OWN_WORDS[topic].split())


def test_each_subject_gets_an_interest_even_with_one_example():
    profile = toy.model().profile(examples(SPACE, 12) + examples(SAILING, 4) + examples(BAKING, 1))
    assert [interest.size for interest in profile.interests] == [12, 4, 1]
    assert alerts(profile).keys() == {SPACE, SAILING, BAKING}


def test_examples_past_those_that_are_linked_join_their_nearest_interest(monkeypatch):
    monkeypatch.setattr(grouping, "MOST_LINKED", 20)
    profile = toy.model().profile(examples(SPACE, 70) + examples(SAILING, 30))
    assert [interest.size for interest in profile.interests] == [70, 30]


def test_the_largest_profile_fits_its_limits():
    model = Model.starter(version=1)
    rng = np.random.default_rng(0)
    words = [model.keywords(topic, 400) for topic in model.topics]
    given = [{"keywords": dict.fromkeys(rng.choice(own, 250).tolist(), 2), "share": 90} for own in words * 3]
    profile = model.profile(given, unlike=given[:100])
    assert 32 <= len(profile.interests) <= limits.INTERESTS.most
    assert len({interest.name for interest in profile.interests}) == len(profile.interests)
    assert len(json.dumps(profile.to_dict())) <= limits.PROFILE_BYTES.most


def test_every_match_scores_above_every_other_code():
    profile = toy.model().profile(examples(SPACE) + examples(BAKING))
    codes = stream(toy.model())
    assert np.array_equal(profile.scores(codes) >= 0, profile.matches(codes)) and profile.matches(codes).any()
    assert len(profile.scores([])) == 0


def test_a_stricter_profile_has_a_higher_threshold_and_no_more_topics():
    many, balanced, strict = (
        toy.model().profile(examples(SPACE), strictness=name).interests[0] for name in ("many", "balanced", "strict")
    )
    assert many.thresholds < balanced.thresholds < strict.thresholds
    assert set(many.allowed) >= set(balanced.allowed) >= set(strict.allowed)


def test_unlike_examples_stop_their_kind_and_leave_the_rest():
    model = toy.model()
    rng = np.random.default_rng(0)

    def about(words, count):
        return [" ".join(rng.choice((words + " orbit launch the of").split(), 30)) for _ in range(count)]

    sky = "telescope galaxy nebula comet planet"
    flight = "rocket astronaut satellite lunar crater"
    liked = examples(SPACE)
    unwanted = model.encode_many(about(flight, 20))
    wanted = model.encode_many(about(sky, 20))
    assert model.profile(liked).matches(unwanted).mean() >= 0.8
    steered = model.profile(liked, unlike=about(flight, 3))
    assert steered.matches(unwanted).mean() <= 0.1 and steered.matches(wanted).mean() >= 0.8
    assert alerts(model.profile(liked, unlike=examples(BAKING))) == alerts(model.profile(liked))


def test_a_disabled_word_is_nowhere_in_the_profile():
    model = toy.model()
    assert "orbit" in json.dumps(sent(model.profile(examples(SPACE))))
    for given_examples in (examples(SPACE), [model.example(text) for text in examples(SPACE)]):
        profile = model.profile(given_examples, disabled=["Orbits"], keywords=["orbit"])
        assert "orbit" not in json.dumps(sent(profile))
        assert model.vocabulary.forms["orbit"] not in profile.interests[0].words


def test_an_added_keyword_raises_the_codes_that_have_it_and_may_stand_alone():
    model = toy.model()
    codes = model.encode_many(["comet orbit planet", "galaxy orbit planet"])
    gains = model.profile(examples(SPACE), keywords=["comet"]).scores(codes) - model.profile(examples(SPACE)).scores(
        codes
    )
    assert gains[0] > 0.5 > abs(gains[1])
    assert SAILING in alerts(model.profile(examples(SPACE), keywords=["keel", "mast"]))
    assert alerts(model.profile([], keywords=["yeast", "dough"])).keys() == {BAKING}


def test_examples_stand_in_for_their_texts_and_codes_for_more_like_this():
    model = toy.model()
    texts = examples(SPACE)
    assert sent(model.profile([model.example(text) for text in texts])) == sent(model.profile(texts))
    of_codes = [toy.example_of_code(model, code) for code in model.encode_many(texts)]
    assert alerts(model.profile(of_codes)).keys() == {SPACE}


def test_the_second_level_lets_a_code_in_by_its_second_topic():
    model = toy.model()
    code = model.encode("keel mast rudder yacht orbit comet planet")
    assert model.explain(code).topics == [SAILING, SPACE]
    levels = []
    for count in (1, 2):
        profile = model.profile(examples(SPACE), levels=count)
        lenient = replace(profile.interests[0], thresholds=(-(10**8),) * len(profile.interests[0].thresholds))
        levels += replace(profile, interests=(lenient,)).judge(model.resolve([code])).levels.tolist()
    assert levels == [0, 2]


def test_added_keywords_count_only_for_a_profile_that_extends():
    number = toy.model().vocabulary.forms
    model = toy.model().revised({"generalisations": Generalisations.write([number["comet"]], [number["orbit"]])})
    codes = model.encode_many(["comet nebula galaxy"])
    extending, plain = (model.profile(examples(SPACE), keywords=["orbit"], extend=extend) for extend in (True, None))
    assert extending.scores(codes) > plain.scores(codes)


def test_training_learns_generalisations_under_the_labels_parents():
    model = toy.model()
    added = model.extend(model.resolve(model.encode_many(["comet nebula galaxy"])))
    words = {model.vocabulary.readable[word] for word in added.words[added.marks == ADDED]}
    assert words and words <= {*toy.PARENT_WORDS["science"].split(), *toy.OWN_WORDS[SPACE].split()}


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [
        (["zzz qqq"], {}, "knows no word"),
        ([], {}, "knows no word"),
        ("orbit", {}, "list of texts"),
        ([7], {}, "must be a text"),
        ([{"keywords": {"orbit": 0}}], {}, "count"),
        ([{"keywords": {"orbit": 1}, "topics": "space"}], {}, "topics"),
        (["orbit"] * 10_001, {}, "limit of 10,000"),
        (["orbit"], {"strictness": "harsh"}, "many, balanced, strict"),
        (["orbit"], {"levels": 0}, "levels"),
        (["orbit"], {"keywords": ["zzz"]}, "'zzz'"),
        (["orbit"], {"disabled": "orbit"}, "list of words"),
    ],
)
def test_bad_examples_and_options_are_refused_with_their_cause(texts, options, cause):
    with pytest.raises(InputError, match=cause):
        toy.model().profile(texts, **options)


def test_a_stored_profile_scores_exactly_as_before():
    profile = toy.model().profile(examples(SPACE) + examples(BAKING), unlike=examples(SAILING, 1), keywords=["tide"])
    loaded = Profile.from_dict(sent(profile), toy.model())
    codes = stream(toy.model())
    assert np.array_equal(loaded.scores(codes), profile.scores(codes)) and sent(loaded) == sent(profile)


def test_a_profile_outlives_its_model_though_every_topic_is_renamed_and_one_split():
    texts, labels = toy.corpus(first=100)
    names = [f"t{toy.TOPICS.index(label)}" + "b" * (label == SPACE and place % 2) for place, label in enumerate(labels)]
    later = likewire.train(texts, names)
    profile = toy.model().profile(examples(SPACE) + examples(BAKING))
    rebound = Profile.from_dict(sent(profile), later)
    assert sent(rebound)["model"] == later.id
    assert [interest.name for interest in rebound.interests] == [interest.name for interest in profile.interests]
    assert alerts(rebound).keys() == {SPACE, BAKING} and min(alerts(rebound).values()) >= 0.4
    assert sent(Profile.from_dict(sent(rebound), toy.model())) == sent(profile)


def test_a_profile_is_refused_by_another_language_or_an_older_release():
    stored = sent(toy.model().profile(examples(SPACE)))
    for change, code in (({"model": "other", "language": "de"}, "wrong_language"), ({"format": 4}, "newer_format")):
        with pytest.raises(InputError) as caught:
            Profile.from_dict(stored | change, toy.model())
        assert caught.value.code == code


ODD = [
    None,
    True,
    -1,
    2**70,
    1e300,
    float("nan"),
    "x",
    "\ud800",
    [],
    [2**40],
    [3, 3],
    [[1]],
    [None],
    [{}],
    {},
    {"a": []},
]


@given(st.data(), st.sampled_from(ODD), st.booleans())
def test_a_profile_with_any_field_wrong_works_or_is_refused(data, value, rebinding):
    stored = sent(toy.model().profile(examples(SPACE, 2)))
    model = toy.model(first=100) if rebinding else toy.model()
    within = data.draw(st.sampled_from([stored, stored["interests"][0], stored["interests"][0]["sample"][0]]))
    within[data.draw(st.sampled_from(sorted(within)))] = value
    try:
        profile = Profile.from_dict(stored, model)
    except InputError:
        return
    assert np.isfinite(profile.scores(model.encode_many(examples(SPACE)))).all()
    assert json.dumps(profile.to_dict(), allow_nan=False, ensure_ascii=False).encode()


def test_names_differ_and_skip_numbers_and_pieces_of_words():
    assert distinct_names([["1984", "足", "足球", "比赛"], ["cat"], ["cat"]]) == ["足球, 比赛", "cat", "cat (2)"]
