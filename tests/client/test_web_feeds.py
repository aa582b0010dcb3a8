"""`publish --feed`, and fetching from a publisher's own address."""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import likewire
from likewire.agent.publisher import state_path
from likewire.client.local import state_folder
from support import toy
from support.devices import write
from support.web_feeds import EARLIER, item, rss, serving


@pytest.fixture
def site():
    with serving() as site:
        yield site


@pytest.mark.server
def test_following_a_feed_publishes_each_entry_once(run, space, stargazer, site):
    site.body = rss(item(2, "home/baking"), item(1))
    assert "Published 2 of" in run(space, "publish", "--feed", site.url, "--once").err
    site.body = rss(item(3), item(2, "home/baking"), item(1))
    assert "Published 1 of" in run(space, "publish", "--feed", site.url, "--once").err
    found = [(one["title"], one["url"]) for one in space.feed(stargazer)]
    assert found == [(f"Story {number}", f"{site.url}/stories/{number}") for number in (1, 3)]


@pytest.mark.server
def test_fetch_follows_a_web_address_without_the_token_and_keeps_to_its_folder(run, space, site, tmp_path):
    write(tmp_path / "mine", "science/space", 6)
    site.body = b"<p>the page</p>"
    text = toy.text("science/space", 3)
    space.publish({"web": text}, url=f"{site.url}/page", title="../../.profile")
    subscribe = ("subscribe", tmp_path / "mine", "--backfill", "--once", "--json", "--strictness", "many")
    [found] = run(space, *subscribe).rows
    assert site.requests == []
    saved = [run(space, "fetch", found["id"], "-o", tmp_path).out.strip() for _ in range(2)]
    assert saved == [str(tmp_path / "profile.html"), str(tmp_path / "profile-2.html")]
    assert (tmp_path / "profile.html").read_bytes() == site.body and "Authorization" not in site.requests[0].headers


@pytest.mark.server
def test_no_message_holds_a_secret_of_the_feeds_address(run, space, site):
    path = "/hunter22/feed?key=hunter22"
    address = site.url.replace("//", "//ann:hunter22@") + path

    def printed(url, *options, fails=False):
        result = run(space, "publish", "--feed", url, "--once", *options, fails=fails)
        return result.out + result.err

    site.body = rss("<item><guid>#1</guid><title>Orbit</title></item>")
    outputs = [printed(address, "--dry-run"), printed(address, "--json")]
    site.body = b"no feed"
    outputs.append(printed(address, fails=True))
    site.statuses[path] = 503
    outputs.append(printed(address, fails=True))
    assert all(f"{site.url}/***/feed?***" in output for output in outputs)
    outputs += [printed(url, fails=True) for url in (address[7:], address.replace("22@", "22/x@"))]
    assert not any("hunter22" in output for output in outputs)
    assert all("Authorization" in request.headers for request in site.requests)


@pytest.mark.server
def test_every_feed_is_published_even_after_one_that_is_down(run, space, stargazer, site):
    site.body = b""
    site.bodies = {"/a": rss(item(1)), "/b": rss(item(3))}
    site.statuses["/down"] = 503
    feeds = [word for path in ("a", "down", "b") for word in ("--feed", f"{site.url}/{path}")]
    assert "/down: it answered 503" in run(space, "publish", "--once", *feeds, fails=True).err
    assert [one["title"] for one in space.feed(stargazer)] == ["Story 1", "Story 3"]


@pytest.mark.server
def test_a_later_run_keeps_to_retry_after(run, space, site):
    site.statuses["/feed"] = 429
    site.headers["Retry-After"] = "600"
    for _ in range(2):
        said = run(space, "publish", "--once", "--feed", f"{site.url}/feed", fails=True).err
    assert "left alone" in said and len(site.requests) == 1


@pytest.mark.server
def test_following_ends_when_every_feed_is_gone(run, space, site):
    site.statuses = {"/a": 410, "/b": 410}
    said = run(space, "publish", "--every", "0.1", "--feed", f"{site.url}/a", "--feed", f"{site.url}/b", fails=True).err
    assert said.count("410 Gone") == len(site.requests) == 2


@pytest.mark.server
@pytest.mark.parametrize("options", [(), ("--send-text",)])
def test_another_server_gets_what_the_feed_holds_and_the_same_one_alerts_no_more(run, space, stargazer, site, options):
    site.body = rss(item(1))
    assert "Published 1 of" in run(space, "publish", "--once", "--feed", site.url, *options).err
    cursor = space.page(stargazer)["cursor"]
    assert "Published 0 of" in run(space, "publish", "--once", "--feed", site.url, *options).err
    space.url = space.url.replace("127.0.0.1", "localhost")
    assert "Published 1 of" in run(space, "publish", "--once", "--feed", site.url, *options).err
    assert space.feed(stargazer, cursor) == []


@pytest.mark.server
@pytest.mark.parametrize("path", ["/news/feed", "/moved"])
def test_what_a_release_published_is_not_published_again(run, space, site, path):
    """The dump is the state that `publish --feed` of both 80dfcf8 and 4424dc4 leaves, given EARLIER at port 18080."""

    async def find_state():
        async with likewire.AsyncClient(space.url, space.token) as client:
            return await state_path(client, state_folder(), None)

    state = asyncio.run(find_state())
    state.parent.mkdir()
    with closing(sqlite3.connect(state)) as db, db:
        db.executescript(Path(__file__).with_name("feed-state-1.sql").read_text(encoding="utf-8"))
        here = "CAST(replace(CAST({} AS TEXT), 'http://127.0.0.1:18080', :site) AS BLOB)"
        db.execute(
            f"UPDATE outbox SET place = {here.format('place')}, part = {here.format('part')}", {"site": site.url}
        )
        db.execute("UPDATE settings SET value = ? WHERE name = 'server'", [space.url])
    publish = ("publish", "--once", "--json", "--feed", site.url + path)
    site.body = EARLIER.replace(b"(4 replies)", b"(9 replies)").replace(b"utm_id=1", b"utm_id=2")
    site.body = site.body.replace(b"Teh ", b"The ")
    assert [row["title"] for row in run(space, *publish).rows] == ["Dropped for sharing a guid"]
    site.body = site.body.replace(b"<item>", item(77).encode() + b"<item>", 1)
    assert [row["title"] for row in run(space, *publish).rows] == ["Story 77"]
