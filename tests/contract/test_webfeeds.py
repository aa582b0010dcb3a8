"""The collector and its routes. It may reach 127.0.0.1 alone, so a site on 127.0.0.2 stands for a private one."""

import pytest

from likewire.webfeeds.opml import Outline, read_opml, write_opml
from support.web_feeds import follow, look_again, looked_at, rss, serving, story


@pytest.fixture
def site():
    with serving() as site:
        yield site


@pytest.mark.parametrize("subscribed_first", [True, False])
def test_a_story_that_two_feeds_carry_alerts_once_and_names_its_feed(space, site, sailing, boats, subscribed_first):
    site.bodies = {
        "/a": rss(story(1, boats), story(0, boats), title="Harbour"),
        "/b": rss(story(2, boats), story(1, boats, "?utm_source=b"), title="Not its name"),
    }
    subscription = space.subscribe(sailing) if subscribed_first else None
    opml = write_opml([Outline(f"{site.url}/a"), Outline("ftp://nowhere"), Outline(f"{site.url}/b", "Regatta")])
    added = space.call("POST", "/v1/webfeeds", 201, json={"opml": opml})
    assert [each["index"] for each in added["skipped"]] == [1]
    assert sum(looked_at(space, feed["id"])["count"] for feed in added["items"]) == 3
    alerts = space.feed(subscription or space.subscribe(sailing))
    assert sorted(alert["title"] for alert in alerts) == ["Race 0", "Race 1", "Race 2"]
    sources = {alert["title"]: alert["source"] for alert in alerts}
    assert (sources["Race 0"], sources["Race 2"]) == ("Harbour", "Regatta")
    assert space.feed(space.subscribe(sailing, since="now")) == []


def test_a_feed_is_paused_resumed_and_removed_by_whoever_added_it(server, space, site, boats):
    site.body = rss(story(0, boats))
    ann = space.as_("ann", "publisher")
    feed = follow(ann, site.url)
    route = f"/v1/webfeeds/{feed['id']}"
    assert (feed["state"], feed["count"], feed["last_error"]) == ("ok", 1, None) and feed["last_success"]
    space.as_("bob", "publisher").call("DELETE", route, 403)
    space.as_("eve", "subscriber").call("POST", "/v1/webfeeds", 403, json={"url": site.url})
    server.call("GET", route, 404)
    assert ann.call("PATCH", route, 200, json={"paused": True})["state"] == "paused"
    site.body = rss(story(1, boats), story(0, boats))
    assert follow(ann, site.url)["id"] == feed["id"] and len(site.requests) == 1
    assert look_again(ann, feed["id"])["count"] == 2
    assert look_again(ann, feed["id"])["count"] == 2 and site.requests[-1].status == 304
    ann.call("DELETE", route, 204)
    assert space.call("GET", "/v1/webfeeds", 200) == {"items": []}


def test_a_failing_feed_shows_in_the_status_with_no_secret(space, site):
    site.statuses = {"/?q=owl&key=hunter22": 429, "/old": 410}
    site.headers["Retry-After"] = "3600"
    busy = follow(space, site.url.replace("//", "//ann:hunter22@") + "/?q=owl&key=hunter22")
    gone = follow(space, f"{site.url}/old")
    assert (busy["state"], gone["state"], gone["next_look"]) == ("failing", "gone", None)
    assert look_again(space, busy["id"])["state"] == "failing" and len(site.requests) == 2
    assert site.requests[0].headers["Authorization"]
    status = space.call("GET", "/v1/status", 200)["webfeeds"]
    assert status["followed"] == len(status["failing"]) == 2 and "429" in busy["last_error"]
    exported = space.http.get("/v1/webfeeds/opml").text
    assert {outline.url for outline in read_opml(exported)} == {f"{site.url}/old", f"{site.url}/?q=owl&key=***"}
    assert "hunter22" not in f"{status}{exported}"
    assert "owl" not in space.as_("eve", "subscriber").http.get("/v1/webfeeds").text


def test_no_private_address_is_reached_by_any_way(space, site):
    with serving("127.0.0.2") as private:
        refusal = space.call("POST", "/v1/webfeeds", 422, json={"url": private.url})
        assert refusal["code"] == "private_target"
        site.redirects["/moved"] = 302, private.url
        site.bodies["/page"] = f"<html><link rel=alternate type=application/rss+xml href={private.url}>".encode()
        for path in ("/moved", "/page"):
            assert "LIKEWIRE_WEBFEED_NETWORKS" in follow(space, site.url + path)["last_error"]
        assert private.requests == []
