"""What is left out of a subscriber's examples: a template that they share, and those that could only alert wrongly."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import likewire
from likewire.text.template import shared_phrases, without_template
from support import toy
from support.notes import VOLCANOES, note

SPANISH = "Los pescadores volvieron al puerto antes del amanecer, porque la tormenta había roto sus redes."


def keywords(profile):
    return {word for interest in profile.interests for word in interest.keywords}


def test_notes_on_one_template_alert_to_their_subject_and_not_to_the_template():
    model = likewire.Model.starter()
    profile = model.profile([note(subject, day) for day, subject in enumerate(VOLCANOES)] + [note("", 9)])
    wanted = "Lava and ash poured from the volcano's crater in the largest eruption for years."
    unwanted = note("The violin and cello rehearsed a sonata for the concert.")
    assert profile.matches(model.encode_many([wanted, unwanted])).tolist() == [True, False]
    assert not keywords(profile) & {"budget", "payroll", "agenda", "invoice"}


def test_a_tag_before_each_title_stays():
    titles = [
        "Kubernetes: pods restart at night",
        "Kubernetes: ingress drops headers",
        "Kubernetes: how to drain nodes",
    ]
    assert "kubernetes" in keywords(likewire.Model.starter().profile(titles))


def test_drafts_of_one_document_count_whole():
    drafts = [" ".join([*VOLCANOES, remark]) for remark in ("First draft.", "Second draft.", "Final.")]
    assert {"volcano", "lava"} <= keywords(likewire.Model.starter().profile(drafts))


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.text("ab .:\n1é", max_size=60), max_size=5))
def test_taking_a_template_out_only_removes_characters(texts):
    template = shared_phrases(texts)
    for text in texts:
        characters = iter(text)
        assert all(character in characters for character in without_template(text, template))


@pytest.mark.parametrize("model", [likewire.Model.starter, toy.model])
@pytest.mark.parametrize(("text", "cause"), [("Were they not there, then?", "stop words"), (SPANISH, "language 'es'")])
def test_useless_examples_are_refused_with_their_cause(model, text, cause):
    with pytest.raises(likewire.InputError, match=cause):
        model().profile([text])


def test_another_language_is_known_by_its_keywords_too():
    model = likewire.Model.starter()
    with pytest.raises(likewire.InputError, match="language 'es'"):
        model.profile([model.example(SPANISH)])


def test_a_useless_example_among_good_ones_changes_nothing():
    model = likewire.Model.starter()
    assert model.profile([*VOLCANOES, SPANISH, "It was."]).to_dict() == model.profile(VOLCANOES).to_dict()
