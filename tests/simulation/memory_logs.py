"""The protocol of storage/log.py in memory, using every liberty that it allows.

Calls are late, an append that fails may have landed, a follower gets any part of what is new, a stage replays, and each
member of a group hears of a rebalance at another moment.
"""

import asyncio
import zlib
from bisect import bisect_left
from collections import Counter, defaultdict
from hashlib import sha256
from operator import attrgetter

from likewire.errors import Unavailable
from likewire.messages.matches import shard_of
from likewire_services.storage.log import ALL_LOGS, Entry, Fetched
from likewire_services.storage.waiting import Changes, now_ms, persistently

_OFFSET = attrgetter("offset")


class StoredLog:
    def __init__(self, partitions):
        self.entries = [[] for _ in range(partitions)]
        self.starts = [0] * partitions
        self.ends = [0] * partitions
        self.changes = Changes()

    def past(self, partition, offset):
        entries = self.entries[partition]
        return entries[bisect_left(entries, offset, key=_OFFSET) :]


class Broker:
    """What outlasts every crash."""

    def __init__(self, rng, partitions):
        self.rng = rng
        self.partitions = partitions
        self.identity = rng.randbytes(8)
        self.logs = {spec: StoredLog(partitions if spec.partitioned else 1) for spec in ALL_LOGS}
        self.committed = defaultdict(lambda: [0] * partitions)  # by stage
        self.groups = defaultdict(list)  # of members, each a queue of its assignments
        self.fault_rate = 0
        self.happened = Counter()
        self.trace = sha256()  # of every append and its moment

    def is_faulty(self, kind, weight=1):
        if self.rng.random() >= weight * self.fault_rate:
            return False
        self.happened[kind] += 1
        return True

    def append(self, spec, partition, key, value):
        log = self.logs[spec]
        entry = Entry(partition, log.ends[partition], now_ms(), key, value)
        log.entries[partition].append(entry)
        log.ends[partition] += 1
        log.changes.announce()
        self.trace.update(repr((spec.name, *entry[:4], len(value or b""))).encode())
        return entry.offset

    def compact(self):
        for spec, log in self.logs.items():
            if spec.keep == "latest of each key":
                log.entries[0] = sorted({entry.key: entry for entry in log.entries[0]}.values(), key=_OFFSET)

    def rebalance(self, group):
        if members := self.groups[group]:
            owners = [self.rng.choice(members) for _ in range(self.partitions)]
            for member in members:
                member.put_nowait({shard for shard, owner in enumerate(owners) if owner is member})

    def leave(self, group, member):
        self.groups[group].remove(member)
        self.rebalance(group)


class Link:
    """From one node to one log or group."""

    def __init__(self, broker):
        self._broker = broker
        self.stalled_until = 0

    async def cross(self):
        broker = self._broker
        seconds = broker.rng.uniform(0, 0.5) if broker.is_faulty("late call") else broker.rng.expovariate(300)
        await asyncio.sleep(max(0, self.stalled_until - asyncio.get_running_loop().time()) + seconds)


class MemoryLog:
    def __init__(self, broker, spec):
        self._broker = broker
        self._spec = spec
        self._stored = broker.logs[spec]
        self._in_order = asyncio.Lock()
        self.calls = Link(broker)
        self.fetches = Link(broker)
        self.partitions = len(self._stored.ends)

    def partition_of(self, key):
        return zlib.crc32(key or b"") % self.partitions

    async def append(self, value, *, key=None, partition=None):
        broker = self._broker
        async with self._in_order:
            await self.calls.cross()
            if broker.is_faulty("refused append"):
                raise Unavailable("the append was refused")
            offset = broker.append(self._spec, self.partition_of(key) if partition is None else partition, key, value)
        await self.calls.cross()
        if broker.is_faulty("lost acknowledgement"):
            raise Unavailable("the acknowledgement was lost")
        return offset

    async def _answer(self, offsets):
        answer = list(offsets)  # the oldest that the protocol allows
        await self.calls.cross()
        if self._broker.is_faulty("failed call", 0.3):
            raise Unavailable("the log did not answer")
        return answer

    async def starts(self):
        return await self._answer(self._stored.starts)

    async def ends(self):
        return await self._answer(self._stored.ends)

    async def follow(self, positions):
        stored = self._stored
        positions = list(positions)
        while await stored.changes.until(lambda: positions != stored.ends):
            await self.fetches.cross()
            entries = []
            for partition in self._broker.rng.sample(range(self.partitions), self.partitions):
                new = stored.past(partition, positions[partition])
                count = self._broker.rng.randint(0, len(new)) if self._broker.is_faulty("short fetch", 5) else len(new)
                entries += new[:count]
                positions[partition] = new[count].offset if count < len(new) else stored.ends[partition]
            yield Fetched(entries, list(positions))

    async def erase(self, before):
        for partition, offset in enumerate(before):
            self._stored.entries[partition] = self._stored.past(partition, offset)
            self._stored.starts[partition] = max(self._stored.starts[partition], offset)


class MemoryLogs:
    """One node's connection."""

    def __init__(self, broker):
        self._broker = broker
        self._logs = {}
        self.identity = broker.identity
        self.membership = Link(broker)

    def __getitem__(self, spec):
        if spec not in self._logs:
            self._logs[spec] = MemoryLog(self._broker, spec)
        return self._logs[spec]

    def links(self):
        return [self.membership, *(link for log in self._logs.values() for link in (log.calls, log.fetches))]

    async def run_stage(self, stage):
        broker = self._broker
        sink = self[stage.sink]
        while True:
            source = self[stage.source].follow(broker.committed[stage.name])
            async for fetched in source:
                outputs = await stage.process(fetched.entries) if fetched.entries else []
                for entry, output in zip(fetched.entries, outputs, strict=True):
                    await persistently(lambda e=entry, o=output: sink.append(o, partition=e.partition))
                if broker.is_faulty("replay", 3):
                    break
                if not broker.is_faulty("skipped commit", 5):
                    broker.committed[stage.name] = fetched.positions
            await source.aclose()

    async def committed(self, stage):
        return list(self._broker.committed[stage.name])

    async def share(self, group):
        broker = self._broker
        assignments = asyncio.Queue()
        broker.groups[group].append(assignments)
        broker.rebalance(group)
        try:
            while True:
                shards = await assignments.get()
                await self.membership.cross()
                yield lambda key, shards=shards: shard_of(key, broker.partitions) in shards
        finally:  # the others learn of it when its session has run out
            asyncio.get_running_loop().call_later(broker.rng.uniform(0, 1), broker.leave, group, assignments)
