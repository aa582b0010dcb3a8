"""A stage as a Faust agent: Faust joins the group and streams this replica's partitions into a `Relay`.

Faust acks an event whose handler failed, and one that it skips during a rebalance, and then commits past the gap. So
its acks are off. Offsets are committed here, in order, once their output is delivered; and a failed stage ends.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import structlog
from aiokafka import AIOKafkaConsumer, TopicPartition

from likewire.tasks import until_one_ends
from likewire_services.storage.kafka.aiokafka_private import raise_group_errors
from likewire_services.storage.kafka.brokers import FAULTS
from likewire_services.storage.kafka.faust_private import ConsumerApp, raise_if_failed
from likewire_services.storage.kafka.relay import Relay
from likewire_services.storage.log import Entry
from likewire_services.storage.waiting import Coalesced, persistently

log = structlog.get_logger()

_COMMIT_EVERY_SECONDS = 0.5
_COMMIT_SECONDS = 2
_STOP_SECONDS = 5
_REBALANCE_REQUESTS = 4  # a rebalance that outlasts this many is taken to be stuck
_BUFFERED_FETCHES = 16  # each may be megabytes


class _App(ConsumerApp):
    def __init__(self, options: dict[str, Any], folder: Path, topic: str, relay: Relay) -> None:
        super().__init__(
            options["group_id"],
            datadir=folder,
            key_serializer="raw",
            value_serializer="raw",
            web_enabled=False,
            topic_allow_declare=False,
            topic_disable_leader=True,
            stream_wait_empty=False,
            stream_recovery_delay=0,
            stream_buffer_maxsize=_BUFFERED_FETCHES,
            broker_session_timeout=options["session_timeout_ms"] / 1000,
            broker_request_timeout=options["request_timeout_ms"] / 1000,
            loop=asyncio.get_running_loop(),
        )
        self.options = options
        self.linger_seconds = relay.stage.linger_seconds
        self._topic = topic
        self._relay = relay
        self._save = Coalesced(self._commit_progress)

        @self.agent(self.topic(topic, acks=False), name=options["group_id"], concurrency=1)
        async def stage(stream: Any) -> None:
            async for event in stream.events():
                records = event.message.value
                await relay.take([Entry(r.partition, r.offset, r.timestamp, r.key, r.value) for r in records])

        self.on_partitions_revoked.connect(self._on_revoked)

    async def _on_revoked(self, *_: Any, **__: Any) -> None:
        await self.save_progress()
        self._relay.unsaved.clear()  # by the time that a partition comes back, another replica may be further

    async def save_progress(self) -> None:
        """A commit that fails costs only a replay, and one that is slow goes on without us."""
        with suppress(*FAULTS):
            async with asyncio.timeout(_COMMIT_SECONDS):
                await self._save()

    async def _commit_progress(self) -> None:
        relay = self._relay
        offsets = {TopicPartition(self._topic, partition): relay.done[partition] for partition in relay.unsaved}

        async def commit(consumer: AIOKafkaConsumer) -> None:
            if mine := {place: offsets[place] for place in consumer.assignment() & offsets.keys()}:
                await consumer.commit(mine)

        if offsets:
            await self.with_consumer(commit)
            relay.unsaved -= {place.partition for place, at in offsets.items() if at == relay.done[place.partition]}

    async def work(self) -> None:
        """Return or raise when Faust or its consumer has given up."""
        starting = asyncio.create_task(self.start())
        settled_at = time.monotonic()
        try:
            while not (self.should_stop or self.consumer.should_stop):
                await asyncio.sleep(_COMMIT_EVERY_SECONDS)
                if starting.done():
                    raise_if_failed(starting)
                if starting.done() and not self.rebalancing:
                    settled_at = time.monotonic()
                elif time.monotonic() - settled_at > _REBALANCE_REQUESTS * self.conf.broker_request_timeout:
                    raise TimeoutError("a rebalance did not end")
                await self.save_progress()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_COMMIT_SECONDS):
                        await self.with_consumer(raise_group_errors)
        finally:
            await self.save_progress()
            starting.cancel()
            await asyncio.wait([starting, asyncio.create_task(self.stop())], timeout=_STOP_SECONDS)


async def _run_and_restart(new_app: Callable[[], _App], reachable: Callable[[], Awaitable[object]]) -> None:
    while True:
        await persistently(reachable)
        app = new_app()
        try:
            await app.work()
            reason = app.crash_reason
        except FAULTS as error:
            reason = error
        log.warning("rejoining a group", group=app.conf.id, reason=repr(reason))
        await asyncio.sleep(1)


async def run_agent(
    options: dict[str, Any], folder: Path, topic: str, relay: Relay, reachable: Callable[[], Awaitable[object]]
) -> None:
    folder.mkdir(parents=True, exist_ok=True)  # Faust wants one, though it keeps nothing there
    logging.getLogger("mode.timers").setLevel(logging.ERROR)
    await until_one_ends(relay.run(), _run_and_restart(lambda: _App(options, folder, topic, relay), reachable))
