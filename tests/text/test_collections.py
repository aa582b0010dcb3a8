"""Files that hold many documents."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likewire import InputError, limits
from likewire.text.corpus import read_corpus
from likewire.text.files import read_all
from support.documents import ods, xlsx
from support.exports import ABSTRACTS, EXPORTS, LINKS, TITLES, UNLINKED_EXPORTS

ALL_EXPORTS = EXPORTS | UNLINKED_EXPORTS
RECORDS = [(title, f"{title}\n\n{abstract}") for title, abstract in zip(TITLES, ABSTRACTS, strict=True)]


def records(documents):
    return [(document.title, document.text) for document in documents]


@pytest.mark.parametrize("name", ALL_EXPORTS)
def test_an_export_gives_each_title_and_abstract_however_it_was_saved(name, read):
    text = ALL_EXPORTS[name]
    assert records(read(name, text)) == RECORDS
    assert records(read(name.upper(), text.replace("\n", "\r\n").encode("utf-16"))) == RECORDS
    assert records(read(name, text.replace("\n", "\r").encode("utf-8-sig"))) == RECORDS
    if not name.endswith((".csv", ".json")):
        assert records(read("export.txt", text.encode("utf-16"))) == RECORDS


@pytest.mark.parametrize("name", EXPORTS)
def test_a_record_has_its_link_or_its_doi_and_never_a_secret(name, read):
    assert [document.url for document in read(name, EXPORTS[name])] == LINKS


def test_a_record_with_no_abstract_is_its_title(read):
    [pubmed] = read("a.csv", "PMID,Title,Authors,DOI\n11,Lunar orbit,Smith A,\n")
    assert (pubmed.text, pubmed.url) == ("Lunar orbit", "https://pubmed.ncbi.nlm.nih.gov/11/")
    assert read("a.csv", "Title,Abstract\nLunar orbit,[No abstract available]\n")[0].text == "Lunar orbit"


def test_bibtex_keeps_entries_that_repeat_a_key_and_names_a_broken_one(read, tmp_path):
    text = '@misc{a, title={One}}\n@misc{a, title="Two"}\n@misc{b, title={Costs $5 or $6 each}, note={}, note={}}\n'
    assert [document.text for document in read("a.bib", text)] == ["One", "Two", "Costs $5 or $6 each"]
    with pytest.raises(InputError, match="line 4: this entry is not valid BibTeX"):
        read("a.bib", text + "@misc{c, title={Open\n@misc{d, title={Four}}\n")
    sound = read_all([tmp_path], lambda path, error: None)
    assert [document.text for document in sound] == ["One", "Two", "Costs $5 or $6 each", "Four"]


@pytest.mark.parametrize(
    "text",
    [
        "An export looks like this:\nand no other way\n\nTY  - JOUR\nTI  - Tides\nER  - \n",
        "Minutes\n\nitem\tsummary\n1\tWe met.\n\nThen we all went home.\n",
        "@anna (harbour, north) says hello\n",
        "Summary, in short\nWe met, and left\n",
        "Summary\n\tWe met.\n\tWe left.\n",
    ],
)
def test_a_note_that_resembles_a_collection_is_read_whole(text, read):
    assert [document.text for document in read("a.txt", text)] == [text]


TABLE = "title,body\nTides,They rise\nMoons,They wane\n"
SHEET = {
    "A1": "Survey",
    "B3": "Title",
    "D3": "Body",
    "B4": "Tides",
    "D4": "They rise",
    "B6": "Moons",
    "D6": "They wane",
}
TABLES = {
    "stated.csv": "sep=^\n" + TABLE.replace(",", "^"),
    "stated.txt": "sep=;\n" + TABLE.replace(",", ";"),
    "unicode.txt": TABLE.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "commas.txt": TABLE,
    "fenced.csv": f"```csv\n{TABLE}```\n",
    "coloured.csv": "\x1b[1m" + TABLE.replace("\n", "\x1b[0m\n"),
    "book.xlsx": xlsx({"A1": "no table"}, SHEET, {"A1": "text", "A2": "hidden"}, hidden={2}),
    "corner.xlsx": xlsx(SHEET | {"XFD1048576": "stray"}),
    "book.ods": ods(*(line.split(",") for line in TABLE.splitlines())),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_gives_the_same_rows_in_any_form(name, read, tmp_path):
    expected = [("Tides", "Tides\n\nThey rise"), ("Moons", "Moons\n\nThey wane")]
    assert records(read(name, TABLES[name])) == records(read_corpus(tmp_path / name)) == expected


def test_a_heading_in_a_sheet_is_no_header(words):
    assert words("a.xlsx", xlsx({"A1": "Summary", "A2": "Dover", "B2": "high tide"})) == "Summary Dover high tide"


def test_a_shared_string_counts_each_time_that_it_is_used(read, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.FILE_BYTES._replace(most=20_000))
    with pytest.raises(InputError, match="over the limit"):
        read("a.xlsx", xlsx({f"A{row}": "tide " * 200 for row in range(1, 30)}))


def test_a_row_with_no_id_keeps_its_key_as_others_come(read):
    before = read("a.csv", TABLE)
    after = read("a.csv", TABLE.replace("Tides", "Tides,They ebb\nTides"))
    assert [document.id for document in after[1:]] == [document.id for document in before]
    assert [document.row for document in after] == [1, 2, 3]


@pytest.mark.parametrize(
    ("column", "cells", "labels"),
    [
        ("tags", ["moon; sea", "sea", "wind, sea", "rain|hail"], ["sea", "sea", "sea", "hail"]),
        ("tags", ["['moon', 'sea']", "['sea']", "[]", "#a #b"], ["sea", "sea", None, "#a"]),
        ("label", ["moon; sea", "sea", "sea, sea", "moon, sea"], ["sea", "sea", "sea, sea", "moon, sea"]),
        ("label", ["Food, drink", "Food", "Arts; crafts"], ["Food, drink", "Food", "Arts; crafts"]),
    ],
)
def test_of_several_tags_the_commonest_is_the_label(column, cells, labels, tmp_path):
    (tmp_path / "a.csv").write_text(f"text,{column}\n" + "".join(f'words,"{cell}"\n' for cell in cells))
    assert [document.label for document in read_corpus(tmp_path / "a.csv")] == labels


@settings(max_examples=150)
@given(
    st.sampled_from(sorted(ALL_EXPORTS)),
    st.floats(0, 1),
    st.integers(0, 30),
    st.text('{}<>@%\\$"\n\t,- TY', max_size=6),
)
def test_a_corrupted_export_is_read_or_refused_and_never_crashes(read, name, share, length, new):
    text = ALL_EXPORTS[name]
    place = int(share * len(text))
    try:
        assert all(document.text.encode() for document in read(name, text[:place] + new + text[place + length :]))
    except InputError as error:
        assert error.code != "invalid_input"


def test_colour_codes_and_padding_are_no_part_of_a_row(read):
    [row] = read("a.jsonl", rb'{"title": "\u001b[32mTides\u001b[0m\u0000", "body": "\u001b[1mhigh\u0000water\u0000"}')
    assert (row.title, row.text) == ("Tides", "Tides\n\nhigh water")


def test_a_sheet_with_only_its_header_is_said_to_have_no_documents(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(xlsx({"A1": "title", "B1": "body"}))
    with pytest.raises(InputError, match="no document"):
        read_corpus(tmp_path / "a.xlsx")
