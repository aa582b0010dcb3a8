"""Counts and the inbox against the feeds, on the embedded runtime with three partitions, in the test's own loop."""

import asyncio
import random
from collections import defaultdict

from likewire.errors import Unavailable
from likewire.messages.cursor import Cursor
from likewire_services.cascade_selection import backfills, feed_ranges, inbox, match_index, unread
from likewire_services.cascade_selection.backfills import Backfills
from likewire_services.storage.clock import Cutoff
from support import toy
from support.in_process import gateway_of, serving, write


async def get(http, path, **params):
    given = {name: value for name, value in params.items() if value is not None}
    return (await http.get(f"/v1/{path}", params=given)).raise_for_status().json()


async def subscribe(http, topic="sport/sailing", **fields):
    profile = toy.model().profile(toy.texts(topic, 5), strictness="many").to_dict()
    return (await http.post("/v1/subscriptions", json={"profile": profile, **fields})).raise_for_status().json()["id"]


async def listed(http, **params):
    items = []
    page = {"next": None}
    while (page := await get(http, "inbox", before=page["next"], **params))["next"]:
        items += page["items"]
    return items + page["items"]


async def publish(http, rng, token):
    """Ids repeat, so some are revisions."""
    topics = rng.choices(["sport/sailing", "home/baking", "science/space"], k=rng.randint(1, 12))
    items = [{"id": str(rng.randrange(60)), "text": toy.text(topic, rng.randrange(999))} for topic in topics]
    path = "/v1/withdrawals" if rng.random() < 0.15 else "/v1/documents"
    items = [{"id": item["id"]} for item in items] if path == "/v1/withdrawals" else items
    (await http.post(path, json={"items": items}, headers={"Authorization": f"Bearer {token}"})).raise_for_status()


async def assert_agrees_with_the_feeds(http):
    expected = defaultdict(dict)
    for subscription in (await get(http, "subscriptions"))["items"]:
        feed = f"subscriptions/{subscription['id']}/feed"
        rest = [item["id"] for item in (await get(http, feed, after=subscription["read"], limit=1000))["items"]]
        assert subscription["unread"] == len(rest)
        for item in (await get(http, feed, limit=1000))["items"]:
            expected[item["id"]][subscription["id"]] = item["score"], item["id"] in rest
    items = await listed(http, limit=40)
    found = {item["id"]: {m["id"]: (m["score"], m["unread"]) for m in item["subscriptions"]} for item in items}
    assert len(items) == len(found) and found == expected
    times = [item["published_at"] for item in items]
    assert times == sorted(times, reverse=True)
    only_unread = await listed(http, limit=40, unread=True)
    assert [(each["id"], len(each["subscriptions"])) for each in only_unread] == [
        (each["id"], len(each["subscriptions"])) for each in items if each["unread"]
    ]
    return items


async def test_counts_and_the_inbox_agree_with_the_feeds_whatever_happens(tmp_path, monkeypatch):
    monkeypatch.setattr(match_index, "_BLOCK_MATCHES", 16)
    monkeypatch.setattr(backfills, "_STEP_BATCHES", 3)
    monkeypatch.setattr(feed_ranges, "_FEEDS_IN_A_TURN", 3)
    monkeypatch.setattr(inbox, "_STEP_MATCHES", 5)
    monkeypatch.setattr(inbox, "_PAGE_MATCHES", 30)
    rng = random.Random(0)
    async with serving(tmp_path) as (process, http, first):
        bodies = [{"principal": f"p{number}", "roles": ["publisher"]} for number in range(9)]
        tokens = [(await http.post("/v1/tokens", json=body)).json()["token"] for body in bodies]
        ids = [first]
        for step in range(6):
            for _ in range(6):
                await publish(http, rng, rng.choice(tokens))
            topic = rng.choice(["sport/sailing", "home/baking"])
            if step % 3 == 2:
                body = {"texts": toy.texts(topic, 5), "since": rng.choice(["now", "earliest"])}
                (await http.put(f"/v1/subscriptions/{rng.choice(ids)}", json=body)).raise_for_status()
            else:
                ids.append(await subscribe(http, topic, since=["earliest", "now"][step % 2]))
            items = await assert_agrees_with_the_feeds(http)
            path = "/v1/inbox/read" if step % 4 == 1 else f"/v1/subscriptions/{rng.choice(ids)}/read"
            (await http.put(path, json={"cursor": rng.choice(items)["cursor"]})).raise_for_status()
            if step % 2:
                await process.public.state.cascade_selection.store.write()
        before = await assert_agrees_with_the_feeds(http)
        assert len(before) > 50 and {item["unread"] for item in before} == {True, False}
        assert all(Cursor.parse(before[0]["cursor"]).positions)
    async with serving(tmp_path) as (_, http, _):
        assert await assert_agrees_with_the_feeds(http) == before


async def test_a_long_backfill_goes_on_where_the_last_request_left_it(tmp_path, monkeypatch):
    search = Backfills.search
    steps = asyncio.Semaphore(0)

    async def rationed(self, share, wanted):
        await steps.acquire()
        await search(self, share, wanted)

    monkeypatch.setattr(Backfills, "search", rationed)
    monkeypatch.setattr(backfills, "_STEP_BATCHES", 2)
    for module in (unread, inbox):
        monkeypatch.setattr(module, "BACKFILL_SECONDS", 0.5)
    async with serving(tmp_path) as (process, http, first):
        for name in "abc":
            await write(process, [name])
        late = await subscribe(http, since="earliest")
        page = await get(http, "inbox")
        assert page["items"] == [] and page["next"]

        steps.release()
        counts = {each["id"]: each["unread"] for each in (await get(http, "subscriptions"))["items"]}
        assert counts == {first: 3, late: None}
        page = await get(http, "inbox", before=page["next"])
        assert [item["document"] for item in page["items"]] == ["c", "b"] and page["next"]

        steps.release()
        assert (await get(http, f"subscriptions/{late}"))["unread"] == 3
        assert [item["document"] for item in (await get(http, "inbox", before=page["next"]))["items"]] == ["a"]


async def test_expired_documents_are_not_counted_and_an_outage_gives_no_count(tmp_path, monkeypatch):
    async with serving(tmp_path) as (process, http, id_):
        selection = process.public.state.cascade_selection
        await write(process, ["old", "old too"])
        assert (await get(http, f"subscriptions/{id_}"))["unread"] == 2
        selection._archive.expire(Cutoff(float("inf"), float("inf")))
        await write(process, ["new"])
        assert (await get(http, f"subscriptions/{id_}"))["unread"] == 1
        assert [item["document"] for item in await listed(http)] == ["new"]

        async def down(request):
            raise Unavailable("it is down")

        monkeypatch.setattr(selection.selector, "count_unread", down)
        assert [each["unread"] for each in (await get(http, "subscriptions"))["items"]] == [None]


async def test_read_positions_take_one_entry_each_and_go_with_their_subscriptions(tmp_path):
    async with serving(tmp_path) as (process, http, first):
        table = gateway_of(process).read_positions._table
        second = await subscribe(http)
        for name in "abcd":
            await write(process, [name])
            path = "/v1/inbox/read" if name in "ac" else f"/v1/subscriptions/{first}/read"
            await http.put(path, json={"cursor": (await get(http, "inbox"))["cursor"]})
        assert table.count() == 2
        await http.delete(f"/v1/subscriptions/{first}")
        assert (await get(http, f"subscriptions/{second}"))["unread"] == 1
        await http.delete(f"/v1/subscriptions/{second}")
        assert table.count() == 0
