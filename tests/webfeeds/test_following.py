"""The commands, and a collector that is killed, backed up and restored."""

import json

import pytest

import likewire
from likewire.webfeeds.opml import Outline, read_opml, write_opml
from likewire_services.storage.data_folder import KEY_FILE
from support import toy
from support.devices import json_lines
from support.servers import command, embedded
from support.waits import until
from support.web_feeds import follow, item, looked_at, rss, serving

pytestmark = pytest.mark.server


@pytest.fixture
def site():
    with serving() as site:
        yield site


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with embedded(tmp_path_factory.mktemp("server"), toy.model(), webfeed_networks="127.0.0.1") as server:
        yield server


@pytest.fixture
def opml(site, tmp_path):
    topics = {"Sky": "science/space", "Oven / stove": "home/baking"}
    for place, topic in enumerate(topics.values()):
        site.bodies[f"/{place}"] = rss(*(item(100 * place + number, topic) for number in range(20)))
    site.statuses["/down"] = 404
    outlines = [Outline(f"{site.url}/{place}", title) for place, title in enumerate(topics)]
    (tmp_path / "feeds.opml").write_text(write_opml([*outlines, Outline(f"{site.url}/down", "Down")]))
    return tmp_path / "feeds.opml"


def test_follow_then_subscribe_then_manage(server, site, opml, tmp_path, monkeypatch):
    monkeypatch.setenv("LIKEWIRE_STATE", str(tmp_path / "state"))
    monkeypatch.setenv("LIKEWIRE_CACHE", str(tmp_path / "cache"))
    space = server.new_space(toy.model())
    followed = json_lines(command(space, "follow", opml, "--json", check=True).stdout)
    assert [(feed["state"], feed["count"]) for feed in followed] == [("failing", 0), ("ok", 20), ("ok", 20)]
    alerts = command(space, "subscribe", "--query", toy.text("science/space", 900), "--once", check=True).stdout
    assert "(from webfeeds/Sky)" in alerts and "Oven" not in alerts
    assert "404 Not Found" in command(space, "status", check=True).stdout
    command(space, "webfeeds", "remove", f"{site.url}/down", "Sky", check=True)
    assert read_opml(command(space, "webfeeds", "export", check=True).stdout) == [(f"{site.url}/1", "Oven / stove")]
    with likewire.Client(space.url, space.token) as client:
        [feed] = client.webfeeds()
        assert client.pause_webfeed(feed["id"])["paused"]


def test_a_space_has_a_limit(server, site):
    space = server.new_space(toy.model())
    site.statuses["/"] = 410
    follow(space, site.url)
    opml = write_opml(Outline(f"{site.url}/{number}") for number in range(2000))
    assert "2,000 web feeds" in space.call("POST", "/v1/webfeeds", 413, json={"opml": opml})["detail"]
    assert len(space.call("GET", "/v1/webfeeds", 200)["items"]) == 1


def test_train_labels_entries_by_feed(server, opml, tmp_path):
    done = command(server, "train", opml, "-o", tmp_path / "model", "--json", check=True)
    summary = json.loads(done.stdout)
    assert (sorted(summary["topics"]), summary["documents"]) == (["Oven stove", "Sky"], 40)
    assert "/down: it answered 404" in done.stderr


def test_nothing_is_lost_or_repeated_by_a_kill_or_a_restore_and_no_password_is_stored(site, tmp_path):
    profile = toy.model().profile(toy.texts("science/space", 8, first=500), strictness="many")
    settings = {"webfeed_networks": "127.0.0.1", "webfeed_seconds": 0.2}
    site.body = rss(item(1))
    site.redirects["/"] = 301, "/feed?key=hunter22"

    def titles(server, count):
        until(lambda: looked_at(server, feed["id"])["count"] == count)
        return [alert["title"] for alert in server.feed(subscription)]

    with embedded(tmp_path / "old", toy.model(), **settings) as old:
        subscription = old.subscribe(profile)
        feed = follow(old, site.url.replace("//", "//ann:hunter22@"))
        old.kill()
        site.body = rss(item(3), item(1))
        old.start()
        assert titles(old, 2) == ["Story 1", "Story 3"]
        command(old, "backup", tmp_path / "backup", check=True)
    assert not any(b"hunter22" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    site.body = rss(item(77), item(3), item(1))
    with embedded(tmp_path / "new", toy.model(), **settings) as new:
        assert "another key" in command(new, "restore", tmp_path / "backup").stderr
        command(new, "restore", tmp_path / "backup", "--key-file", old.data / KEY_FILE, check=True)
        assert titles(new, 3) == ["Story 77"]
    assert site.requests[-1].headers["Authorization"]
