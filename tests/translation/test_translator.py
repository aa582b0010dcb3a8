import subprocess
import sys
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewire.errors import InputError
from likewire.model import Model
from likewire.text.tokens import tokens
from likewire.translation.translator import (
    Translator,
    open_dictionary,
    source_language,
    translate_query,
    usage_of_model,
)
from likewire.translation.usage import Usage
from support import needs
from support.encyclopedia import write_dictionary

ENGLISH = [
    "The children sat on a bench in the garden of the house.",
    "The bank gave credit to Tesla in London in 1891.",
    "A dog and a cat died of thirst, with no water by the mirror. An owl saw it.",
    "The festival took place in October. Santiago is the capital. Chloroplasts hold a teacher's interest.",
]


@cache
def translator(language):
    name = f"freedict-{source_language(language).code}-eng"
    index = needs.installed(f"/usr/share/dictd/{name}.index", f"dict-{name}")
    return Translator(language, open_dictionary(language, index), Usage(ENGLISH))


@pytest.mark.parametrize(
    ("language", "query", "words"),
    [
        ("de", "den Kindern in den Häusern", "children house"),
        ("de", "Wer starb?", "died"),
        ("de", "Oktoberfestival", "october festival"),
        ("de", "Katzenwasser", "cat water"),
        ("de", "Teslas Kredit von 1891", "tesla credit 1891"),
        ("de", "Xqzwort Santiage", "santiago"),
        ("de", "Wo fand das Festival statt?", "place"),
        ("de", "Zbigniew", "zbigniew"),
        ("hu", "a kutyákkal a kertjében", "dog garden"),
        ("hu", "Londonban vizet", "london water"),
        ("hu", "tükrök", "mirror"),
        ("hu", "baglyok", "owl"),
        ("hu", "macskaház", "cat house"),
    ],
)
def test_inflected_words_compounds_and_names_are_found(language, query, words):
    assert set(words.split()) <= set(translator(language).translate(query).split())


@given(st.sampled_from(["de", "hu"]), st.text(max_size=30) | st.text("aeklnstáäß -,", max_size=30))
def test_any_query_gives_one_line_of_plain_words(language, query):
    line = translator(language).translate(query)
    assert line == " ".join(line.split())
    assert all(tokens(word) for word in line.split())


def test_the_starters_alphabetical_order_makes_no_word_seem_commoner():
    vocabulary = Model.starter().vocabulary
    usage = usage_of_model(Model.starter())
    counts = [usage.words[word] for word in vocabulary.readable[: vocabulary.listed]]
    assert counts == sorted(counts, reverse=True) and counts[0] == counts[1023] > counts[1024] == counts[2047]
    assert len(usage.words) == vocabulary.listed


@pytest.mark.parametrize("version", [1, 2])
def test_with_no_corpus_the_models_words_choose(version):
    translator("de")
    model = Model.starter(version=version)
    assert {"volcano", "island"} <= set(translate_query("Vulkan auf einer Insel", "de", model).split())
    with pytest.raises(InputError, match="knows no translation"):
        translate_query("und xqzzqx", "de", model)


def test_the_command_answers_each_line_with_one_line_and_context_picks_the_sense(tmp_path):
    index = write_dictionary(tmp_path, [("schloss", "1. castle\n2. lock"), ("garten", "garden"), ("tür", "door")])
    (tmp_path / "english.txt").write_text("A castle garden. The door lock.")
    command = [sys.executable, "-m", "likewire_services", "translate", "--from", "de", "--dictionary", index]
    done = subprocess.run(
        [*command, "--corpus", tmp_path / "english.txt"],
        input="\ufeffSchloss im Garten\r\n\nund\nSchloss der Tür".encode(),
        capture_output=True,
        check=True,
    )
    assert done.stdout.decode().splitlines() == ["castle garden", "", "", "lock door"]
