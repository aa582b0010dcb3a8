"""Starter models of other languages, and profiles that cross between them."""

import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import likewire
from likewire.methods.general.languages.cache import LANGUAGES
from likewire.model import _starter
from support import languages, toy


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LIKEWIRE_CACHE", str(tmp_path))
    monkeypatch.setattr("likewire.model._starter", _starter.__wrapped__)  # so that no other test gets these models


def model_of(language):
    return _starter(language, 20, 2) if language == "en" else languages.model(language)


def recipe(language, **options):
    texts = [languages.text("volcano", language, seed) for seed in range(3)]
    return json.loads(json.dumps(model_of(language).profile(texts, **options).to_dict()))


def matched_subjects(profile, language):
    codes = profile.model.encode_many([languages.text(subject, language, 9) for subject in languages.SUBJECTS])
    return [subject for subject, matched in zip(languages.SUBJECTS, profile.matches(codes), strict=True) if matched]


@pytest.mark.parametrize(("made", "bound"), [("en", "de"), ("de", "en"), ("de", "es")])
def test_a_profile_finds_its_subject_in_another_language_and_keeps_its_recipe(made, bound):
    stored = recipe(made)
    profile = likewire.Profile.from_dict(stored, model_of(bound))
    assert matched_subjects(profile, bound) == ["volcano"]
    again = profile.to_dict()
    assert (again["language"], again.get("english")) == (made, stored.get("english"))
    assert again["interests"][0]["sample"] == stored["interests"][0]["sample"]
    assert matched_subjects(likewire.Profile.from_dict(again, model_of(made)), made) == ["volcano"]


def test_added_keywords_are_translated():
    profile = likewire.Profile.from_dict(recipe("en", keywords=["orchestra"]), model_of("de"))
    assert profile.matches([profile.model.encode("Das Orchester")]).all()
    assert profile.to_dict()["keywords"] == ["orchestra"]


def test_a_mark_holds_in_its_own_language_and_is_kept_in_the_others():
    german = model_of("de")
    code = german.encode(languages.text("volcano", "de", 9))
    stored = likewire.Profile.from_dict(recipe("en"), german).marked(wrong=[code]).to_dict()
    english = likewire.Profile.from_dict(stored, model_of("en"))
    assert not english.settled and matched_subjects(english, "en") == ["volcano"]
    assert not likewire.Profile.from_dict(english.to_dict(), german).matches([code]).any()


def test_a_trained_model_of_another_language_is_refused():
    with pytest.raises(likewire.InputError, match="language 'en'"):
        likewire.Profile.from_dict(recipe("en"), toy.model().revised(language="de"))


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.none() | st.integers() | st.text() | st.dictionaries(st.sampled_from(["lava", "x"]), st.none() | st.text()))
def test_any_glossary_binds_or_is_refused(english):
    try:
        profile = likewire.Profile.from_dict(recipe("de") | {"english": english}, model_of("es"))
    except likewire.InputError as error:
        assert error.code in ("malformed_profile", "wrong_language", "no_known_words")
    else:
        assert profile.to_dict()["english"] == english


@pytest.mark.parametrize("language", ["zh", "th", "tlh"])
def test_a_language_with_no_starter_points_to_training(language):
    with pytest.raises(likewire.InputError, match="likewire train"):
        likewire.Model.starter(language)


def test_building_needs_the_extra_and_using_a_built_model_does_not(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "likewire.methods.general.languages.build", None)
    with pytest.raises(likewire.InputError, match=r"likewire\[languages\]"):
        likewire.Model.starter("de")
    (tmp_path / "starters").mkdir()
    model_of("de").save(tmp_path / "starters" / f"de-{model_of('en').id[:8]}.model")
    assert likewire.Model.starter("de-AT").id == model_of("de").id
    assert likewire.Model.starter("de", budget=11).budget == 11


@pytest.mark.server
def test_a_model_built_from_the_real_encoder_finds_german_from_english(tmp_path, monkeypatch):
    build = pytest.importorskip("likewire.methods.general.languages.build", reason="needs the extra `languages`")
    assert set(LANGUAGES) == set(build.words.wordfreq.available_languages()) - {"ja", "zh"}
    monkeypatch.setenv("LIKEWIRE_ENCODER", str(tmp_path))
    with pytest.raises(likewire.InputError, match=r"lacks config\.json"):
        likewire.Model.starter("de")

    monkeypatch.setenv("LIKEWIRE_ENCODER", str(build.encoder_folder(None)))
    monkeypatch.setattr(build.words, "CANDIDATES", 6000)
    monkeypatch.setattr(build.mapping, "ANCHORS", 5000)
    german = likewire.Model.starter("de")
    assert german.vocabulary.knows("straße") and not german.vocabulary.words_of("und")
    assert german.encode("Konzerte und Konzerten", deny=["Konzert"]) == german.encode("")
    examples = ["The orchestra gave a concert of piano music.", "The singer's new album has ten songs."]
    profile = likewire.Profile.from_dict(model_of("en").profile(examples).to_dict(), german)
    texts = ["Die Band spielte auf dem Konzert Lieder und Musik.", "Die Regierung erhöht die Steuern für Banken."]
    assert profile.matches(german.encode_many(texts)).tolist() == [True, False]
