"""The commands that need no server, under the starter model."""

import base64
import json
from pathlib import Path

import pytest

from likewire import Model
from support import toy
from support.commands import run, write_toy_corpus
from support.devices import json_lines, write

ERUPTION = "The volcano erupted near Zorblatt. Zorblatt lies under ash. Write to quixby@example.org, case 90817263."


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_encode_spells_a_hashed_word_and_says_that_it_is_one():
    Path("a.txt").write_text(ERUPTION)
    row = json.loads(run("encode a.txt --json").out)
    assert base64.b64decode(row["code"]) == (code := Model.starter().encode(ERUPTION))
    assert list(row["hashed"]) == ["zorblatt"] and {"zorblatt", "volcano"} <= set(row["keywords"])
    assert [row["hashed"].get(word, word) for word in row["keywords"]] == Model.starter().explain(code).keywords
    assert f"zorblatt ({row['hashed']['zorblatt']}): sent as a hash" in run("encode a.txt").out
    denied = run("encode a.txt --deny Zorblatts --deny volcanoes").out
    assert "ash" in denied and not any(word in denied for word in ("zorblatt", "volcano", "hashed", "quixby", "9081"))


def test_rank_scores_as_the_library_does_with_the_candidates_as_the_stream(tmp_path):
    mine = write(tmp_path / "mine", "sport/sailing", 4)
    for topic in toy.TOPICS:
        write(tmp_path / "all", topic, 6, first=2000)
    rows = json_lines(run("rank --like mine all --json").out)
    model = Model.starter()
    codes = model.encode_many(Path(row["path"]).read_text() for row in rows)
    profile = model.profile([path.read_text() for path in mine], stream=model.stream(codes))
    assert [row["score"] for row in rows] == pytest.approx(profile.scores(codes), abs=1e-4)
    assert [row["match"] for row in rows] == profile.matches(codes).tolist()
    assert all("sailing" in row["path"] for row in rows[:6]) and any(row["topics"] for row in rows)


def test_rank_refuses_examples_in_another_language_and_says_when_it_leaves_one_out():
    Path("de.txt").write_text("Nachts beobachtet der Leuchtturmwärter, wie schwere Frachter in Hamburg einlaufen.")
    Path("en.txt").write_text(toy.text("sport/sailing"))
    assert "in the language 'de'" in run("rank --like de.txt en.txt", fails=True).err
    assert "language" not in run("rank --like en.txt de.txt").err
    Path("other.txt").write_text(toy.text("sport/sailing", 1))
    assert "'de' are left out" in run("rank --like en.txt --like de.txt other.txt").err


def test_evaluate_measures_the_starter_and_reports_the_topics_of_its_stream():
    write_toy_corpus("test.jsonl", each=16)
    found = json.loads(run("evaluate starter test.jsonl --subscribers 1 --json").out)
    assert set(found["tasks"]) == {"unseen", "mixed"} and found["first_topic"] is None
    assert found["tasks"]["unseen"]["average_precision"] > 0.8
    assert "sport/sailing" in run("evaluate starter test.jsonl --subscribers 1 --by-topic --report a.html").out
    model = Model.starter()
    largest = max(model.stream(model.encode_many(toy.corpus(16)[0])).topics[1:], key=lambda topic: topic.share)
    assert largest.name in Path("a.html").read_text()


def test_the_starter_can_be_a_parent_and_be_compared_but_not_trained():
    write_toy_corpus("corpus.csv", each=8)
    assert "is not trained" in run("train corpus.csv -o new.model --method general", fails=True).err
    run("train corpus.csv -o new.model --parent starter")
    child = Model.load("new.model")
    assert (child.method, child.parent, child.successors) == ("weighted", Model.starter().id, {})
    there = json.loads(run("model diff starter new.model --json").out)
    back = json.loads(run("model diff new.model starter --json").out)
    assert there["added"] == back["dropped"] == sorted(toy.TOPICS)
    assert there["words_dropped"] == back["words_added"] < Model.starter().vocabulary.listed
    assert "--budget has no effect" in run("model push new.model --budget 11", fails=True).err
