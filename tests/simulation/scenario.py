"""One run: clients act while faults strike, then all is calm, and then the promises are checked."""

import asyncio
import gc
import random
import tempfile
import traceback
from collections import Counter
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pytest
import structlog

from likewire.matching.engine import warm_up
from likewire_services.app import wiring
from likewire_services.cascade_selection import feed_reading, listeners, match_index, match_store, space_matching
from likewire_services.cascade_selection import service as selection_service
from likewire_services.notifier import feeds, hub, hubs
from likewire_services.notifier.pushing import outlets
from likewire_services.runtime import stamping
from likewire_services.runtime.scheduler import Scheduler
from likewire_services.runtime.settings import Settings
from likewire_services.storage import log
from likewire_services.storage.waiting import every
from simulation import materials
from simulation.clients import Operator, Publisher, Receiver, Subscriber, now
from simulation.memory_logs import Broker
from simulation.nodes import GATEWAY, NOTIFIER, REPOSITORY, SELECTION, STAGES, Cluster
from simulation.promises import Broken, Promises, Space, check_same
from simulation.virtual_time import VirtualLoop

_TOKEN = "t" * 32
_FAULTY_SECONDS = 6
_SETTLING_SECONDS = 2  # for event streams and pushes, once the feeds are up to date
_MOST_SECONDS = 120
_FOLDERS = "/dev/shm" if Path("/dev/shm").is_dir() else None  # on a disk, most of the time would go to fsync
_STRIKES = {
    "crash": 3, "wiped disk": 1, "stalled link": 5, "slow log": 5, "frozen node": 2, "rebalance": 5, "compaction": 1,
}  # fmt: skip
# What is in these must be known before a document is judged or delivered. Versions race the most.
_RACING_LOGS = [log.VERSIONS, log.VERSIONS, log.VERSIONS, log.SUBSCRIPTIONS, log.MATCHES, log.EXTENDED, log.STREAMS]

# A run has some dozens of documents. In half of the runs each of these bounds is so small that they meet it.
_SMALL_BOUNDS = [
    (space_matching, "_STEP_DOCUMENTS", 2),
    (space_matching, "_STEP_MATCHES", 3),
    (space_matching, "_REFRESHED_IN_A_TURN", 1),
    (match_store, "_GATHERED_RECORDS", 4),
    (match_index, "_BLOCK_MATCHES", 4),
    (feed_reading, "_STEP_DOCUMENTS", 2),
    (listeners, "_TURN_MATCHES", 2),
    (listeners, "_MOST_QUEUED", 6),
    (listeners, "_MOST_AT_JOINING", 3),
    (hub, "_MOST_WAITING", 2),
    (hub, "_SUBSCRIPTIONS_AT_ONCE", 1),
    (hubs, "_MOST_SHARING", 1),
    (feeds, "_CATCH_UP_PAGE", 3),
]


class Outcome(NamedTuple):
    seed: int
    promise: str | None  # the one that was broken
    detail: str
    trace: str
    happened: Counter


class Scenario:
    def __init__(self, broker, receiver, folder):
        self._rng = broker.rng
        self._broker = broker
        self._receiver = receiver
        self._failure = asyncio.get_running_loop().create_future()
        settings = Settings(
            data=folder,
            operator_token=_TOKEN,
            secrets_key=_TOKEN,
            model=folder / "model",
            stream_renewal_seconds=4,
            push_retry_seconds=0.5,
            webhook_networks="127.0.0.1",
        )
        self._first_model = self._rng.choice(list(materials.models()))
        settings.model.write_bytes(materials.models()[self._first_model].to_bytes())
        self._cluster = Cluster(broker, settings, self.fail)
        self._operators = []
        self._publishers = []
        self._subscribers = []

    def fail(self, error):
        if not self._failure.done():
            self._failure.set_result(error)

    async def run(self):
        playing = asyncio.create_task(self._play())
        await asyncio.wait([playing, self._failure], timeout=_MOST_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        for node in list(self._cluster.nodes):
            self._cluster.kill(node)
        if self._failure.done():
            raise self._failure.result()
        if not playing.done():
            raise Broken("progress", f"clients still wait after {_MOST_SECONDS} s")
        playing.result()

    async def _play(self):
        await self._set_up()
        calm_at = now() + _FAULTY_SECONDS
        async with asyncio.TaskGroup() as readers:
            listening = [readers.create_task(each.listen(calm_at)) for each in self._subscribers]
            async with asyncio.TaskGroup() as tasks:
                self._broker.fault_rate = self._rng.choice([0.005, 0.02, 0.05])
                for client in self._publishers + self._subscribers:
                    tasks.create_task(self._keep(client.act, 0.7, calm_at))
                tasks.create_task(self._keep(self._change_model, 6, calm_at))
                await self._keep(partial(self._strike, tasks), 0.4, calm_at)
                self._broker.fault_rate = 0
            await self._check()
            for task in listening:
                task.cancel()

    async def _set_up(self):
        rng = self._rng
        cluster = self._cluster
        spare = rng.choice([[], [GATEWAY], [NOTIFIER], [SELECTION]])
        for service in [GATEWAY, *STAGES, SELECTION, SELECTION, REPOSITORY, NOTIFIER, *spare]:
            cluster.start(service)
        while not all(node.is_ready() for node in cluster.nodes):
            await asyncio.sleep(0.05)
        first = Operator(cluster, Space("default", _TOKEN, [self._first_model]))
        self._operators.append(first)
        if rng.random() < 0.3:
            second = Operator(cluster, Space("other", await first.new_token("owner", "operator", space="other")))
            await second.activate(rng.choice(list(materials.models())))
            self._operators.append(second)
        for number in range(3):
            operator = self._operators[number % len(self._operators)]
            name = f"p{rng.randrange(10)}{number}"  # it chooses the partition
            self._publishers.append(
                Publisher(cluster, operator.space, await operator.new_token(name, "publisher"), name)
            )
            self._subscribers.append(Subscriber(cluster, operator.space, f"s{rng.random()}"))
        await self._subscribers[0].subscribe()

    async def _keep(self, act, mean_seconds, until):
        while (pause := self._rng.expovariate(1 / mean_seconds)) < until - now():
            await asyncio.sleep(pause)
            await act()
        await asyncio.sleep(until - now())

    async def _change_model(self):
        self._broker.happened["model change"] += 1
        await self._rng.choice(self._operators).activate(self._rng.choice(list(materials.models())))

    async def _strike(self, tasks):
        rng = self._rng
        cluster = self._cluster
        node = rng.choice(rng.choice([cluster.nodes, cluster.replicas(SELECTION) or cluster.nodes]))
        [kind] = rng.choices(list(_STRIKES), list(_STRIKES.values()))
        self._broker.happened[kind] += 1
        seconds = rng.uniform(0.1, 2)
        if kind in ("crash", "wiped disk"):
            tasks.create_task(cluster.crash(node, seconds, wipe=kind == "wiped disk"))
        elif kind == "compaction":
            self._broker.compact()
        elif kind == "slow log":
            spec = rng.choice(_RACING_LOGS)
            for each in cluster.nodes:
                each.logs[spec].fetches.stalled_until = now() + seconds
            tasks.create_task(asyncio.sleep(seconds))
        else:
            links = node.logs.links()
            stalled = {"stalled link": rng.sample(links, len(links) // 4), "frozen node": links}
            for link in stalled.get(kind, [node.logs.membership]):
                link.stalled_until = now() + seconds
            if kind != "stalled link":  # the node goes on with its old share for a while
                for group in self._broker.groups:
                    self._broker.rebalance(group)
            tasks.create_task(asyncio.sleep(seconds))

    async def _check(self):
        cluster = self._cluster
        for publisher in self._publishers:  # whatever state the faults left, new documents must get through it
            await publisher.publish()
        existing = [each for each in self._subscribers if each.exists]
        for subscriber in existing:
            while not await subscriber.read_page(100):
                pass
        await asyncio.sleep(_SETTLING_SECONDS)

        self._broker.compact()
        rebuilt = cluster.start(SELECTION)
        feeds = {}
        for replica in cluster.replicas(SELECTION):
            cluster.pinned[SELECTION] = replica
            for subscriber in existing:
                feed = await subscriber.feed()
                promise = "same after a rebuild" if replica is rebuilt else "same from every replica"
                check_same(feeds.setdefault(subscriber, feed), feed, promise)
        for subscriber, feed in feeds.items():
            if feed:
                read = self._rng.randrange(len(feed))
                check_same(feed[read + 1 :], await subscriber.feed(feed[read]["cursor"]), "exactly the rest")
        for operator in self._operators:
            await self._check_space(operator, feeds)

    async def _check_space(self, operator, feeds):
        archived = await operator.archived()
        for coded in archived.values():
            await operator.fetch_stream(coded.model, coded.stream)
        promises = Promises(operator.space, archived)
        for subscriber in (each for each in self._subscribers if each.space is operator.space):
            subscription = subscriber.subscription
            feed = feeds.get(subscriber)
            pushed = self._receiver.events.get(subscription.id, [])
            got = [*subscriber.paged, *subscriber.streamed, *(event["data"] for event in pushed)]
            for notification in got:
                await operator.fetch_stream(notification["model"], notification.get("stream"))
            if feed is not None:
                promises.check_feed(subscription, feed)
            promises.check_reader(subscription, subscriber.paged, feed)
            promises.check_reader(subscription, subscriber.streamed, feed)
            if subscription.pushes:
                promises.check_pushes(subscription, pushed, feed)
            self._broker.happened["notification"] += len(got)
            self._broker.happened["push"] += len(pushed)
        self._broker.happened["renewed stream"] += max(0, len(operator.space.streams) - 1)


def _shrink(patch, rng, loop):
    """Bring the services' bounds and periods down to the size of a run."""
    for module, name, value in _SMALL_BOUNDS:
        if rng.random() < 0.5:
            patch.setattr(module, name, value)
    patch.setattr(selection_service, "every", lambda seconds, job: every(1.5 if seconds == 60 else seconds, job))
    patch.setattr(stamping, "_TRUSTED_SECONDS", 0.1)  # in proportion to a stream's notice
    reading_seconds = rng.choice([0, 0.006])

    def clock():
        """Work takes no virtual time, so without this no turn would ever run out."""
        loop.clock.now += reading_seconds * rng.random() ** 4
        return loop.time()

    patch.setattr(wiring, "Scheduler", partial(Scheduler, clock=clock))


async def _run(broker, patch, folder):
    receiver = Receiver(broker)
    scenario = Scenario(broker, receiver, folder)

    def fail_on_error(_, level, event):
        if level in ("error", "exception"):
            scenario.fail(Broken("no error is logged", event))
        raise structlog.DropEvent

    structlog.configure([fail_on_error])
    patch.setattr(outlets, "Webhooks", lambda settings: receiver)
    await scenario.run()


def _leaf(error):
    return _leaf(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error


def prepare():
    """Once in a process, before its first run."""
    materials.models()
    warm_up()
    gc.freeze()  # or each full collection would walk all that was imported
    gc.set_threshold(50_000)


def simulate(seed, plant=None):
    """It patches the clocks, so give it a process of its own. `plant` is given the patcher, to put a fault in."""
    rng = random.Random(seed)
    broker = Broker(rng, partitions=3)
    loop = VirtualLoop(rng)
    numbers = count()
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory(dir=_FOLDERS) as folder:
        loop.stand_in(patch)
        _shrink(patch, rng, loop)
        materials.share_between_runs(patch)
        # The hub keeps readers in sets, whose order would otherwise follow their addresses.
        patch.setattr(hub.SubscriptionReader, "__hash__", lambda self: vars(self).setdefault("hash", next(numbers)))
        if plant:
            plant(patch)
        promise = None
        detail = ""
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            try:
                runner.run(_run(broker, patch, Path(folder)))
            except Exception as error:
                promise = getattr(_leaf(error), "promise", "no failure")
                detail = "".join(traceback.format_exception(_leaf(error)))
            trace = broker.trace.hexdigest()
    return Outcome(seed, promise, detail, trace, broker.happened)
