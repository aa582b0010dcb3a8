"""RSS and Atom feeds, and fetching from a publisher's own address."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

import likewire
from likewire.agent.web_feeds import WebFeed, parse_feed
from support import toy
from support.devices import write

URL = "http://127.0.0.1/feed"


def rss(*items):
    return (
        f"<?xml version='1.0'?><rss version='2.0'><channel><title>News</title>{''.join(items)}</channel></rss>".encode()
    )


def item(number, topic="science/space"):
    fields = f"<guid isPermaLink='false'>g{number}</guid><title>Story {number}</title><link>/stories/{number}</link>"
    return f"<item>{fields}<description>&lt;p&gt;{toy.text(topic, number)}&lt;/p&gt;</description></item>"


@pytest.fixture
def site():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            tag = f'"{hash(server.body)}"'
            server.requests.append(self.headers)
            self.send_response(server.statuses.get(self.path, 304 if self.headers["If-None-Match"] == tag else 200))
            self.send_header("ETag", tag)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            if self.headers["If-None-Match"] != tag:
                self.wfile.write(server.bodies.get(self.path, server.body))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        server.bodies = {}
        server.statuses = {}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_rss_entries_come_oldest_first_without_markup_and_with_whole_links():
    (older, link), (newer, _) = parse_feed(rss(item(2), item(1), item(2)), URL)
    assert (older.id, older.title, newer.id, link) == ("g1", "Story 1", "g2", "http://127.0.0.1/stories/1")
    assert older.text.split() == ["Story", "1", *toy.text("science/space", 1).split()]


def test_atom_prefers_the_content_and_drops_a_link_that_is_no_web_address():
    atom = """<?xml version="1.0" encoding="ISO-8859-1"?><feed xmlns="http://www.w3.org/2005/Atom"><entry><id>urn:1</id>
        <title>Café: 1 &lt; 2</title><link href="javascript:alert(1)"/><summary>Short</summary>
        <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>The whole story</p></div></content>
        </entry></feed>"""
    [(document, link)] = parse_feed(atom.encode("latin-1"), URL)
    assert (document.title, link) == ("Café: 1 < 2", None) and document.text.endswith("The whole story")


@given(st.binary(max_size=60), st.integers(0, 400))
def test_a_damaged_feed_gives_entries_or_a_clear_error(noise, place):
    whole = rss(item(1))
    try:
        assert len(parse_feed(whole[:place] + noise + whole[place + 20 :], URL)) <= 1
    except likewire.InputError as error:
        assert error.code == "not_a_feed"


def test_a_body_is_never_taken_for_a_file_name(tmp_path):
    (tmp_path / "local.xml").write_bytes(rss(item(1)))
    with pytest.raises(likewire.InputError, match="not an RSS or Atom feed"):
        parse_feed(bytes(tmp_path / "local.xml"), URL)


async def test_a_feed_that_has_not_changed_is_not_downloaded_again(site):
    site.body, feed = rss(item(1)), WebFeed(site.url)
    assert await feed.entries() == await feed.entries() != []
    assert ["If-None-Match" in headers for headers in site.requests] == [False, True]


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
    site.body, text = b"<p>the page</p>", toy.text("science/space", 3)
    space.publish({"web": text}, url=f"{site.url}/page", title="../../.profile")
    subscribe = ("subscribe", tmp_path / "mine", "--backfill", "--once", "--json", "--strictness", "many")
    [found] = run(space, *subscribe).rows
    assert site.requests == []
    saved = [run(space, "fetch", found["id"], "-o", tmp_path).out.strip() for _ in range(2)]
    assert saved == [str(tmp_path / "profile.html"), str(tmp_path / "profile-2.html")]
    assert (tmp_path / "profile.html").read_bytes() == site.body and "Authorization" not in site.requests[0]


@pytest.mark.parametrize(
    ("address", "link", "expected"),
    [
        ("http://ann:hunter22@h.test/a/feed", "/s/1", "http://h.test/s/1"),
        ("http://ann:pw@h.test/a/feed", "s/1", "http://h.test/a/s/1"),
        ("http://ann:pw@h.test/a/feed", "http://ann:pw@h.test/s/1", "http://h.test/s/1"),
        ("http://h.test/feed?k=abc", "#one", None),
        ("http://h.test/feed?k=abc", "s/1?page=2", "http://h.test/s/1?page=2"),
        ("http://h.test/feed?api_key=hunter22", "https://cdn.test/1.mp3?t=hunter22", None),
        ("http://h.test/feed?author=margaret", "/margaret/1", "http://h.test/margaret/1"),
        ("http://h.test/9f8e7d6c5b4a/feed", "s/1", None),
        ("http://h.test/9f8e7d6c5b4a/feed", "/s/1", "http://h.test/s/1"),
        ("http://h.test/AskSailors/feed", "http://h.test/AskSailors/1", "http://h.test/AskSailors/1"),
    ],
)
def test_no_link_holds_a_secret_of_the_feeds_address(address, link, expected):
    [entry] = parse_feed(rss(f"<item><title>Tide</title><link>{link}</link></item>"), address)
    assert entry.link == expected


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
    assert all("Authorization" in headers for headers in site.requests)


@pytest.mark.server
def test_every_feed_is_published_even_after_one_that_is_down(run, space, stargazer, site):
    site.body = b""
    site.bodies = {"/a": rss(item(1)), "/b": rss(item(3))}
    site.statuses["/down"] = 503
    feeds = [word for path in ("a", "down", "b") for word in ("--feed", f"{site.url}/{path}")]
    assert "/down answered 503" in run(space, "publish", "--once", *feeds, fails=True).err
    assert [one["title"] for one in space.feed(stargazer)] == ["Story 1", "Story 3"]
