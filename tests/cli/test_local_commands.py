"""The commands that need no server."""

import base64
import io
import json
import re
import subprocess
import sys
from contextlib import redirect_stdout
from unittest.mock import Mock

import pytest

import likewire
from likewire.text.corpus import read_corpus
from likewire_services.app.cli.main import main
from support import toy
from support.commands import run, write_toy_corpus


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toy.model().save("toy.model")


def write_files(folder, texts):
    folder.mkdir(parents=True)
    for number, text in enumerate(texts):
        (folder / f"{number}.txt").write_text(text)


def test_train_takes_a_folder_of_topics_and_names_what_it_skips(tmp_path):
    for topic in toy.TOPICS[:3]:
        write_files(tmp_path / "corpus" / topic, toy.texts(topic, 12))
    (tmp_path / "corpus" / toy.TOPICS[0] / "bad.pdf").write_text("not one")
    out, err = run("train corpus -o new.model --budget 11 --parent toy.model --json")
    model = likewire.Model.load("new.model")
    assert (model.topics, model.budget, model.parent) == (tuple(sorted(toy.TOPICS[:3])), 11, toy.model().id)
    assert json.loads(out)["id"] == model.id
    assert "bad.pdf: it is damaged" in err and "36 documents in 3 topics" in err


@pytest.mark.parametrize(
    ("relabel", "told"),
    [
        (lambda place, label: None, "Discovered"),
        (lambda place, label: label if place % 2 else None, "120 are unlabelled: learning from those too"),
        (lambda place, label: f"twin{place % 2}" if label == "home/baking" else label, "can't be told apart"),
    ],
    ids=["no labels", "some labels", "twins"],
)
def test_train_tells_the_operator_what_it_did_and_found(relabel, told):
    write_toy_corpus("corpus.csv", relabel=relabel)
    said = "".join(run("train corpus.csv -o new.model"))
    assert told in said and "held-out ones" in said


def test_train_ends_with_a_held_out_measure_that_is_poor_for_random_labels():
    write_toy_corpus("true.csv")
    write_toy_corpus("random.csv", relabel=lambda place, label: f"topic{place % 3}")
    held_out = json.loads(run("train true.csv -o new.model --json").out)["held_out"]
    assert held_out["model"]["precision"] > 0.9 and held_out["learned"] + held_out["documents"] == 240
    last = run("train random.csv -o new.model").out.splitlines()[-1]
    assert "held-out" in last and int(re.search(r"(\d+)% of a subscriber's alerts", last)[1]) < 60


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train one.csv -o new.model", "only one topic"),
        ("train one.csv -o absent/new.model", "no folder absent"),
        ("train one.csv -o one.csv", "would overwrite one.csv"),
        ("maintain one.csv -o one.csv", "would overwrite one.csv"),
        ("evaluate toy.model one.csv --report toy.model", "would overwrite toy.model"),
        ("train one.csv -o new.model --from-counts --levels 2", "one level"),
        ("evaluate toy.model one.csv", "two labels"),
        ("evaluate one.csv one.csv", "not a likewire model"),
        ("encode one.csv absent.txt", "no file or folder absent.txt"),
        ("encode toy.model", "no readable document"),
        ("backup absent/likewire.backup", "no folder absent"),
        ("publish one.csv --link example.org/papers", "begin with http"),
        ("token create ann --role admin", "'admin' is no role"),
        ("rank --like one.csv one.csv --model toy.model", "nothing to rank"),
        ("topics rename one.csv only other -o one.csv", "write the result elsewhere"),
        ("topics rename one.csv only other -o other.xlsx", "written as .jsonl"),
    ],
)
def test_a_command_that_cannot_work_says_why_and_changes_nothing(line, cause, tmp_path):
    write_toy_corpus("one.csv", each=2, relabel=lambda place, label: "only")
    before = {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}
    assert cause in run(line, fails=True).err
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == before


def test_evaluate_gives_the_figures_and_warns_of_training_documents():
    write_toy_corpus("test.jsonl", each=16, first=500)
    write_toy_corpus("train.jsonl", each=16)
    out, err = run("evaluate toy.model test.jsonl --subscribers 1 --foreign test.jsonl --json")
    found = json.loads(out)
    assert found["tasks"]["topic"]["average_precision"] > 0.9 and found["tasks"]["topic"]["foreign"] > 1000
    assert found["first_topic"]["f_measure"] > 0.9 and set(found["topics"]) == set(toy.TOPICS)
    assert "flatter" not in err
    out, err = run("evaluate toy.model train.jsonl --subscribers 1 --by-topic")
    assert "trained on about 100%" in err and "sport/sailing" in out


def test_encode_gives_the_library_s_code_and_loads_no_server_or_training_library(tmp_path):
    (tmp_path / "a.txt").write_text(text := toy.text("sport/sailing", 900))
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    script += "; from likewire_services.app.cli.main import main; main()"
    arguments = ["encode", "a.txt", "--model", "toy.model", "--deny", "keel", "--json"]
    out = subprocess.check_output([sys.executable, "-c", script, *arguments], text=True).splitlines()
    assert base64.b64decode(json.loads(out[0])["code"]) == toy.model().encode(text, ["keel"])
    assert not {"scipy", "sklearn", "numba", "pydantic", "httpx", "rich"}.intersection(out[-1].split())
    assert not {"tenacity", "platformdirs", "cachetools"}.intersection(out[-1].split())


def test_rank_puts_like_files_first_and_leaves_out_the_examples(tmp_path):
    write_files(tmp_path / "all/mine", toy.texts("sport/sailing", 4))
    write_files(tmp_path / "all/bread", toy.texts("home/baking", 3))
    write_files(tmp_path / "all/sails", toy.texts("sport/sailing", 2, first=2000))
    rows = [json.loads(line) for line in run("rank --like all/mine all --model toy.model --json").out.splitlines()]
    assert [row["path"].split("/")[1] for row in rows] == ["sails"] * 2 + ["bread"] * 3
    assert rows[0]["match"] and not any(row["match"] for row in rows[2:])
    assert len(run("rank --like all/mine all --model toy.model --top 2").out.splitlines()) == 3


def test_topics_commands_write_a_corpus_that_the_next_can_read():
    write_toy_corpus("a.csv", each=15)
    run("topics merge a.csv sport/sailing sport/cycling --into sport -o b.jsonl")
    run("topics rename b.jsonl sport play -o c.tsv.gz")
    assert run("topics split c.tsv.gz play -o d.csv").out.count("play/") == 2
    assert (
        len({(old.label, new.label) for old, new in zip(read_corpus("a.csv"), read_corpus("d.csv"), strict=True)}) == 6
    )


def test_a_reader_that_has_had_enough_ends_the_command_quietly():
    write_toy_corpus("one.csv", each=2)
    command = [sys.executable, "-m", "likewire_services", "encode", "one.csv", "--model", "toy.model"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(("option", "warned"), [("", True), ("--language de", False)])
def test_train_says_when_the_default_language_seems_wrong(option, warned, tmp_path):
    write_files(tmp_path / "corpus" / "see", ["Das Boot liegt mit dem Segel im Hafen."] * 6)
    write_files(tmp_path / "corpus" / "brot", ["Der Teig geht mit der Hefe im Ofen auf."] * 6)
    assert ("--language" in run(f"train corpus -o new.model --method pks {option}").err) == warned


def test_ctrl_c_while_a_command_loads_prints_no_traceback(monkeypatch):
    monkeypatch.setattr("likewire_services.app.cli.main.import_module", Mock(side_effect=KeyboardInterrupt))
    assert run("train one.csv -o new.model", fails=True).err == "130"


def test_an_output_that_cannot_hold_a_character_gets_an_escape_and_valid_json(tmp_path):
    (tmp_path / "é火🚀.txt").write_text(toy.text("science/space"))
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252")) as out:
        for options in (["--json"], []):
            with pytest.raises(SystemExit, match=r"^0$"):
                main(["encode", "é火🚀.txt", "--model", "toy.model", *options])
    as_json, name, *_ = out.buffer.getvalue().splitlines()
    assert json.loads(as_json)["path"] == "é火🚀.txt" and name == b"\xe9\\u706b\\U0001f680.txt"


def test_rows_with_several_tags_are_encoded_and_training_says_which_tag_it_takes(tmp_path):
    (tmp_path / "posts.jsonl").write_text(json.dumps({"text": toy.text("home/baking"), "tags": ["bread", "home"]}))
    assert "home/baking" in run("encode posts.jsonl --model toy.model").out
    assert "gets the commonest as its label" in run("train posts.jsonl -o new.model", fails=True).err
