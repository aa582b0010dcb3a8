import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewire import InputError, Matcher, Model, Profile, limits
from likewire.matching.marks import Mark
from support import toy

BAKING = "home/baking"
SAILING = "sport/sailing"
SPACE = "science/space"


def model_of(method):
    return Model.starter() if method == "general" else toy.model(method=method)


@pytest.fixture(scope="module", params=["general", "weighted", "pks"])
def setting(request):
    model = model_of(request.param)
    stream = model.stream(model.encode_many(toy.corpus(each=80)[0]))
    codes = model.encode_many([text for topic in toy.TOPICS for text in toy.texts(topic, 12, first=2000)])
    return model.profile([toy.OWN_WORDS[BAKING]] * 2 + toy.texts(BAKING, 1), stream=stream), codes


def stored(profile):
    return json.loads(json.dumps(profile.to_dict()))


def test_a_mark_settles_that_very_code_and_a_right_one_costs_no_alert(setting):
    profile, codes = setting
    before = profile.matches(codes)
    assert before.any() and not before.all()
    for place in [place for place, code in enumerate(codes) if code != b"\0"][::3]:
        code = codes[place]
        assert not profile.marked(wrong=[code]).matches([code])[0]
        after = profile.marked(right=[code]).matches(codes)
        assert after[place] and after.sum() >= before.sum()


def test_marks_teach_about_other_codes(setting):
    profile, _ = setting
    marked, unseen = (profile.model.encode_many(toy.texts(SPACE, 10, first)) for first in (3000, 4000))
    assert not profile.matches(unseen).any()
    assert profile.marked(right=marked).matches(unseen).mean() > 0.5


def test_taking_a_mark_back_restores_the_profile_exactly(setting):
    profile, codes = setting
    earlier = profile.marked(right=[codes[0]])
    later = Profile.from_dict(stored(earlier.marked(wrong=[codes[50]])), profile.model, profile.stream)
    for restored, original in ((later.unmarked([codes[50]]), earlier), (later.unmarked(codes), profile)):
        assert stored(restored) == stored(original)
        assert restored.scores(codes).tolist() == original.scores(codes).tolist()


def test_the_later_mark_on_a_code_counts_and_wrong_wins_a_tie(setting):
    profile, codes = setting
    assert profile.marked(wrong=codes[:1]).marked(right=codes[:1]).matches(codes[:1])[0]
    assert not profile.marked(right=codes[:1], wrong=codes[:1]).matches(codes[:1])[0]


def test_the_matcher_heeds_marks_until_their_profile_leaves(setting):
    profile, codes = setting
    marked = profile.marked(right=[codes[0]], wrong=[codes[50]])
    matcher = Matcher([marked, profile])
    rows, columns = matcher.match(codes)
    for column, one in enumerate((marked, profile)):
        assert rows[columns == column].tolist() == one.matches(codes).nonzero()[0].tolist()
    matcher.remove(0)
    assert matcher.add(profile) == 0 and 0 not in matcher.match(codes)[0]


@pytest.mark.parametrize(("source", "target"), [("general", "weighted"), ("weighted", "general")])
def test_marks_go_on_teaching_under_another_model(source, target):
    source = model_of(source)
    target = model_of(target)
    profile = source.profile(toy.texts(BAKING, 5)).marked(right=source.encode_many(toy.texts(SAILING, 10)))
    moved = Profile.from_dict(stored(profile), target)
    assert moved.marks == profile.marks
    assert moved.matches(target.encode_many(toy.texts(SAILING, 10, 4000))).mean() > 0.5


def test_too_many_marks_and_malformed_codes_are_refused(setting):
    profile, codes = setting
    with pytest.raises(InputError, match="2,000 marks"):
        profile.marked(right=codes[:1] * (limits.MARKS.most + 1))
    with pytest.raises(InputError, match="malformed"):
        profile.marked(wrong=[b"\xff" * 21])


VALUES = st.recursive(st.none() | st.booleans() | st.integers() | st.text(max_size=8), st.lists, max_leaves=4)


@given(st.sampled_from(Mark._fields), VALUES)
def test_a_stored_mark_with_any_value_is_read_or_refused(field, value):
    model = toy.model()
    data = stored(model.profile(toy.texts(BAKING, 1)).marked(wrong=[model.encode(toy.text(SAILING))]))
    data["marks"][0][field] = value
    try:
        assert len(Profile.from_dict(data, model).marks) == 1
    except InputError as error:
        assert error.code in ("malformed_profile", "malformed_code")
