"""Search with no server."""

import json
import threading
import zlib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import likewire
from likewire.messages.packing import pack, pack_column
from likewire.search import code_file, ranking
from likewire.search.code_file import CodeFile
from support import toy
from support.commands import run


@pytest.fixture(autouse=True)
def _collections(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, topics in (("boats", ["sport/sailing", "home/baking"]), ("sky", ["science/space"])):
        Path(folder).mkdir()
        for topic in topics:
            for number in range(4):
                Path(folder, f"{topic.partition('/')[2]} {number}.txt").write_text(toy.text(topic, number))
    Path("mine.txt").write_text(toy.text("sport/sailing", 9))


def lines(command):
    return list(map(json.loads, run(f"{command} --json").out.splitlines()))


def test_files_and_addresses_are_searched_together_and_ranked_as_rank_does():
    run("encode boats --titles --link https://example.org/boats/ -o boats.codes")
    run("encode sky -o sky.codes")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=Path.cwd())) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{site.server_port}"
        found = lines(f"search mine.txt --in {address}/sky.codes boats.codes")
        assert "404" in run(f"search mine.txt --in {address}/absent", fails=True).err
        site.shutdown()
    assert [hit["score"] for hit in found] == [row["score"] for row in lines("rank --like mine.txt boats sky")]
    for hit in found[:4]:
        assert hit["url"] == f"https://example.org/boats/sailing%20{hit['number'] - 5}.txt"
        assert hit["title"] and hit["keywords"]
    assert {hit["title"] for hit in found if hit["collection"].endswith("sky.codes")} == {None}
    assert "sailing%20" in run("search --query yacht --in boats.codes --top 1").out


def test_a_file_discloses_only_codes_unless_told_to():
    run("encode boats -o plain.codes")
    run("encode boats --titles --link https://example.org/ --deny sailing -o denied.codes")
    assert b"sailing" not in Path("plain.codes").read_bytes() + Path("denied.codes").read_bytes()
    model = likewire.Model.starter()
    codes = model.encode_many(toy.texts("science/space", 200))
    assert len(code_file.pack_codes(model, codes, [""] * 200, [""] * 200)) < 23 * 200


def test_a_file_of_another_model_asks_for_it():
    toy.model().save("toy.model")
    run("encode boats --titles -m toy.model -o boats.codes")
    assert "--model" in run("search mine.txt --in boats.codes", fails=True).err
    assert {hit["number"] for hit in lines("search mine.txt --in boats.codes -m toy.model --top 4")} == {5, 6, 7, 8}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data[:-1], "damaged"),
        (lambda data: data[:8] + b"\2" + data[9:], "newer"),
        (lambda data: b"<html>", "no file of codes"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(change, cause):
    run("encode sky -o sky.codes")
    Path("sky.codes").write_bytes(change(Path("sky.codes").read_bytes()))
    assert cause in run("search mine.txt --in sky.codes", fails=True).err


def test_the_first_version_of_the_file_opens():
    stored = (
        "4c57434f4445530001002cb648b085a56d6f64656cd92039326233666562326235326564633462656332373066623939653032313363"
        "30a86c616e6775616765a2656ea662756467657414a5636f64657391c40701000300801a00a67469746c657391c4080100040045746e"
        "61"
    )
    collection = CodeFile.from_bytes(bytes.fromhex(stored))
    assert likewire.Model.starter().explain(collection.codes[0]).keywords == ["lava"]
    assert (collection.text("titles", 0), collection.text("urls", 0)) == ("Etna", None)


COLUMNS = st.lists(st.lists(st.binary(max_size=3), max_size=2).map(pack_column) | st.binary(max_size=6), max_size=2)


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=["function_scoped_fixture"])
@given(COLUMNS | st.none(), COLUMNS | st.integers(0, 9))
def test_any_file_opens_or_is_refused(codes, titles):
    body = pack({"model": "m", "language": "en", "budget": 20, "codes": codes, "titles": titles})
    try:
        collection = CodeFile.from_bytes(code_file.MAGIC + b"\1\0" + zlib.crc32(body).to_bytes(4, "little") + body)
        shown = [collection.text("titles", place) for place in range(len(collection.codes))]
    except likewire.InputError:
        return
    assert all(title is None or isinstance(title, str) for title in shown)


@pytest.mark.parametrize("make", [likewire.Model.starter, toy.model])
def test_a_shortlist_keeps_the_best(make, monkeypatch):
    model = make()
    codes = model.encode_many([toy.text(topic, number) for number in range(40) for topic in toy.TOPICS])
    profile = model.profile(toy.texts("sport/sailing", 3))
    exact = ranking.rank_codes(model, profile, codes)[:5]
    monkeypatch.setattr(ranking, "SHORTLIST", 70)
    monkeypatch.setattr(ranking, "_STEP", 50)
    found = ranking.rank_codes(model, profile, codes, 5)
    assert np.allclose([hit.score for hit in found], [hit.score for hit in exact])


def test_search_and_rank_leave_out_what_breaks_a_rule():
    run("encode boats --titles -o boats.codes")
    for command in ("search mine.txt --in boats.codes", "rank boats --like mine.txt"):
        title = lines(command)[0]["title"]
        word = max(title.split(), key=len).strip(".,")
        required = {hit["title"] for hit in lines(f"{command} --require {word}")}
        forbidden = {hit["title"] for hit in lines(f"{command} --forbid {word}")}
        assert title in required and forbidden and not required & forbidden
        assert "No document passes" in run(f"{command} --require zorblat").err
