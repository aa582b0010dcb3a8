"""Many subscriptions at one receiver that is down."""

import asyncio
import socket

from likewire_services.notifier.pushing.webhooks import Webhooks
from likewire_services.notifier.reader import SubscriptionReader
from support import toy
from support.in_process import serving, write
from support.receivers import receiving

SETTINGS = {"webhook_networks": "127.0.0.1", "push_retry_seconds": 0.05}
MANY = 12


async def subscribe(http, url):
    profile = toy.model().profile(toy.texts("sport/sailing", 5), strictness="many").to_dict()
    body = {"profile": profile, "deliver": {"to": "webhook", "url": url}, "since": "earliest"}
    return (await http.post("/v1/subscriptions", json=body)).json()["id"]


async def states(http, ids, condition):
    async with asyncio.timeout(30):
        while True:
            shown = [(await http.get(f"/v1/subscriptions/{id_}/delivery")).json() for id_ in ids]
            if all(map(condition, shown)):
                return shown
            await asyncio.sleep(0.02)


async def test_a_dead_receiver_costs_one_probe_of_one_notification_and_loses_nothing(tmp_path, monkeypatch):
    attempts = []
    pages = []
    send = Webhooks.send
    take = SubscriptionReader.take
    monkeypatch.setattr(Webhooks, "send", lambda self, s, e: attempts.append(s.id) or send(self, s, e))
    monkeypatch.setattr(SubscriptionReader, "take", lambda *a: pages.append(page := take(*a)) or page)
    with receiving() as receiver, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # held, and never listened on
        receiver.statuses["/down"] = 503
        async with serving(tmp_path, **SETTINGS) as (process, http, _):
            await write(process, ["a", "b", "c"])
            at_url = [await subscribe(http, receiver.url("/down")) for _ in range(MANY)]
            at_host = [await subscribe(http, f"http://127.0.0.1:{closed.getsockname()[1]}/{n}") for n in range(MANY)]
            for ids, reason in ((at_url, "answered 503"), (at_host, "takes no connection")):
                shown = await states(http, ids, lambda each: each["failures"] >= 10)
                assert all(reason in each["error"] for each in shown)
                retries = sum(each["failures"] - 1 for each in shown)
                assert sum(map(attempts.count, ids)) - MANY < retries / 3
            assert max(len(page.deliveries) for page in pages) == 1

            await states(http, [await subscribe(http, receiver.url("/up"))], lambda each: each["delivered"] == 3)
            receiver.statuses = {}
            await states(http, at_url, lambda each: (each["state"], each["delivered"]) == ("ok", 3))
    assert sorted(receiver.documents(3 * MANY, "/down")) == sorted("abc" * MANY)
