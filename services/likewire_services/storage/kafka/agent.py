"""A stage as a Faust agent: Faust joins the group and streams this replica's partitions into a `Relay`.

Faust acks an event whose handler failed, and one that it skips during a rebalance, and then commits past the gap. So
its acks are off. Offsets are committed here, in order, once their output is delivered; and a failed stage ends.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

import faust
import structlog
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import ConsumerStoppedError
from faust.app.base import BootStrategy
from faust.transport.drivers import aiokafka as driver
from mode.threads import WorkerThread

from likewire_services.storage.kafka.brokers import FAULTS
from likewire_services.storage.kafka.relay import Relay
from likewire_services.storage.kafka.sharing import leave
from likewire_services.storage.log import Entry
from likewire_services.storage.waiting import Coalesced, persistently

log = structlog.get_logger()
_faust_log = logging.getLogger("faust")  # its classes would otherwise log under this module's name, and at our level

_COMMIT_EVERY_SECONDS = 0.5
_COMMIT_SECONDS = 2
_STOP_SECONDS = 5
_REBALANCE_REQUESTS = 4  # a rebalance that outlasts this many is taken to be stuck
_PREFETCH_SECONDS = 10
_BUFFERED_RECORDS = 16  # each may be megabytes


def _outcome(ended: asyncio.Future[Any]) -> None:
    """Faust cancels its own tasks when it gives up. Passed on as it is, that would end the stage in silence."""
    if ended.cancelled():
        raise ConsumerStoppedError()
    ended.result()


class _Thread(WorkerThread):
    """A consumer that cannot reach Kafka must hold up neither the event loop nor the end of the process."""

    def start(self) -> None:
        self.daemon = True
        super().start()

    def stop(self) -> None:
        pass


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    logger = _faust_log
    Worker = _Thread

    def _create_consumer(self, loop: asyncio.AbstractEventLoop) -> AIOKafkaConsumer:
        assert isinstance(self.app, _App)
        return AIOKafkaConsumer(**self.app.options, auto_offset_reset="earliest", fetch_max_wait_ms=1000)

    async def on_start(self) -> None:
        await super().on_start()
        # If fetched records wait 0.1 s, aiokafka polls the other partitions alone, and the busy one waits that out.
        self._ensure_consumer()._fetcher._prefetch_backoff = _PREFETCH_SECONDS

    async def on_thread_stop(self) -> None:
        consumer = self._consumer
        self._consumer = None
        if consumer is not None:
            await leave(consumer)
        await super().on_thread_stop()

    def on_crash(self, msg: str, *fmt: Any, **kwargs: Any) -> None:
        """Faust would print a traceback among the JSON logs. The same error reaches `run_agent`."""

    def verify_event_path(self, now: float, tp: Any) -> None:
        """Faust would report commits that it did not see as a stall. Liveness watches the real ones."""

    async def with_consumer(self, work: Callable[[AIOKafkaConsumer], Coroutine[Any, Any, None]]) -> None:
        if self._consumer is not None and not self.thread_loop.is_closed():
            call = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work(self._consumer), self.thread_loop))
            await asyncio.wait([call])
            _outcome(call)


class _Consumer(driver.Consumer):
    logger = _faust_log
    _thread: _ConsumerThread

    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    def on_buffer_full(self, tp: Any) -> None:
        """A full buffer already holds the fetcher back. Faust would also drop the partition for a second or more."""


class _Transport(driver.Transport):
    Consumer = _Consumer


class _Boot(BootStrategy):
    enable_kafka_producer = False  # Faust's own only logs a delivery that fails


class _App(faust.App):
    logger = _faust_log
    BootStrategy = _Boot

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
            stream_buffer_maxsize=_BUFFERED_RECORDS,
            broker_session_timeout=options["session_timeout_ms"] / 1000,
            broker_request_timeout=options["request_timeout_ms"] / 1000,
            loop=asyncio.get_running_loop(),
        )
        self.options = options
        self._topic = topic
        self._relay = relay
        self._save = Coalesced(self._commit_progress)

        @self.agent(self.topic(topic, acks=False), name=options["group_id"], concurrency=1)
        async def stage(stream: Any) -> None:
            async for event in stream.events():
                record = event.message
                at = round(1000 * record.timestamp)
                await relay.take(Entry(record.partition, record.offset, at, record.key, record.value))

        self.on_partitions_revoked.connect(self._hand_over)

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self)

    async def _hand_over(self, *_: Any, **__: Any) -> None:
        await self.save_progress()
        self._relay.unsaved.clear()  # by the time that a partition comes back, another replica may be further

    async def _with_consumer(self, work: Callable[[AIOKafkaConsumer], Coroutine[Any, Any, None]]) -> None:
        assert isinstance(self.consumer, _Consumer)
        await self.consumer._thread.with_consumer(work)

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
            await self._with_consumer(commit)
            relay.unsaved -= {place.partition for place, at in offsets.items() if at == relay.done[place.partition]}

    async def work(self) -> None:
        """Return or raise when Faust or its consumer has given up."""

        async def raise_group_errors(consumer: AIOKafkaConsumer) -> None:
            # aiokafka stays out of the group until its error is collected, which Faust never does.
            if consumer._coordinator is not None:
                consumer._coordinator.check_errors()

        starting = asyncio.create_task(self.start())
        settled_at = time.monotonic()
        try:
            while not (self.should_stop or self.consumer.should_stop):
                await asyncio.sleep(_COMMIT_EVERY_SECONDS)
                if starting.done():
                    _outcome(starting)
                if starting.done() and not self.rebalancing:
                    settled_at = time.monotonic()
                elif time.monotonic() - settled_at > _REBALANCE_REQUESTS * self.conf.broker_request_timeout:
                    raise TimeoutError("a rebalance did not end")
                await self.save_progress()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_COMMIT_SECONDS):
                        await self._with_consumer(raise_group_errors)
        finally:
            await self.save_progress()
            starting.cancel()
            await asyncio.wait([starting, asyncio.create_task(self.stop())], timeout=_STOP_SECONDS)


async def _keep_an_agent(new_app: Callable[[], _App], reachable: Callable[[], Awaitable[object]]) -> None:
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
    work = [relay.run(), _keep_an_agent(lambda: _App(options, folder, topic, relay), reachable)]
    tasks = [asyncio.create_task(each) for each in work]
    try:
        for ended in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
            ended.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
