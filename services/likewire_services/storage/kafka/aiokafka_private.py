"""All that we do with aiokafka's private members. tests/runtime/test_private_members.py fails when they change."""

import asyncio
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.conn import AIOKafkaConnection, CloseReason

POLL_SECONDS = 1
_LEAVE_SECONDS = 2
_PREFETCH_SECONDS = 10
_send = AIOKafkaConnection.send


def _send_unless_broken(connection: AIOKafkaConnection, request: Any, expect_response: bool = True) -> Any:
    """aiokafka notices a break some turns of the loop late. Until then, uvloop meets a write with RuntimeError."""
    if connection._writer is not None and connection._writer.is_closing():
        connection.close(reason=CloseReason.CONNECTION_BROKEN)
    return _send(connection, request, expect_response)


AIOKafkaConnection.send = _send_unless_broken  # its clients make their connections themselves


def lengthen_prefetch(consumer: AIOKafkaConsumer) -> None:
    """If fetched records wait 0.1 s, aiokafka polls the other partitions alone, and the busy one waits that out."""
    consumer._fetcher._prefetch_backoff = _PREFETCH_SECONDS


def linger_once(consumer: AIOKafkaConsumer, seconds: float, enough_bytes: int) -> None:
    """Have the brokers gather records for the fetch that is about to be sent. Later ones are answered at once again."""
    fetcher = consumer._fetcher

    def ask_for(least_bytes: int, wait_seconds: float) -> None:
        fetcher._fetch_min_bytes = least_bytes
        fetcher._fetch_max_wait_ms = round(1000 * wait_seconds)

    ask_for(enough_bytes, seconds)
    asyncio.get_running_loop().call_later(seconds / 2, ask_for, 1, POLL_SECONDS)


async def raise_group_errors(consumer: AIOKafkaConsumer) -> None:
    """aiokafka stays out of the group until its error is collected, which Faust never does."""
    if consumer._coordinator is not None:
        consumer._coordinator.check_errors()


async def leave(consumer: AIOKafkaConsumer) -> None:
    """Tell the group, so that it need not wait for the session to end; but do not wait for a Kafka that is down."""
    # In a task of its own, since `stop` lets out the CancelledError of a fetch that was backing off.
    stopping = asyncio.gather(consumer.stop(), return_exceptions=True)
    await asyncio.wait([stopping], timeout=_LEAVE_SECONDS)
    await consumer._client.close()


async def abandon(producer: AIOKafkaProducer) -> None:
    """`stop` would wait for the queue to empty, which it never does while Kafka is down."""
    producer._closed = True
    await producer.client.close()
    await asyncio.wait([asyncio.create_task(producer._sender.close())], timeout=1)
    await producer.client.close()  # the sender's last attempt may have connected again
