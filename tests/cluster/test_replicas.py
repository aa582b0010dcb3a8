"""Any replica answers for any other: nothing is routed by who asks."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import psutil
import pytest

from likewire.messages.batch import Batch, Item
from likewire.messages.packing import MSGPACK
from support import toy
from support.servers import Caller, notifications
from support.waits import until

pytestmark = pytest.mark.server

DOUBLED = ("gateway", "notifier", "cascade-selection", "keyword-repository")
SETTINGS = {"replicas": dict.fromkeys(DOUBLED, 2), "rate_limit": 0}


def test_a_subscription_made_just_before_a_publish_gets_it_1000_times_of_1000(server, space, sailing, boat):
    """It is made at one gateway, the document goes to the other, and the feed is read at once."""

    def trials(worker):
        gateways = [server.at(f"gateway-{number}", space) for number in (1, 2)]
        heard = 0
        for trial in range(125):
            here = gateways[trial % 2]
            there = gateways[1 - trial % 2]
            subscription = here.subscribe(sailing)
            there.publish({f"{worker}-{trial}": boat})
            heard += there.documents(subscription).count(f"{worker}-{trial}") == 1
        return heard

    with ThreadPoolExecutor(8) as threads:
        assert sum(threads.map(trials, range(8))) == 1000


def test_a_text_followed_at_once_by_its_withdrawal_never_stays(server, space, sailing, boat):
    subscription = space.subscribe(sailing)
    gateways = [server.at(f"gateway-{number}", space) for number in (1, 2)]
    for number in range(100):
        here = gateways[number % 2]
        there = gateways[1 - number % 2]
        items = [{"id": f"{fate}-{number}", "text": boat} for fate in ("withdrawn", "kept")]
        here.call("POST", "/v1/documents", 202, json={"items": items})
        there.call("DELETE", f"/v1/codes/withdrawn-{number}", 202)
    assert space.documents(subscription) == [f"kept-{number}" for number in range(100)]


def test_a_revoked_token_stops_working_on_every_replica_open_streams_included(server, space, sailing):
    made = space.call("POST", "/v1/tokens", 201, json={"principal": "ada", "roles": ["subscriber"]})
    ada = Caller(space.url, made["token"])
    subscription = ada.subscribe(sailing)
    routes = {"gateway": "/v1/whoami", "notifier": f"/v1/subscriptions/{subscription}/feed"}
    routes["keyword-repository"] = "/v1/models/current/manifest"
    calls = [(server.at(f"{service}-{n}", ada), route) for service, route in routes.items() for n in (1, 2)]
    assert [caller.http.get(route).status_code for caller, route in calls] == [200] * 6
    with ExitStack() as stack:
        streams = [stack.enter_context(caller.events(subscription)) for caller, _ in calls[:4]]
        assert all("id" in next(stream) for stream in streams)
        space.call("DELETE", f"/v1/tokens/{made['id']}", 204)
        for stream in streams:
            assert all("data" not in event for event in stream)  # and it ends
    until(lambda: [caller.http.get(route).status_code for caller, route in calls] == [401] * 6)


def test_a_reader_resumes_on_another_replica_with_no_gap_and_no_repeat(server, space, sailing, boat):
    subscription = space.subscribe(sailing)
    publishers = [space.as_(f"p{n}", "publisher") for n in range(4)]
    sent = []
    heard = []
    cursor = None
    for turn in range(12):
        # At half time the selection replica that both notifiers began with goes too.
        if turn == 6:
            server.kill("cascade-selection-1")
        with server.at(f"notifier-{1 + turn % 2}", space).events(subscription, cursor) as events:
            for number, publisher in enumerate(publishers):
                publisher.publish(batch := {f"{turn}-{number}-{item}": boat for item in range(3)})
                sent += batch
            heard += notifications(events, 7 if turn < 11 else len(sent) - len(heard))
            cursor = heard[-1]["cursor"]
    assert sorted(each["document"] for each in heard) == sorted(sent)
    assert space.feed(subscription, cursor) == []


def test_a_stalled_reader_takes_bounded_memory_and_delays_no_one(server, space, sailing, boat):
    stalled = [space.subscribe(sailing) for _ in range(10)]
    code = space.model.encode(boat)
    bulk = {"title": "t" * 500, "url": "https://example.org/" + "u" * 2000, "preview": "p" * 1000}
    names = ("gateway-1", "notifier-1", "notifier-2")
    processes = [psutil.Process(server.supervisor.pid(name)) for name in names]

    def stall(subscription):
        connection = socket.socket()
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        connection.connect(("127.0.0.1", httpx.URL(space.url).port))
        head = f"Host: likewire\r\nAuthorization: Bearer {space.token}\r\n\r\n"
        connection.sendall(f"GET /v1/subscriptions/{subscription}/events HTTP/1.1\r\n{head}".encode())
        assert connection.recv(12) == b"HTTP/1.1 200"
        return connection

    def memory_after(batches):
        """The live reader has each batch before the next is sent."""
        for batch in batches:
            items = [Item(f"{batch}-{number}", code, **bulk) for number in range(100)]
            body = Batch.of(items, space.model.id).to_bytes()
            space.call("POST", "/v1/codes", 202, content=body, headers={"Content-Type": MSGPACK})
            assert [each["document"] for each in notifications(live, 100)] == [item.id for item in items]
        return sum(process.memory_info().rss for process in processes)

    def handed_over():
        return sum(server.metric(name, "likewire_notifications_total") for name in names[1:])

    with ExitStack() as stack:
        live = stack.enter_context(space.events(space.subscribe(sailing)))
        for subscription in stalled:
            stack.enter_context(stall(subscription))
        # The system may enlarge each socket on the way to tens of megabytes.
        for first in range(0, 200, 20):
            before = handed_over()
            full = memory_after(range(first, first + 20))
            if handed_over() - before == 2000:  # to the live reader alone
                break
        growth = memory_after(range(200, 240)) - full
        assert sum(server.metric(name, "likewire_open_streams") for name in names[1:]) == 11
    owed = len(stalled) * 4000 * sum(map(len, bulk.values()))
    print(f"{growth / 1e6:.0f} MB more memory, for {owed / 1e6:.0f} MB more unread")
    assert growth < owed / 4


def test_a_cold_replica_gets_its_lists_from_redis_or_else_from_the_repository(server, sailing):
    def lookups_of_a_cold_gateway(model):
        """Only the model of `space` is new to it."""
        before = [server.metric("gateway-3", "likewire_cache_lookups_total", result=each) for each in ("hit", "miss")]
        server.at("gateway-3", space).publish({"d": toy.text("sport/sailing")}, model)
        after = [server.metric("gateway-3", "likewire_cache_lookups_total", result=each) for each in ("hit", "miss")]
        return after[0] - before[0], after[1] - before[1]

    one = toy.model(first=100)
    other = toy.model(first=200)
    space = server.new_space(one)
    space.push(other)
    server.start("gateway-3")
    with server.frozen("keyword-repository-1", "keyword-repository-2"):
        assert lookups_of_a_cold_gateway(one) == (len(one.parts), 0)
    server.stop("redis")
    assert lookups_of_a_cold_gateway(other) == (0, len(other.parts))


def test_sigterm_with_streams_open_ends_them_and_exits_cleanly(server, space, sailing):
    subscription = space.subscribe(sailing)
    for name in ("notifier-2", "gateway-2"):
        with server.at(name, space).events(subscription) as events:
            next(events)
            assert server.stop(name) == {name: 0}
            assert all("data" not in event for event in events)  # a cut connection would raise
