"""An event loop on which nothing depends on the machine: time is counted, threads run inline, and chance has a seed."""

import asyncio
import random
import secrets
import selectors
import time
from contextvars import ContextVar
from itertools import count

OWNER = ContextVar("the node that a task belongs to", default=None)

_EPOCH = 1_800_000_000
_PASS_SECONDS = 0.0001  # so that a task which spins meets the run's deadline


class _Clock(selectors.SelectSelector):
    """Where a loop would wait, the time moves on."""

    now = 1000.0

    def select(self, timeout=None):
        assert timeout is not None, "every task waits, and none for a time"
        self.now += max(timeout, _PASS_SECONDS)
        return []


class _Task(asyncio.Task):
    """A task group cancels its tasks in the order of their hashes."""

    def __init__(self, number, coroutine, **options):
        self.number = number
        super().__init__(coroutine, **options)

    def __hash__(self):
        return self.number


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self, rng):
        self.clock = _Clock()
        super().__init__(self.clock)
        self._rng = rng
        self._numbers = count()
        self.set_task_factory(VirtualLoop._new_task)

    def _new_task(self, coroutine, **options):
        task = _Task(next(self._numbers), coroutine, loop=self, **options)
        context = options.get("context")
        if node := (OWNER.get() if context is None else context.get(OWNER)):
            node.adopt(task)
        return task

    def time(self):
        return self.clock.now

    def run_in_executor(self, executor, work, *arguments):
        """Other tasks run both before the work and before its result is seen, as beside a thread."""
        future = self.create_future()

        def finish(end, value):
            if not future.done():
                end(value)

        def run():
            try:
                outcome = future.set_result, work(*arguments)
            except Exception as error:
                outcome = future.set_exception, error
            self.call_later(self._rng.expovariate(200), finish, *outcome)

        self.call_later(self._rng.expovariate(200), run)
        return future

    def stand_in(self, patch):
        """For the system's clocks and its randomness."""
        clock = self.clock
        patch.setattr(time, "monotonic", lambda: clock.now)
        patch.setattr(time, "monotonic_ns", lambda: int(1e9 * clock.now))
        patch.setattr(time, "time", lambda: _EPOCH + clock.now)
        patch.setattr(time, "time_ns", lambda: _EPOCH * 10**9 + int(1e9 * clock.now))
        patch.setattr(time, "thread_time", lambda: 0.0)
        patch.setattr(secrets, "token_bytes", self._rng.randbytes)
        random.seed(self._rng.random())
