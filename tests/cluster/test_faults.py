"""Under steady publishing, with open streams, every acknowledged document is delivered once, whatever happens.

`steady` makes that check as each block ends.
"""

import asyncio
import shutil
import time
from contextlib import nullcontext

import pytest
import redis
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from likewire.messages.matches import shard_of
from likewire.webfeeds.opml import Outline, write_opml
from likewire_services.runtime.settings import SERVICES
from likewire_services.storage import log
from likewire_services.storage.kafka.creation import topic_name
from likewire_services.storage.kafka.log_settings import topic_settings
from likewire_services.storage.kafka.logs import open_kafka
from support import general, toy
from support.backends import admin, read
from support.servers import Caller
from support.traffic import PARTITIONS, patiently, publishers, steady
from support.waits import eventually, until
from support.web_feeds import rss, serving, story

pytestmark = pytest.mark.server

SETTINGS = {"webfeed_networks": "127.0.0.1", "webfeed_seconds": 1}
STAGES = ("topic-identification", "document-extension")


def numbered(number, services=SERVICES):
    return [f"{service}-{number}" for service in services]


def each_does_work(server, replicas):
    before = {name: server.metric(name, "likewire_processed_documents_total") for name in replicas}
    until(lambda: all(server.metric(n, "likewire_processed_documents_total") > before[n] for n in replicas), pause=0.5)


def exits(server):
    return {name: server.supervisor.exits(name) for name in server.supervisor.names()}


@pytest.mark.parametrize("service", SERVICES)
def test_kill_9_of_a_service(server, space, service):
    with steady(space):
        server.crash(f"{service}-1")
        server.start()


def test_replicas_added_and_removed_twice(server, space):
    # The first replicas go first, so the readers must move. The first gateway is the public address, and stays.
    firsts = numbered(1, SERVICES[1:])
    seconds = numbered(2)
    with steady(space) as traffic:
        for added, removed in ((seconds, firsts), (firsts, seconds)):
            server.start(*added)
            each_does_work(server, numbered(1, STAGES) + numbered(2, STAGES))
            assert server.stop(*removed) == dict.fromkeys(removed, 0)
            traffic.flows()


def test_replicas_frozen_past_their_session_and_thawed(server, space):
    services = (*STAGES, "cascade-selection")
    server.start(*numbered(2, services))
    with steady(space) as traffic:
        each_does_work(server, numbered(1, services) + numbered(2, services))
        with server.frozen(*numbered(1, services)):
            traffic.flows()  # in every partition, so the groups have given up on them
        each_does_work(server, numbered(1, services))


def test_the_broker_killed_and_restarted(server, space):
    before = exits(server)
    with steady(space):
        server.crash("kafka-1")
    assert exits(server) == before | {"kafka-1": before["kafka-1"] + 1}


def test_the_broker_frozen_and_thawed(server, space):
    """Writes that were refused land after all, and are sent again."""
    with steady(space), server.frozen("kafka-1"):
        for _ in range(2):
            server.call("POST", "/v1/withdrawals", 503, json={"items": [{"id": "refused"}]})


def test_with_kafka_down_the_gateway_refuses_quickly_and_all_recovers_unaided(server, space):
    publisher = space.as_("impatient", "publisher")
    before = exits(server)
    body = {"items": [{"id": "refused"}]}
    waits = []
    server.start("document-extension-2")
    with steady(space):
        each_does_work(server, ["document-extension-2"])
        server.kill("kafka-1")
        # Long enough for every session to end and for the gateway to stop trusting its tokens.
        limit = time.monotonic() + server.settings.patience_seconds + 2
        while time.monotonic() < limit:
            for caller in (publisher, server):
                answer = caller.http.post("/v1/withdrawals", json=body)
                assert (answer.status_code, answer.json()["code"]) == (503, "unavailable")
                assert "retry-after" in answer.headers
                waits.append(answer.elapsed.total_seconds())
        assert server.http.get("/readyz").status_code == 503
        assert server.stop("document-extension-2") == {"document-extension-2": 0}
        server.start("kafka-1")
    print(f"the slowest 503 took {max(waits):.1f} s")
    assert max(waits) < 20  # the deadline is 5 s; aiokafka alone would never answer
    assert exits(server) == before | {"kafka-1": 0}


@pytest.mark.parametrize(("fault", "seed"), [("flushed", 100), ("frozen", 200), ("stopped", 300)])
def test_redis_away(server, space, fault, seed):
    """Redis is read only for a model that a replica has not met, so each fault comes with a new one."""
    model = toy.model(first=seed)

    def lookups(replica, **labels):
        return server.metric(replica, "likewire_cache_lookups_total", **labels)

    with steady(space) as traffic:
        earlier = lookups("cascade-selection-1")
        space.push(model)
        # It loads a pushed model unasked. After a flush, that would fill Redis again before the gateway looks.
        until(lambda: lookups("cascade-selection-1") > earlier)
        before = lookups("gateway-1", result="miss")
        if fault == "flushed":
            password = server.settings.redis_password.get_secret_value()
            with redis.Redis.from_url(server.settings.redis, password=password) as client:
                assert client.dbsize() > 0
                client.flushall()
        elif fault == "stopped":
            server.stop("redis")
        with server.frozen("redis") if fault == "frozen" else nullcontext():
            traffic.model = model
            traffic.flows()
        assert lookups("gateway-1", result="miss") - before == len(model.parts)


def test_a_selection_replicas_disk_wiped(server, space):
    with steady(space):
        server.kill("cascade-selection-1")
        shutil.rmtree(server.plan.programs["cascade-selection-1"].folder)
        server.start("cascade-selection-1")


def test_streams_outlast_their_writer_a_replay_and_a_rebuilt_archive(server):
    space = patiently(lambda: server.new_space(general.model()))
    subscription = space.subscribe(general.sailing())
    senders = publishers(space)
    batches = iter(range(0, 4000, 40))

    def publish():
        for sender in senders:
            sender.publish(general.texts(40, next(batches)))

    repositories = ["keyword-repository-1", "keyword-repository-2"]
    publish()
    patiently(lambda: space.feed(subscription))
    server.kill(repositories[0])
    publish()
    publish()
    assert sum(map(len, patiently(lambda: general.batches(space)))) == 360

    server.start(*repositories, "document-extension-2", "cascade-selection-2")
    before = patiently(lambda: general.stream_of(space)).id
    publish()
    server.crash("document-extension-1")
    until(lambda: publish() or patiently(lambda: general.stream_of(space)).id != before, pause=3)
    feed = patiently(lambda: space.feed(subscription))
    # Only one publisher's documents have an order.
    assert sorted(general.told(feed)) == sorted(general.matched_by_the_library(space, subscription))

    server.kill("cascade-selection-1", "cascade-selection-2")
    shutil.rmtree(server.plan.programs["cascade-selection-1"].folder)
    server.start("cascade-selection-1")
    assert general.without_cursors(patiently(lambda: space.feed(subscription))) == general.without_cursors(feed) != []


async def compact(settings, specs):
    """Hurry the broker's own cleaner, and wait until it has dropped records, tombstones included."""
    hurried = {"segment.ms": "100", "min.cleanable.dirty.ratio": "0", "delete.retention.ms": "0"}
    async with admin(settings) as client, open_kafka(settings) as logs:
        await client.alter_configs(
            [
                ConfigResource(
                    ConfigResourceType.TOPIC,
                    topic_name(settings, spec),
                    {each.name: str(each.value) for each in topic_settings(spec, 1, 1)} | hurried,
                )
                for spec in specs
            ]
        )
        for spec in specs:
            [end] = await logs[spec].ends()

            async def is_compact(each=logs[spec], end=end):
                await each.append(None, key=b"ends the segment")
                old = [entry for entry in await read(each) if entry.offset < end]
                return len(old) == len({entry.key for entry in old if entry.value is not None}) < end

            await eventually(is_compact, pause=0.5)


def test_a_cold_start_after_compaction(server, space, sailing):
    revoked = space.call("POST", "/v1/tokens", 201, json={"principal": "gone", "roles": ["subscriber"]})
    space.call("DELETE", f"/v1/tokens/{revoked['id']}", 204)
    deleted = space.subscribe(sailing)
    changed = space.subscribe(sailing)
    space.call("DELETE", f"/v1/subscriptions/{deleted}", 204)
    space.call("PUT", f"/v1/subscriptions/{changed}", 200, json={"profile": sailing.to_dict(), "name": "changed"})
    for model in (space.push(toy.model(first=100))["id"], space.model.id):
        space.call("PUT", "/v1/models/current", 200, json={"id": model})
    with steady(space):
        asyncio.run(compact(server.settings, (log.TOKENS, log.SUBSCRIPTIONS, log.MODELS)))
        server.kill(*numbered(1), "redis")
        for name in numbered(1):
            shutil.rmtree(server.plan.programs[name].folder)
        server.start()
        assert patiently(lambda: space.call("GET", f"/v1/subscriptions/{changed}", 200))["name"] == "changed"
        space.call("GET", f"/v1/subscriptions/{deleted}", 404)
        Caller(space.url, revoked["token"]).call("GET", "/v1/whoami", 401)
        assert [model["state"] for model in space.call("GET", "/v1/models", 200)["items"]] == ["active", "live"]


def follow_in_every_shard(space, site):
    """Twelve feeds, or more if need be: their ids hash the site's port, so twelve may all fall to one collector."""
    name = space.call("GET", "/v1/whoami", 200)["space"]
    feeds = []
    while len({shard_of(f"{name}/{feed['id']}", PARTITIONS) for feed in feeds}) < PARTITIONS:
        numbers = range(len(feeds), len(feeds) + 12)
        opml = write_opml(Outline(f"{site.url}/{number}", f"Feed {number}") for number in numbers)
        feeds += space.call("POST", "/v1/webfeeds", 201, json={"opml": opml})["items"]
    return feeds


def test_collectors_share_the_feeds_and_each_story_alerts_once_through_a_kill(server, space, sailing):
    candidates = toy.texts("sport/sailing", 80, first=2000)
    texts = [text for text in candidates if sailing.matches([toy.model().encode(f"Race\n\n{text}")])[0]]
    subscription = space.subscribe(sailing)
    server.start("collector-2")
    with serving() as site:

        def offer(numbers):  # every feed carries every story
            site.body = rss(*(story(number, texts) for number in numbers))

        def alerted(count):
            until(lambda: len(space.feed(subscription)) >= count)
            looks = len(site.requests)
            until(lambda: len(site.requests) > looks + 2 * len(feeds))
            assert sorted(alert["title"] for alert in space.feed(subscription)) == [f"Race {n}" for n in range(count)]

        offer(())
        feeds = follow_in_every_shard(space, site)

        def shares():
            return [server.metric(f"collector-{number}", "likewire_webfeeds") for number in (1, 2)]

        until(lambda: sum(shares()) == len(feeds) and all(shares()))
        offer(range(3))
        alerted(3)
        offer(range(6))
        server.kill("collector-1")
        until(lambda: server.metric("collector-2", "likewire_webfeeds") == len(feeds))
        alerted(6)
        for feed in feeds:
            space.call("DELETE", f"/v1/webfeeds/{feed['id']}", 204)
