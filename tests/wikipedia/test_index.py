import json
import sqlite3
from contextlib import closing

import pytest

from likewire.errors import InputError
from likewire.wikipedia.index import VERSION, Article, WikipediaIndex
from likewire_services.app.cli.corpora import wikipedia
from support.encyclopedia import dump, index_of, page


def build(*arguments):
    wikipedia.app(["build", *map(str, arguments)], standalone_mode=False)


def test_links_follow_redirects_and_hidden_categories_are_left_out(tmp_path, capsys):
    pages = [
        page("Earth", "[[Selene]] [[Earth]] [[Nowhere]] [[Category:Planets]] [[Category:Chores]]"),
        page("Selene", redirect="Luna"),
        page("Luna", redirect="Moon"),
        page("Moon"),
        page("Category:Chores", "{{Hidden category}}", namespace=14),
    ]
    (tmp_path / "dump.xml").write_bytes(dump(*pages))
    (tmp_path / "more.csv").write_text("Luna,Moons\n")
    build(tmp_path / "dump.xml", "--categories", tmp_path / "more.csv", "-o", tmp_path / "index", "--json")
    assert json.loads(capsys.readouterr().out) == {"articles": 2, "redirects": 2, "categories": 2, "links": 1}
    with WikipediaIndex(tmp_path / "index") as index:
        assert [index.article(number) for number in sorted(index.articles_named(["EARTH", "selene"]))] == [
            Article("Earth", [], ["Planets"], ["Moon"]),
            Article("Moon", ["Luna", "Selene"], ["Moons"], []),
        ]


def test_a_failed_build_leaves_the_old_index_and_nothing_else(tmp_path):
    (tmp_path / "dump.xml").write_bytes(dump(page("Moon"))[:-5])
    (tmp_path / "index").write_text("old")
    with pytest.raises(InputError, match="not a whole"):
        build(tmp_path / "dump.xml", "-o", tmp_path / "index")
    assert (tmp_path / "index").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_build_never_overwrites_its_input(tmp_path):
    (tmp_path / "table.csv").write_text("Moon,Space\n")
    with pytest.raises(InputError, match="overwrite"):
        build("--categories", tmp_path / "table.csv", "-o", tmp_path / "table.csv")


def test_a_newer_index_is_refused(tmp_path):
    with index_of(tmp_path, [("Moon", "Space")]) as index, closing(sqlite3.connect(index.path)) as database:
        database.execute(f"PRAGMA user_version = {VERSION + 1}")
    with pytest.raises(InputError, match="upgrade likewire"):
        WikipediaIndex(index.path)


@pytest.mark.parametrize(("kept", "cause"), [(10, "not a Wikipedia index"), (5000, "damaged")])
def test_part_of_an_index_is_refused(tmp_path, kept, cause):
    with index_of(tmp_path, [("Moon", "Space")]) as index:
        (tmp_path / "part").write_bytes(index.path.read_bytes()[:kept])
    with pytest.raises(InputError, match=cause):
        WikipediaIndex(tmp_path / "part")
