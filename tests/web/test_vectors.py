"""Both implementations against the committed vectors, and the specification against the code."""

import json
import re
from itertools import groupby

import pytest

from likewire.methods.general import layout
from likewire.methods.weighted.confidence import ODDS
from likewire.methods.weighted.weighing import FREQUENCY
from likewire.text import tokens
from tools import vectors

SPECIFICATION = (vectors.FOLDER.parent / "reference/formats.md").read_text("utf-8")


def rows(name):
    with (vectors.FOLDER / f"{name}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def test_python_gives_the_committed_vectors():
    assert all((vectors.FOLDER / f"{name}.model").exists() for name in vectors.MODELS)
    for path, content in vectors.files().items():
        assert content.split("\n") == path.read_text("utf-8").split("\n"), path.name


def test_javascript_gives_the_committed_tokens(js):
    assert js("tokens", [row["text"] for row in rows("tokens")]) == [row["tokens"] for row in rows("tokens")]


def test_javascript_gives_and_explains_the_committed_codes(js):
    for name, of_model in groupby(rows("codes"), lambda row: row["model"]):
        model_id = js("load", str(vectors.FOLDER / name))
        for row in of_model:
            assert (model_id, js("encode", [row["text"]], row["deny"])) == (row["id"], [row["code"]])
            assert js("explain", row["code"]) == {"topics": row["topics"], "keywords": row["keywords"]}


def test_javascript_packs_the_committed_batches(js):
    for row in rows("batches"):
        assert js("pack", row["items"], row["model"]) == row["batch"]


@pytest.mark.parametrize("name", ["UNSETTLED", "IGNORED", "SPACED", "SYLLABIC", "UNSPACED"])
def test_the_specification_lists_the_tokenisers_characters(name):
    def points(ranges):
        return {point for first, last in ranges for point in range(first, last + 1)}

    listed = re.findall(r"(\w+)(?:-(\w+))?", re.search(rf"^\| {name} \| `(.*)`", SPECIFICATION, re.MULTILINE)[1])
    coded = re.findall(r"(.)(?:-(.))?", getattr(tokens, name))
    specified = points((int(first, 16), int(last or first, 16)) for first, last in listed)
    assert specified == points((ord(first), ord(last or first)) for first, last in coded)


@pytest.mark.parametrize(("name", "table"), [("FREQUENCY", FREQUENCY), ("ODDS", ODDS)])
def test_the_specification_gives_each_tables_sum(name, table):
    assert re.search(rf"^\| `{name}\[.* \| {table.sum():,} \|$", SPECIFICATION, re.MULTILINE)


@pytest.mark.parametrize(("name", "table"), [("WIDTH", layout.WIDTHS), ("FIRST", layout.FIRSTS[:-1])])
def test_the_specification_gives_the_ranges_of_word_numbers(name, table):
    assert f"| `{name}` | {' | '.join(map(str, table))} |" in SPECIFICATION


def test_the_specifications_worked_examples_are_vectors():
    names = ("general.model", "weighted-short.model", "pks.model")
    firsts = [next(row for row in rows("codes") if row["model"] == name) for name in names]
    for row in firsts:
        assert row["text"] in SPECIFICATION
        assert bytes.fromhex(row["code"]).hex(" ") in SPECIFICATION
    shown = re.findall(r"^((?:[0-9a-f]{2} )*[0-9a-f]{2})(?:  |$)", SPECIFICATION.split("## Packed batch")[1], re.M)
    assert bytes.fromhex(" ".join(shown)).hex() == rows("batches")[0]["batch"]
