"""publish, subscribe, subscriptions, token, model and fetch, as a person runs them."""

import json

import pytest

from likewire.maintenance.diff import diff
from support import toy
from support.devices import write
from support.servers import Caller

pytestmark = pytest.mark.server


def switch_model(run, space, tmp_path, *options):
    toy.model(first=100).save(tmp_path / "new.model")
    return run(space, "model", "push", tmp_path / "new.model", *options).out.strip()


def test_publish_discloses_no_text_title_or_path_unless_asked(run, space, stargazer, wire, tmp_path):
    [path] = write(tmp_path / "plans/sub folder", "science/space", 1)
    through_wire = Caller(wire.url, space.token)
    [row] = run(through_wire, "publish", tmp_path / "plans", "--json").rows
    assert not any(word.encode() in wire.up for word in ("plans", path.stem, path.read_text()[:30]))
    assert row["path"] == str(path) and space.documents(stargazer) == [row["id"]]
    run(space, "publish", tmp_path / "plans", "--titles", "--link", "https://example.org/plans/")
    [found] = space.feed(stargazer)
    assert (found["document"], found["title"]) == (row["id"], path.stem)
    assert found["url"] == f"https://example.org/plans/sub%20folder/{path.name}"
    run(through_wire, "publish", path, "--send-text")
    assert path.read_bytes() in wire.up and space.documents(stargazer) == [row["id"]]
    path.unlink()
    run(space, "publish", "--withdraw", path)
    assert space.feed(stargazer) == []


def test_publishing_again_notifies_only_of_changes_even_after_the_model_is_retired(run, space, stargazer, tmp_path):
    paths = write(tmp_path / "docs", "science/space", 4)
    run(space, "publish", tmp_path / "docs")
    before = space.page(stargazer)
    new = switch_model(run, space, tmp_path, "--activate")
    run(space, "model", "retire", toy.model().id[:8])
    paths[0].write_text(toy.text("science/space", 1))
    assert "3 unchanged" in run(space, "publish", tmp_path / "docs").err
    [revised] = space.feed(stargazer, before["cursor"])
    assert revised["model"] == new and revised["id"] in {found["id"] for found in before["items"]}


def test_each_row_of_a_table_is_a_document_of_its_own(run, space, stargazer, tmp_path):
    first, second = toy.texts("science/space", 2)
    (tmp_path / "rows.csv").write_text(f"id,text\na,{first}\nb,{second}\n")
    rows = run(space, "publish", tmp_path / "rows.csv", "--json").rows
    assert [row["part"] for row in rows] == ["#a", "#b"] and space.documents(stargazer) == [row["id"] for row in rows]


def test_a_dry_run_shows_the_very_codes_and_sends_none(run, space, stargazer, tmp_path):
    write(tmp_path / "docs", "science/space", 2)
    shown = run(space, "publish", tmp_path / "docs", "--dry-run", "--json", "--deny", "orbit").rows
    assert space.feed(stargazer) == [] and all(row["keywords"] and "orbit" not in row["keywords"] for row in shown)
    run(space, "publish", tmp_path / "docs", "--deny", "orbit")
    assert {f["document"]: f["code"] for f in space.feed(stargazer)} == {row["id"]: row["code"] for row in shown}


def test_a_dry_run_of_watch_shows_exactly_what_a_real_one_discloses(run, space, stargazer, tmp_path):
    write(tmp_path / "docs", "home/baking", 4)
    write(tmp_path / "docs/out", "science/space", 2)
    watch = ("watch", tmp_path / "docs", "--share", tmp_path / "docs/out", "--json")
    *documents, last = run(space, *watch, "--dry-run").rows
    assert space.feed(stargazer) == [] and len(run(space, "subscriptions", "list", "--json").rows) == 1
    run(space, *watch, "--once")
    assert {f["document"]: f["code"] for f in space.feed(stargazer)} == {row["id"]: row["code"] for row in documents}
    [name] = [row["name"] for row in run(space, "subscriptions", "list", "--json").rows if row["id"] != stargazer]
    assert run(space, "subscriptions", "show", name, "--json").rows[0]["profile"] == last["profile"]
    assert "flour" in run(None, *watch[:-1], "--dry-run").out  # with no server, on the last model


def test_thin_publishing_and_previews(run, space, stargazer, tmp_path):
    (tmp_path / "a.txt").write_text(
        text := f"The rocket put a satellite into lunar orbit. {toy.text('science/space')}."
    )
    [row] = run(space, "publish", tmp_path / "a.txt", "--thin", "--preview", "--json").rows
    [found] = space.feed(stargazer)
    assert found["code"] == row["code"] and found["preview"] and found["preview"] in text
    assert len(list((tmp_path / "cache/parts").iterdir())) < len(toy.model().parts)


def test_subscribing_again_keeps_the_subscription_and_the_place(run, space, tmp_path):
    write(tmp_path / "mine", "science/space", 6)
    subscribe = ("subscribe", tmp_path / "mine", "--once", "--json", "--strictness", "many")
    assert "1 interest" in run(space, *subscribe).err
    for name in ("first", "second"):
        space.publish({name: toy.text("science/space", 3), f"not {name}": toy.text("home/baking")})
        assert [row["document"] for row in run(space, *subscribe).rows] == [name]
    [listed] = run(space, "subscriptions", "list", "--json").rows
    assert "mine" not in json.dumps(listed)
    space.publish({"third": toy.text("science/space", 3)}, title="Two\nlines \x1b[2J")
    shown = run(space, "subscribe", "--name", listed["name"], "--once").out
    assert "Two lines" in shown and "\x1b" not in shown and "first" not in shown and "likewire fetch" in shown
    run(space, "subscriptions", "delete", listed["name"])
    assert "no subscription named" in run(space, "subscribe", "--name", listed["name"], fails=True).err


def test_subscribe_backfills_and_says_when_the_model_knows_few_words(run, space):
    space.publish({"earlier": toy.text("science/space", 3)})
    query = toy.text("science/space", 4) + " unbekannte Wörter" * 30
    result = run(space, "subscribe", "--query", query, "--backfill", "--once", "--json", "--strictness", "many")
    assert "knows only" in result.err and [row["document"] for row in result.rows] == ["earlier"]
    assert "in the language 'de'" in run(space, "subscribe", "--query", "unbekannte Wörter", fails=True).err


def test_tokens_are_made_listed_and_revoked(run, space):
    ann = Caller(space.url, run(space, "token", "create", "ann", "--role", "subscriber").out.strip())
    [listed] = [row for row in run(space, "token", "list", "--json").rows if row["principal"] == "ann"]
    assert listed["roles"] == ["subscriber"] and "role operator" in run(ann, "token", "list", fails=True).err
    assert "exists already" in run(space, "token", "create", "ann").err
    assert "exists already" not in run(space, "token", "create", "bo").err
    run(space, "token", "revoke", listed["id"])
    assert "revoked" in run(ann, "subscriptions", "list", fails=True).err


def test_models_are_pushed_activated_and_rolled_back(run, space, tmp_path):
    def states():
        return {row["id"]: row["state"] for row in run(space, "model", "list", "--json").rows}

    old = toy.model().id
    new = switch_model(run, space, tmp_path)
    assert states() == {old: "active", new: "live"}
    compared = run(space, "model", "diff", old[:8], tmp_path / "new.model", "--json").rows
    assert compared == [diff(toy.model(), toy.model(first=100)).to_dict()]
    run(space, "model", "activate", new)
    assert states() == {old: "live", new: "active"} and "active" in run(space, "model", "retire", new, fails=True).err
    run(space, "model", "activate", old[:6])
    run(space, "model", "retire", new)
    assert states() == {old: "active", new: "retired"}
    assert "no model" in run(space, "model", "activate", "nothing", fails=True).err


def test_a_mistyped_path_leaves_the_subscription_as_it_was(run, space, tmp_path):
    write(tmp_path / "notes", "science/space", 3)
    write(tmp_path / "recipes", "home/baking", 3)
    run(space, "subscribe", tmp_path / "notes", tmp_path / "recipes", "--name", "mine", "--once")
    before = run(space, "subscriptions", "show", "mine", "--json").rows
    run(space, "subscribe", tmp_path / "notes", tmp_path / "recipies", "--name", "mine", "--once", fails=True)
    assert run(space, "subscriptions", "show", "mine", "--json").rows == before
    assert "not pushed" in run(space, "deliver", "mine").err
    assert "no subscription 'mien'" in run(space, "deliver", "mien", fails=True).err


def test_the_server_named_before_a_subcommand_is_the_one_that_it_acts_on(run, space):
    server = ["--url", space.url, "--token", space.token]
    assert "no such dead letter" in run(None, "dead-letters", *server, "discard", "submissions-0-0", fails=True).err


def test_a_backup_touches_no_file_but_its_own(run, own_server, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    (folder / "all.part").write_text("mine")
    run(own_server, "backup", folder / "all")
    run(Caller(own_server.url, "wrong"), "backup", folder / "all", fails=True)
    assert sorted(path.name for path in folder.iterdir()) == ["all", "all.part"]
    assert (folder / "all.part").read_text() == "mine" and (folder / "all").stat().st_mode & 0o077 == 0
