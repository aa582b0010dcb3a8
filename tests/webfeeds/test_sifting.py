"""Which entries are the same story."""

from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewire.webfeeds.entries import Entry
from likewire.webfeeds.sifting import StoryIndex

DAY = 86_400
MAY = 1_590_000_000
OWLS = "Barn owls hunt voles along hedges after dusk, guided more through hearing than sight, and swallow them whole."
KILNS = (
    "Potters stack glazed bowls inside brick kilns, raise heat slowly overnight, then wait three days before opening."
)
STORY = Entry("17", "Barn owls return to the valley", OWLS, "https://a.test/owls", MAY)
BARE = Entry("", STORY.title, OWLS, None, 0)
OTHER = {"title": "Firing day at the pottery", "body": KILNS}
ELSEWHERE = {"guid": "18", "link": "https://b.test/18"}


def news(*looks):
    """Of the last look. Each is a feed's name and its entries."""
    with closing(StoryIndex()) as index:
        for feed, *entries in looks:
            sifted, stories = index.sift(feed, entries)
            index.set(feed, stories)
    return [each for each in sifted if each.is_news]


@pytest.mark.parametrize("feed", ["one", "another"])
@pytest.mark.parametrize(
    ("first", "changes"),
    [
        (STORY, {"guid": "x17"}),
        (STORY, {"guid": "x17", "date": MAY + 9 * DAY}),
        (STORY, {"link": "http://www.a.test/owls/?utm_source=x&fbclid=9", "title": "Owls are back", "guid": ""}),
        (STORY, ELSEWHERE),
        (STORY, ELSEWHERE | {"body": f"{OWLS} First seen at b.test."}),
        (STORY, {"title": "Night hunters are back", "guid": "x17"}),
        (STORY, {"body": OWLS.replace("voles", "mice"), "date": MAY + DAY}),
        (STORY, {"body": f"{OWLS} {KILNS} {KILNS}"}),
        (STORY._replace(body=""), {"title": "Night hunters are back"}),
        (STORY._replace(body="", guid=""), {"title": f"{STORY.title} (12 replies)"}),
        (STORY._replace(title=""), {"body": f"{OWLS} Edited."}),
        (BARE, {"title": "Night hunters are back"}),
        (BARE, {"body": OWLS.replace("voles", "mice")}),
    ],
)
def test_the_same_story_is_no_news(first, changes, feed):
    assert news(("one", first), (feed, first._replace(**changes))) == []


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(
    ("first", "changes"),
    [
        (STORY, OTHER),
        (STORY, OTHER | {"link": "https://a.test/kilns"}),
        (STORY, OTHER | {"guid": "18"}),
        (STORY, {"body": KILNS, "date": MAY + 7 * DAY}),
        (STORY._replace(guid="", date=0), {"body": KILNS}),
        (STORY, ELSEWHERE | {"date": MAY + DAY}),
        (STORY, ELSEWHERE | {"title": "Episode two"}),
        (STORY._replace(body="", title="Issue 1"), {"title": "Issue 2", "guid": "18"}),
        (STORY._replace(body="", title="Minutes", date=0), ELSEWHERE),
        (STORY._replace(guid="", link="https://a.test/?p=1"), {"link": "https://a.test/?p=2", "body": KILNS}),
        (BARE._replace(body="No abstract."), {"title": "Firing day"}),
    ],
)
def test_another_story_is_news(first, changes, together):
    second = first._replace(**changes)
    [found] = news(("one", first), ("one", first, second) if together else ("one", second))
    assert (found.entry, found.verdict) == (second, "new")
    assert len({each.story.id for each in news(("one", first, second))}) == 2


def test_a_plain_guid_means_nothing_in_another_feed():
    assert news(("one", STORY), ("another", STORY._replace(link=None, body=KILNS)))


def test_another_feeds_summary_of_the_same_link_is_no_news():
    assert not news(("one", STORY), ("another", STORY._replace(guid="9", **OTHER)))


def test_a_story_that_a_feed_holds_twice_is_news_once():
    assert len(news(("one", STORY, STORY._replace(guid="18")))) == 1


def test_a_new_text_is_a_revision():
    [first] = news(("one", STORY))
    [second] = news(("one", STORY), ("one", STORY._replace(body=KILNS)))
    assert (second.verdict, second.story.id) == ("rewritten", first.story.id)


def test_a_story_that_left_and_returns_is_no_news():
    assert not news(("one", STORY), ("one",), ("one", STORY))


@pytest.mark.parametrize(("days", "count"), [(30, 1), (800, 0)])
def test_an_old_entry_that_surfaces_is_no_news_but_at_the_first_look(days, count):
    older = STORY._replace(date=MAY - days * DAY, **OTHER, **ELSEWHERE)
    assert len(news(("one", STORY), ("one", older, STORY))) == count
    assert len(news(("one", older, STORY))) == 2


def test_a_date_in_the_future_makes_nothing_old():
    future = STORY._replace(date=(1 << 32) - 1)
    assert news(("one", future), ("one", STORY._replace(date=4_000_000_000, **OTHER, **ELSEWHERE)))


ENTRIES = st.builds(
    Entry,
    st.sampled_from(["", "1", "urn:2"]),
    st.sampled_from(["Owls", STORY.title]),
    st.sampled_from(["", "More", OWLS, KILNS]),
    st.sampled_from([None, "https://a.test/1", "https://a.test/2"]),
    st.sampled_from([0, MAY, MAY + DAY]),
)


@given(st.lists(ENTRIES, max_size=5), st.lists(ENTRIES, max_size=5))
def test_a_feed_has_no_news_when_it_is_read_again(before, now):
    assert not news(("one", *before), ("one", *now), ("one", *now))
