import csv
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewire import InputError
from likewire.text.corpus import clean_label, read_corpus, write_corpus
from likewire.text.document import Document

ROWS = [("sci/space", "A comet, seen from Zürich; très beau"), ("home", "Knead the dough")]
CLEAN = 'label,text\nsci/space,"A comet, seen from Zürich; très beau"\nhome,Knead the dough\n'
LINES = [f'{{"label": "{label}", "text": "{text}"}}' for label, text in ROWS]
SAVED = {
    "excel.csv": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "windows.CSV": CLEAN.encode("cp1252"),
    "mac.csv": CLEAN.replace("\n", "\r"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "titled.csv": "Exported texts, March\n,\n\n" + CLEAN + ",\n\n",
    "joined.csv": CLEAN.replace("home,", "label,text\nhome,"),
    "german.csv": 'sep=;\nText ; Class;\n"A comet, seen from Zürich; très beau"; sci / space ;\nKnead the dough;home;',
    "pandas.csv": ',Topic,Body,year\n0,sci/space,"A comet, seen from Zürich; très beau",1\n1,home,Knead the dough,2',
    "unicode.txt": "".join(f"{label}\t{text}\r\n" for label, text in [("label", "text"), *ROWS]).encode("utf-16"),
    "plain.jsonl": "\n\n".join(LINES),
    "powershell.ndjson": "\r\n".join(LINES).replace('"text"', '"Text"').encode("utf-16"),
    "commented.jsonl": "// exported\n" + "\n".join(LINES),
    "array.json": "[\n" + ",\n".join(LINES) + "\n]",
    "wrapped.json": '{"data": [' + ",".join(LINES) + "]}",
}


@pytest.fixture
def read(tmp_path):
    def rows(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return [(document.label, document.text) for document in read_corpus([tmp_path / name])]

    return rows


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(name, read):
    assert read(name, SAVED[name]) == ROWS


def test_tsv_without_quoting_may_begin_a_text_with_a_quote(read):
    assert read("a.tsv", 'label\ttext\na\t"Go," he said\nb\t"unclosed\n') == [
        ("a", '"Go," he said'),
        ("b", '"unclosed'),
    ]


def test_two_columns_need_no_header_when_the_labels_repeat(read):
    rows = [(f"topic {number % 2}", f"the text of document number {number}") for number in range(6)]
    lines = "".join(f"{label}\t{text}\n" for label, text in rows)
    assert read("a.tsv", lines) == read("a.tsv", "Thema\tInhalt\n" + lines) == rows


def test_missing_labels_are_none_and_numbers_are_labels(read):
    assert [label for label, _ in read("a.csv", "text,label\na,\nb,N/A\nc\nd,0\n")] == [None, None, None, "0"]
    lines = "\n".join(f'{{"text": "a", "label": {value}}}' for value in ("null", "NaN", "0", "1.0", '["x"]'))
    assert [label for label, _ in read("a.jsonl", lines)] == [None, None, "0", "1", "x"]


def test_labels_that_differ_only_in_case_are_one_topic(read):
    rows = read("a.csv", "label,text\nsport/Sailing,a\nSport/sailing,b\nSport/sailing,c\nSPORT/golf,d\n")
    assert [label for label, _ in rows] == ["Sport/sailing"] * 3 + ["Sport/golf"]


def test_a_title_joins_a_body_but_not_a_whole_text(read):
    assert read("a.csv", "title,abstract\nTides,They rise\n") == [(None, "Tides\n\nThey rise")]
    assert read("a.csv", "title,text\nTides,They rise\n") == [(None, "They rise")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "kind,words\na,b\n", "no column is named 'text'.*'kind', 'words'"),
        ("a.csv", "label,text\na,one\nb,two, three\n", "line 3: it has 3 cells"),
        ("a.csv", 'label,text\na,"one\nb,two\n', "line 2: a quoted cell"),
        ("a.csv", "text,label,text\na,b,c\n", "2 columns are named 'text'"),
        ("a.csv", "label,text\n", "no document"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b\n', "line 2: this is not valid JSON"),
        ("a.jsonl", '{"text": "a", "label": ["x", "y"]}', "line 1: a document has one label"),
        ("a.jsonl", '{"words": "a"}', "no column is named 'text'"),
        ("a.jsonl.gz", gzip.compress(LINES[0].encode())[:-9], "cut short"),
    ],
    ids=range(9),
)
def test_a_table_that_is_wrong_or_ambiguous_is_refused_with_the_cause(name, content, cause, read):
    with pytest.raises(InputError, match=cause):
        read(name, content)


def test_folders_are_topics_and_loose_files_have_no_label(tmp_path):
    for name in ("sci/space/a.txt", "sci/a.txt", "loose.txt", "sci/broken.pdf"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("high tide")
    skipped = []
    documents = read_corpus([tmp_path], lambda path, error: skipped.append(path.name))
    assert {each.id: each.label for each in documents} == {
        "loose.txt": None,
        "sci/a.txt": "sci",
        "sci/space/a.txt": "sci/space",
    }
    assert skipped == ["broken.pdf"]


def test_a_missing_part_of_a_corpus_is_never_skipped(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN, "utf-8")
    with pytest.raises(InputError, match="absent: no such file"):
        read_corpus([tmp_path / "a.csv", tmp_path / "absent"], print)


def test_repeated_ids_are_made_distinct(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\nx,a\nx~2,b\nx,c\n")
    assert [document.id for document in read_corpus(tmp_path / "a.csv")] == ["x", "x~2", "x~3"]


CELLS = st.text(st.sampled_from("=+-@'\",;\t\r\n #NAaé中\u2028"), min_size=1, max_size=8).filter(str.strip)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl.gz"])
@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=3), st.none() | CELLS.map(clean_label))
def test_what_is_written_reads_back_the_same_and_holds_no_formula(name, tmp_path, rows, label):
    documents = [Document(f"{id_.strip()}{n}", title.strip(), text, label) for n, (id_, title, text) in enumerate(rows)]
    write_corpus(documents, tmp_path / name)
    assert read_corpus([tmp_path / name]) == documents
    if name == "a.csv":
        with (tmp_path / name).open(encoding="utf-8-sig", newline="") as table:
            assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in csv.reader(table) for cell in row)


PIECES = ["text", "label", '"text"', *',;\t\n\r"{}[]:1 \x00', "null", "\\ud800", "#"]


@given(st.sampled_from(["label,text\n", '{"text":', ""]), st.lists(st.sampled_from(PIECES), max_size=20))
def test_any_table_is_read_or_refused_and_never_crashes(read, start, pieces):
    try:
        assert any(text.encode() for _, text in read("a.csv", start + "".join(pieces)))
    except InputError as error:
        assert error.code != "invalid_input"
