"""A Faust app whose consumer is ours. All that overrides or calls Faust's private members is here.

tests/runtime/test_private_members.py fails when they change.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Any

import faust
from aiokafka import AIOKafkaConsumer
from aiokafka.errors import ConsumerStoppedError
from faust.app.base import BootStrategy
from faust.transport.drivers import aiokafka as driver
from mode.threads import WorkerThread

from likewire_services.storage.kafka.aiokafka_private import POLL_SECONDS, leave, lengthen_prefetch, linger_once
from likewire_services.storage.kafka.relay import BATCH_BYTES

_HEAD_START_SECONDS = 0.002
_faust_log = logging.getLogger("faust")  # its classes would otherwise log under this module's name, and at our level


def raise_if_failed(ended: asyncio.Future[Any]) -> None:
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
        assert isinstance(self.app, ConsumerApp)
        return AIOKafkaConsumer(**self.app.options, auto_offset_reset="earliest", fetch_max_wait_ms=1000 * POLL_SECONDS)

    async def on_start(self) -> None:
        await super().on_start()
        lengthen_prefetch(self._ensure_consumer())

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

    async def getmany(self, active_partitions: Any, timeout: float) -> Any:
        """Not through Faust's queue of calls, which makes half a dozen tasks for each."""
        fetching = self._fetch(self._ensure_consumer(), active_partitions, timeout)
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(fetching, self.thread_loop))

    async def _fetch(self, consumer: AIOKafkaConsumer, active_partitions: Any, timeout: float) -> Any:
        assert isinstance(self.app, ConsumerApp)
        fetched = await self._fetch_records(consumer, active_partitions, timeout)
        if fetched and self.app.linger_seconds:
            linger_once(consumer, self.app.linger_seconds, BATCH_BYTES)
        if fetched and (task := asyncio.current_task()):
            # Once the stage has them. This thread's next fetch would contend with it for the GIL.
            task.add_done_callback(lambda _: time.sleep(_HEAD_START_SECONDS))
        return fetched

    async def with_consumer(self, work: Callable[[AIOKafkaConsumer], Coroutine[Any, Any, None]]) -> None:
        if self._consumer is not None and not self.thread_loop.is_closed():
            call = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work(self._consumer), self.thread_loop))
            await asyncio.wait([call])
            raise_if_failed(call)


class _Consumer(driver.Consumer):
    logger = _faust_log
    _thread: _ConsumerThread

    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def _getmany(self, active_partitions: Any, timeout: float) -> Any:
        """One message for each partition, whose value is all its records. Faust spends 0.2 ms on every message."""
        fetched = await super()._getmany(active_partitions, timeout)
        return {place: [replace(records[-1], value=records)] for place, records in fetched.items()}

    def on_buffer_full(self, tp: Any) -> None:
        """A full buffer already holds the fetcher back. Faust would also drop the partition for a second or more."""


class _Transport(driver.Transport):
    Consumer = _Consumer


class _Boot(BootStrategy):
    enable_kafka_producer = False  # Faust's own only logs a delivery that fails


class ConsumerApp(faust.App):
    logger = _faust_log
    BootStrategy = _Boot
    options: dict[str, Any]  # for the aiokafka consumer
    linger_seconds: float  # of the fetch that follows one with records

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self)

    async def with_consumer(self, work: Callable[[AIOKafkaConsumer], Coroutine[Any, Any, None]]) -> None:
        """In the consumer's own thread. Nothing is done if there is no consumer yet, or none any more."""
        assert isinstance(self.consumer, _Consumer)
        await self.consumer._thread.with_consumer(work)
