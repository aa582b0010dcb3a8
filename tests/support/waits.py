"""Waiting on conditions. The limits are generous, since they matter only when a test fails."""

import asyncio
import inspect
import time

TIMEOUT = 120


def until(condition, seconds=TIMEOUT, pause=0.1):
    """The condition's first true value."""
    limit = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < limit, f"still false after {seconds} s: {inspect.getsource(condition).strip()}"
        time.sleep(pause)
    return value


async def eventually(condition, seconds=TIMEOUT, pause=0.05):
    """The same in a coroutine, for a condition that may be one too."""
    limit = time.monotonic() + seconds
    while True:
        value = condition()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        assert time.monotonic() < limit, f"still false after {seconds} s: {inspect.getsource(condition).strip()}"
        await asyncio.sleep(pause)
