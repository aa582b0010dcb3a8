"""Logs of three partitions that releases wrote before matches were kept. tools/samples/release.py made them."""

import json
import shutil
from pathlib import Path

import pytest

from likewire.messages.cursor import Cursor
from support import toy
from support.in_process import serving
from support.samples import FOR_EVER

RELEASES = Path(__file__).parent / "releases"


async def read(http, id_, after=None):
    page = await http.get(f"/v1/subscriptions/{id_}/feed", params={"after": after} if after else {})
    page = page.raise_for_status().json()
    assert not page["gap"]
    return page["items"] and page["items"] + await read(http, id_, page["cursor"])


def contents(feed):
    return [(each["id"], each["revision"], each["document"], each["code"], round(each["score"], 3)) for each in feed]


@pytest.mark.parametrize("release", ["80dfcf8", "4424dc4"])
async def test_feeds_and_cursors_go_on_through_the_upgrade_an_edit_and_a_rebuild(tmp_path, release):
    stored = json.loads((RELEASES / release / "expected.json").read_bytes())
    shutil.copyfile(RELEASES / release / "logs.sqlite", tmp_path / "logs.sqlite")
    assert all(Cursor.parse(stored["from-now"]["feed"][-1]["cursor"]).positions)

    async def assert_goes_on(http, added):
        for name, subscription in stored.items():
            feed = subscription["feed"]
            for count, cursor in enumerate([None, *(each["cursor"] for each in feed)]):
                rest = await read(http, subscription["id"], cursor)
                old = [each for each in rest if each["publisher"] != "operator"]
                assert contents(old) == contents(feed[count:])
                assert [each["document"] for each in rest if each not in old] == added.get(name, [])

    added = {"from-now": ["loaf"], "backfilled": ["boat"], "edited": ["loaf"]}
    async with serving(tmp_path, retention_seconds=FOR_EVER) as (_, http, _):
        await assert_goes_on(http, {})
        await http.put(f"/v1/subscriptions/{stored['from-now']['id']}", json={"texts": toy.texts("home/baking", 5)})
        topics = {"boat": "sport/sailing", "loaf": "home/baking"}
        items = [{"id": name, "text": toy.text(topic, 1000)} for name, topic in topics.items()]
        await http.post("/v1/documents", json={"items": items})
        await assert_goes_on(http, added)
    for name in ("archive", "copies"):
        shutil.rmtree(tmp_path / name)
    async with serving(tmp_path, retention_seconds=FOR_EVER) as (_, http, _):
        await assert_goes_on(http, added)
