import json

import pytest

from likewire.text.corpus import read_corpus, write_corpus
from likewire.text.document import Document
from support import commands, toy


@pytest.fixture(autouse=True)
def beside_a_corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands.write_toy_corpus("corpus.jsonl", each=12)


def run(line):
    return [json.loads(row) for row in commands.run(line).out.splitlines()]


def refusal(line):
    return commands.run(line, fails=True).err


@pytest.mark.parametrize("method", ["pairs", "words"])
def test_extract_prints_each_documents_id_and_at_most_so_many_of_its_words(method):
    for row, document in zip(
        run(f"extract corpus.jsonl --method {method} --words 3"), read_corpus("corpus.jsonl"), strict=True
    ):
        assert row["id"] == document.id
        assert 1 <= len(row["words"]) <= 3
        assert set(row["words"]) <= set(document.text.split())


def test_extract_prints_sentences():
    assert run("extract corpus.jsonl --method sentences")[0] == {"id": "0", "sentences": [toy.text(toy.TOPICS[0])]}


def test_a_retrained_network_is_used_for_its_own_method_alone():
    assert run("extract corpus.jsonl --method words --train own.json") == []
    assert run("extract corpus.jsonl --method words --network own.json") != run("extract corpus.jsonl --method words")
    assert "scores words, not sentences" in refusal("extract corpus.jsonl --method sentences --network own.json")


def test_training_replaces_no_file_that_is_not_a_network():
    commands.write_toy_corpus("labelled.csv", each=2)
    assert "already something else" in refusal("extract corpus.jsonl --method words --train labelled.csv")
    assert len(read_corpus("labelled.csv")) == 12


def test_link_shows_the_phrase_behind_each_link():
    texts = {"a": "zebra quartz violin", "b": "nothing alike", "c": "zebra quartz violin heard"}
    write_corpus([Document(name, "", text) for name, text in texts.items()], "few.csv")
    first, second = run("link few.csv --json")
    assert (first["id"], first["linked"], first["shared"][0]) == ("a", "c", texts["a"])
    assert (second["id"], second["group"]) == ("c", first["group"])


def test_discover_writes_a_corpus_that_reads_back_with_the_topics_it_printed():
    topics = run("discover corpus.jsonl -o found.csv --json")
    found = read_corpus("found.csv")
    assert [document.text for document in found] == toy.corpus(each=12)[0]
    assert {row["topic"] for row in topics} == {document.label for document in found}
    assert [row["documents"] for row in topics] == [12] * 6


def test_discover_replaces_neither_its_input_nor_corrections_unasked():
    assert "is an input" in refusal("discover corpus.jsonl -o corpus.jsonl")
    assert len(run("discover corpus.jsonl --json")) == 6
    assert "discovered.jsonl exists" in refusal("discover corpus.jsonl")
