import asyncio
import gzip
import time
from email.utils import formatdate

import pytest

import likewire
from likewire import limits
from likewire.webfeeds import worker
from likewire.webfeeds.fetching import Busy, open_fetcher, pause_after
from likewire_services.collector.web import guarded_fetchers
from likewire_services.runtime.settings import Settings
from support.web_feeds import item, rss, serving


@pytest.fixture(scope="module")
def fetch():
    """One for all, since each has a process."""
    with asyncio.Runner() as runner:
        opened = open_fetcher()
        fetcher = runner.run(opened.__aenter__())
        yield lambda *arguments: runner.run(fetcher.fetch(*arguments))
        runner.run(opened.__aexit__(None, None, None))


@pytest.fixture
def site():
    with serving() as site:
        site.body = rss(item(1))
        yield site


@pytest.mark.parametrize("tag", ['"1"', '"f\xe9vrier"', '"f\xc3\xa9vrier"'])
def test_a_feed_that_has_not_changed_is_not_downloaded_again(fetch, site, tag):
    site.headers["ETag"] = tag
    first = fetch(site.url)
    assert first.feed.entries and fetch(site.url, first.validators).feed is None
    assert [request.status for request in site.requests] == [200, 304]


@pytest.mark.parametrize(("status", "paths"), [(301, ["/new"]), (302, ["/old", "/new"])])
def test_only_a_permanent_redirect_is_remembered(fetch, site, status, paths):
    site.redirects["/old"] = status, "/new"
    fetch(f"{site.url}/old", fetch(f"{site.url}/old").validators)
    assert [request.path for request in site.requests[2:]] == paths


def test_a_password_goes_to_the_feed_that_a_page_names_and_to_no_other_server(fetch, site):
    with serving() as other:
        other.body = site.body
        site.bodies["/"] = b"<html><link rel=alternate type=application/rss+xml href=/feed>"
        site.redirects["/feed"] = 302, other.url
        assert fetch(site.url.replace("//", "//ann:p%40ss@") + "/").feed.entries
    assert [request.headers["Authorization"] for request in site.requests] == ["Basic YW5uOnBAc3M="] * 2
    assert "Authorization" not in other.requests[0].headers


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_outweighs_the_usual_pause(fetch, site, as_date):
    site.statuses["/"] = 503
    site.headers["Retry-After"] = formatdate(time.time() + 500, usegmt=True) if as_date else "500"
    with pytest.raises(Busy) as busy:
        fetch(site.url)
    assert 450 < pause_after(busy.value, 1, 10) <= 500


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_the_collector_connects_to_no_private_address_by_default(site, host):
    async with guarded_fetchers(Settings(webhook_networks="127.0.0.0/8")) as fetchers:
        with pytest.raises(likewire.LikewireError, match="LIKEWIRE_WEBFEED_NETWORKS"):
            await fetchers["space"].fetch(f"http://{host}:{site.server_port}/")
    assert site.requests == []


def test_the_pause_doubles_up_to_six_hours():
    assert [pause_after(likewire.InputError(""), n, 900) for n in (1, 2, 3, 5000)] == [900, 1800, 3600, 21_600]


@pytest.mark.parametrize("location", ["/", "file:///feed.xml", "http://["])
def test_a_redirect_that_leads_nowhere_is_an_error(fetch, site, location):
    site.redirects["/"] = 302, location
    with pytest.raises(likewire.InputError, match="redirects"):
        fetch(site.url)


def test_a_packed_feed_is_unpacked_up_to_the_limit(fetch, site, monkeypatch):
    site.body = gzip.compress(site.body + b" " * 9000)
    assert fetch(site.url).feed.entries
    monkeypatch.setattr(limits, "WEBFEED_BYTES", limits.WEBFEED_BYTES._replace(most=9000))
    with pytest.raises(likewire.InputError, match="9,000 bytes"):
        fetch(site.url)


@pytest.mark.server
def test_a_feed_that_takes_too_long_or_too_much_memory_fails_alone(fetch, site, monkeypatch):
    declared = b'<!DOCTYPE rss [\n<!ENTITY big "' + b"x" * 1_000_000 + b'">\n]>\n'
    site.bodies["/large"] = declared + b"<rss version='2.0'>&<item><title>" + b"&big;" * 2000 + b"</title></item></rss>"
    with pytest.raises(likewire.InputError, match="memory of parsing"):
        fetch(f"{site.url}/large")
    site.bodies["/slow"] = rss("<item>" + "".join(f"<category>{n}</category>" for n in range(100_000)) + "</item>")
    with monkeypatch.context() as patch, pytest.raises(likewire.InputError, match="time of parsing"):
        patch.setattr(worker, "_WALL_SECONDS", 0.3)
        fetch(f"{site.url}/slow")
    assert fetch(site.url).feed.entries
