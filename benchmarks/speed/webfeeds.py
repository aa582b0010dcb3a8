"""The processor time that following 1,000 web feeds adds to `likewire serve`, with its parser's process.

Each feed has 50 entries. The rounds are run back to back, and their time is spread over the usual 15 minutes.
"""

import tempfile
from collections.abc import Iterator
from html import escape
from pathlib import Path
from time import monotonic, sleep

import psutil
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.speed.common import Row, corpus, scaled
from likewire.webfeeds.decoding import as_xml
from likewire.webfeeds.opml import Outline, write_opml
from likewire_services.runtime.settings import Settings
from support.servers import Embedded, embedded
from support.waits import until
from support.web_feeds import rss, serving, tagged

_ENTRIES = 50
_CHARACTERS = 1200
_IDLE_SECONDS = 5


def _feed(number: int, newest: int) -> bytes:
    texts = corpus("train")[0]

    def entry(place: int) -> str:
        text = escape(as_xml(texts[(number * 53 + place) % len(texts)][:_CHARACTERS]))
        link = f"https://example.org/{number}/{place}"
        return tagged(guid=link, link=link, title=f"Post {place} of feed {number}", description=text)

    return rss(*map(entry, range(newest, newest - _ENTRIES, -1)), title=f"Feed {number}")


def _cpu_seconds(server: Embedded) -> float:
    process = psutil.Process(server.process.pid)
    return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children()))


def _looks(server: Embedded) -> float:
    samples = (sample for family in text_string_to_metric_families(server.metrics()) for sample in family.samples)
    return sum(sample.value for sample in samples if sample.name == "likewire_webfeed_looks_total")


def _round(server: Embedded, opml: str, feeds: int) -> float:
    """Following a feed again asks for a look at once. That request's own cost is counted too."""
    looks = _looks(server)
    before = _cpu_seconds(server)
    server.call("POST", "/v1/webfeeds", 201, json={"opml": opml})
    until(lambda: _looks(server) >= looks + feeds, seconds=900, pause=1)
    sleep(2)  # for the last entries to be encoded and archived
    assert not server.call("GET", "/v1/status", 200)["webfeeds"]["failing"]
    return _cpu_seconds(server) - before


def run(scale: float) -> Iterator[Row]:
    feeds = scaled(1000, scale)
    every = Settings.model_fields["webfeed_seconds"].default
    with (
        tempfile.TemporaryDirectory() as folder,
        serving() as site,
        embedded(Path(folder), webfeed_networks="127.0.0.1", webfeed_seconds=86_400) as server,
    ):
        opml = write_opml(Outline(f"{site.url}/{number}") for number in range(feeds))
        site.bodies = {f"/{number}": _feed(number, _ENTRIES) for number in range(feeds)}
        first = _round(server, opml, feeds)
        until(lambda: not any(each["lag"] for each in server.call("GET", "/v1/status", 200)["services"]), pause=1)
        sleep(_IDLE_SECONDS)
        start = monotonic()
        before = _cpu_seconds(server)
        sleep(_IDLE_SECONDS)
        idle = (_cpu_seconds(server) - before) / (monotonic() - start)
        note = f"The first look took {first:.0f} s. Between looks the whole server takes {100 * idle:.1f}%"
        yield Row(
            f"{feeds:,} web feeds, none changed", "% of a core", 100 * _round(server, opml, feeds) / every, at_most=5
        )
        site.bodies = {f"/{number}": _feed(number, _ENTRIES + 2) for number in range(feeds)}
        share = 100 * _round(server, opml, feeds) / every
        yield Row(f"{feeds:,} web feeds, each with two new entries", "% of a core", share, at_most=5, note=note)
