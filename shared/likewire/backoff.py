"""Exponential backoff, for everything that tries again after a failure."""

import asyncio
import math
import random
import time
from collections.abc import Callable
from typing import NamedTuple

from tenacity import RetryCallState, Retrying, wait_exponential

OnRetry = Callable[[str, float], None]
"""Told why an attempt failed, and how many seconds pass before the next."""


class Schedule(NamedTuple):
    """Pauses in seconds, which double from `first` up to `longest`."""

    first: float
    longest: float
    jitter: float = 0  # the most that chance takes off a pause, as a share of it

    def pause(self, failures: int) -> float:
        """After this many failures in a row. The caller counts them, since some counts are stored."""
        state = RetryCallState(Retrying(), None, (), {})
        state.attempt_number = failures
        return wait_exponential(self.first, self.longest)(state) * random.uniform(1 - self.jitter, 1)


_CLIENT = Schedule(0.1, 15, jitter=0.5)  # a restarted server must not get all its clients back at once


class Backoff:
    """The pauses of one retry loop. It gives up `timeout` seconds after the first failure."""

    def __init__(
        self, timeout: float = math.inf, on_retry: OnRetry | None = None, *, schedule: Schedule = _CLIENT
    ) -> None:
        self._timeout = timeout
        self._on_retry = on_retry
        self._schedule = schedule
        self._failures = 0
        self._deadline = math.inf

    def reset(self) -> None:
        self._failures = 0

    async def wait(self, reason: str = "", at_least: float = 0) -> bool:
        """False, at once, if the next attempt would come too late."""
        if not self._failures:
            self._deadline = time.monotonic() + self._timeout
        self._failures += 1
        left = self._deadline - time.monotonic()
        if left <= at_least:
            return False
        pause = min(left, at_least + self._schedule.pause(self._failures))
        if self._on_retry:
            self._on_retry(reason, pause)
        await asyncio.sleep(pause)
        return True
