import gzip
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewire.errors import InputError
from likewire.translation import freedict
from likewire.translation.dictd import Database
from likewire.translation.freedict import parse_entry
from likewire.translation.translator import open_dictionary
from support.encyclopedia import dictzip, write_dictionary

words = st.text("abäő ", min_size=1, max_size=4)
phrases = st.from_regex(r"[a-z]{1,8}( [a-z]{1,8})?", fullmatch=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("dictionary")


@given(
    st.lists(st.tuples(words, st.text(max_size=60)), min_size=1, max_size=8),
    words,
    st.sampled_from([dictzip, gzip.compress, bytes]),
)
def test_a_headword_gives_its_own_entries_and_no_others(folder, entries, other, pack):
    database = Database(write_dictionary(folder, entries, pack))
    for word in [other, *dict(entries)]:
        assert sorted(database.entries(word)) == sorted(f"{key} /x/\n{text}\n" for key, text in entries if key == word)


@given(st.sampled_from(["toy.index", "toy.dict.dz"]), st.integers(0, 60), st.integers(0, 60), st.binary(max_size=4))
def test_a_damaged_dictionary_raises_only_input_errors(folder, name, place, lost, junk):
    index = write_dictionary(folder, [("haus", "house, home"), ("hund", "dog")])
    data = (folder / name).read_bytes()
    (folder / name).write_bytes(data[:place] + junk + data[place + lost :])
    with suppress(InputError):
        assert len(Database(index).entries("hund")) <= 1


@given(st.lists(phrases, min_size=1, max_size=5), st.sampled_from([", ", " <n>, ", " [Br.] , ", " (rare); ", "\n2. "]))
def test_phrases_are_read_back_whatever_stands_between_them(listed, between):
    entry = f'Wort /x/ <n>\n [med.] {between.join(listed)}\n      "Satz"  - sentence\n   Synonym: {{a}}\n see: {{b}}\n'
    assert [phrase for phrase, _ in parse_entry(entry)] == listed


@given(st.text('ab <>[](){}/,"\n1.', max_size=60))
def test_any_entry_gives_phrases_with_positive_weights(entry):
    assert all(phrase.strip() and weight > 0 for phrase, weight in parse_entry(entry))


def test_placeholders_pronunciations_and_glued_abbreviations_come_off():
    entry = "x\nhand in sth. <v>, United StatesUS,  /ˈʊs/\n"
    assert [phrase for phrase, _ in parse_entry(entry)] == ["hand in", "United States", "US"]


def test_a_missing_dictionary_is_named_with_its_package(monkeypatch, tmp_path):
    monkeypatch.setattr(freedict, "FOLDERS", [tmp_path])
    with pytest.raises(InputError, match="apt install dict-freedict-hun-eng"):
        open_dictionary("hu")
    with pytest.raises(InputError, match="not a dictd dictionary"):
        open_dictionary("de", tmp_path / "nothing.index")
    with pytest.raises(InputError, match="choose de"):
        open_dictionary("fr")
