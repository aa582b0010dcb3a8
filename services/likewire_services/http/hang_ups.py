"""Ending the work of a caller that has gone."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.requests import ClientDisconnect
from starlette.types import Scope

from likewire_services.runtime import metrics


@asynccontextmanager
async def while_connected(scope: Scope) -> AsyncIterator[None]:
    """Cancels its block and raises `ClientDisconnect` once the connection is lost. The body must have been read.

    Every GET runs in this. Elsewhere it is for the part of a request that stores nothing.
    """
    lost: asyncio.Future[None] = scope["state"]["connection_lost"]
    if lost.done():
        raise ClientDisconnect
    scope["state"]["flow_control"].resume_reading()  # a large body pauses reading, and then no close would be seen
    inside = True

    def cancel(_: object) -> None:
        if inside:
            timeout.reschedule(0)

    try:
        async with asyncio.timeout(None) as timeout:
            lost.add_done_callback(cancel)
            try:
                yield
            finally:
                inside = False
                lost.remove_done_callback(cancel)
    except TimeoutError:
        if not timeout.expired():
            raise
        metrics.HANG_UPS.inc()
        raise ClientDisconnect from None
