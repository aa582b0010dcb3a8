import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import likewire
from likewire.webfeeds.entries import Page
from likewire.webfeeds.parsing import parse_feed
from support import toy
from support.web_feeds import item, rss, tagged

URL = "http://h.test/a/feed"
JSON_FEED = {
    "version": "https://jsonfeed.org/version/1.1",
    "title": "Tides",
    "items": [
        {"id": 2, "content_html": "<p>Neap <b>tide</b></p>", "attachments": [{"url": "/2.mp3"}]},
        {"id": "1", "title": "Spring", "content_text": "1 < 2", "url": "1", "date_published": "2020-01-01T01:00+01:00"},
    ],
}


def entries(data, url=URL, content_type=""):
    return parse_feed(data, url, content_type).entries


def test_rss_entries_come_oldest_first_without_markup_with_whole_links_and_guids_as_written():
    older, newer = entries(rss(item(2), item(1)))
    assert (older.guid, older.title, newer.guid, older.link) == ("g1", "Story 1", "g2", "http://h.test/stories/1")
    assert older.text.split() == ["Story", "1", *toy.text("science/space", 1).split()]


def test_atom_prefers_the_content_and_drops_a_link_that_is_no_web_address():
    atom = """<?xml version="1.0" encoding="ISO-8859-1"?><feed xmlns="http://www.w3.org/2005/Atom"><entry><id>urn:1</id>
        <title>Café: 1 &lt; 2</title><link href="javascript:alert(1)"/><summary>Short</summary>
        <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>The whole story</p></div></content>
        </entry></feed>"""
    [entry] = entries(atom.encode("latin-1"))
    assert (entry.title, entry.link, entry.body) == ("Café: 1 < 2", None, "The whole story")


def test_json_feed():
    title, (first, second), _ = parse_feed(b"\xef\xbb\xbf\n" + json.dumps(JSON_FEED).encode(), URL)
    assert (title, first) == ("Tides", ("1", "Spring", "1 < 2", "http://h.test/a/1", 1_577_836_800))
    assert (second.guid, second.shown_title, second.link) == ("2", "Neap tide", "http://h.test/2.mp3")


def test_colour_codes_in_a_json_feed_are_dropped():
    coloured = json.dumps(JSON_FEED).replace("Spring", r"\u001b[1;31mSpring\u001b[0m")
    assert parse_feed(coloured.encode(), URL) == parse_feed(json.dumps(JSON_FEED).encode(), URL)


def test_a_nul_in_a_json_feed_parts_words():
    feed = json.dumps(JSON_FEED)
    with_nul, with_space = (feed.replace("Spring", f"Spring{gap}tide").encode() for gap in (r"\u0000", " "))
    assert parse_feed(with_nul, URL) == parse_feed(with_space, URL)


@pytest.mark.parametrize("stray", ["\udca0", "\udcff\udcfe", "\0", "\x0b", "&", "&nbsp;", "&#0;", "&#xD800;", "<br>"])
def test_a_fault_in_one_entry_spoils_no_other(stray):
    found = entries(rss(tagged(title="Łódź – Москва"), tagged(title="Tide", description=f"low {stray} water")))
    assert [entry.title for entry in found] == ["Tide", "Łódź – Москва"] and found[0].body.endswith("water")


@pytest.mark.parametrize(
    ("title", "encoding", "declared", "content_type"),
    [
        ("Привет", "utf-8", "iso-8859-1", "text/xml; charset=iso-8859-1"),
        ("Привет", "cp1251", "windows-1251", "text/xml; charset=utf-8"),
        ("Привет", "koi8-r", "utf-8", "text/xml; charset=koi8-r"),
        ("Café’s", "cp1252", "utf-8", ""),
        ("Café’s", "cp1252", "no-such", ""),
        ("火山の噴火", "shift_jis", "Shift_JIS", ""),
        ("火山の噴火", "utf-16", "utf-16", ""),
    ],
)
def test_encodings(title, encoding, declared, content_type):
    text = rss(tagged(title=title)).decode().replace("?>", f" encoding='{declared}'?>")
    assert entries(text.encode(encoding), content_type=content_type)[0].title == title


@pytest.mark.parametrize(
    ("fields", "link"),
    [
        ("<guid>ab-12</guid><enclosure url='https://c.test/1.mp3' type='audio/mpeg'/>", "https://c.test/1.mp3"),
        ("<guid>ab-12</guid><enclosure url='https://c.test/1.png' type='image/png'/>", None),
        ("<guid>https://c.test/1</guid>", "https://c.test/1"),
        ("<guid isPermaLink='false'>https://c.test/1</guid>", None),
        ("<guid>ab-12</guid><link/>", None),
    ],
)
def test_the_link_of_an_entry_that_has_none(fields, link):
    assert entries(rss(f"<item><title>Tide</title>{fields}</item>"))[0].link == link


def test_episodes_that_all_link_to_their_show_get_their_recordings():
    episodes = [f"<item><title>{n}</title><link>/show</link><enclosure url='/{n}.mp3'/></item>" for n in (2, 1)]
    assert [entry.link for entry in entries(rss(*episodes))] == ["http://h.test/1.mp3", "http://h.test/2.mp3"]


def test_an_untitled_post_is_titled_by_whole_words():
    [entry] = entries(rss(tagged(description="seven " * 40)))
    assert entry.shown_title == " ".join(["seven"] * 13) + "…" and entry.text == entry.body


@pytest.mark.parametrize("start", ["<!DOCTYPE html><html>", "<!-- hello --><head>", ""])
def test_a_page_names_its_feed(start):
    links = """<base href="/blog/"><link rel="alternate" type="application/json" href="/api/1">
        <link rel="alternate" type="application/rss+xml" href="comments.xml">
        <LINK REL="Alternate" TYPE="application/atom+xml" HREF="all.xml?a=1&amp;b=2">"""
    assert parse_feed((start + links).encode(), URL) == Page("http://h.test/blog/all.xml?a=1&b=2")


@given(st.sampled_from([rss(item(1)), json.dumps(JSON_FEED).encode()]), st.binary(max_size=60), st.integers(0, 400))
def test_a_damaged_feed_gives_entries_or_a_clear_error(whole, noise, place):
    try:
        assert len(entries(whole[:place] + noise + whole[place + 20 :])) <= 2
    except likewire.InputError as error:
        assert error.code == "not_a_feed"


def test_a_body_is_never_taken_for_a_file_name(tmp_path):
    (tmp_path / "local.xml").write_bytes(rss(item(1)))
    with pytest.raises(likewire.InputError, match="not an RSS"):
        parse_feed(bytes(tmp_path / "local.xml"), URL)


def test_too_many_entries_are_refused():
    with pytest.raises(likewire.InputError, match="10,000 entries"):
        parse_feed(rss(tagged(title="Tide") * 10_001), URL)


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
    [entry] = entries(rss(f"<item><title>Tide</title><link>{link}</link></item>"), address)
    assert entry.link == expected
