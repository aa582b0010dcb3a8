"""Work that hardly ever has to wait, done without a task. Python 3.12's eager tasks still make one."""

import asyncio
import types
from collections.abc import Awaitable, Callable, Generator
from contextlib import closing
from typing import Any, TypeVar

T = TypeVar("T")
Steps = Generator[Any, None, None]


def begin(work: Callable[[T], Awaitable[None]], value: T) -> asyncio.Future[None] | None:
    """Do the work here and now. If it has to wait, or fails, the caller goes on and gets a future of the rest.

    The work may move from one task to another, so it must hold nothing that belongs to a task, such as a timeout.
    """
    try:
        steps = work(value).__await__()
        for awaited in steps:
            return asyncio.create_task(_finish(steps, awaited))
    except Exception as error:
        failed = asyncio.get_running_loop().create_future()
        failed.set_exception(error)
        return failed
    return None


async def _finish(steps: Steps, awaited: asyncio.Future[Any] | None) -> None:
    with closing(steps):
        if awaited is not None:
            await asyncio.wait([awaited])
        await _resume(steps)


@types.coroutine
def _resume(steps: Steps) -> Steps:
    yield from steps
