"""Work with a model that takes long: encoding large texts, and building profiles.

A thread would share the interpreter's lock with the event loop, and one regular expression can hold that for a second.
So only a little of each space's work runs in threads, and the rest in processes that start when they are needed.
"""

import asyncio
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from likewire import limits
from likewire.errors import Unavailable
from likewire.model import Model
from likewire_services.runtime import metrics
from likewire_services.runtime.allowances import Allowances
from likewire_services.runtime.threads import for_request

T = TypeVar("T")
SMALL_BYTES = 128 * limits.KIB  # of input: at worst some 60 ms of work
_THREAD_SHARE = 0.1  # of the time, for each space
_THREAD_BURST_SECONDS = 0.5
_IDLE_SECONDS = 60


class _Worker:
    def __init__(self) -> None:
        self.model: str | None = None  # the id of the one that its process holds
        self.used_at = 0.0
        self._process: subprocess.Popen[bytes] | None = None

    def call(self, work: Callable[..., T], model: Model, arguments: tuple[Any, ...]) -> T:
        """It blocks."""
        model_file = None if self.model == model.id else (model.manifest, dict(model.parts))
        result: T
        try:
            process = self._process = self._process or _start()
            assert process.stdin and process.stdout
            pickle.dump((model_file, work, arguments), process.stdin)
            process.stdin.flush()
            result, error = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.stop()
            raise Unavailable("a worker process has ended") from None
        except BaseException:
            self.stop()  # it may have half a job
            raise
        self.used_at = time.monotonic()
        self.model = None if error and model_file else model.id  # loading may be what failed
        if error:
            raise error
        return result

    def stop(self) -> None:
        process = self._process
        self._process = None
        self.model = None
        if process:
            with suppress(OSError), process:
                process.kill()


def _start() -> subprocess.Popen[bytes]:
    """It imports from where this process does. In a session of its own, it is not sent the terminal's Ctrl-C."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "likewire_services.runtime.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,
    )


async def _to_the_end(job: Awaitable[T]) -> T:
    """Work that has begun cannot be stopped, so a caller that is cancelled keeps its place until that ends."""
    running = asyncio.ensure_future(job)
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        with suppress(Exception):
            await running
        raise


class Workers:
    def __init__(self, count: int) -> None:
        self._idle = [_Worker() for _ in range(count)]
        self._free = asyncio.Semaphore(count)
        self._threads = ThreadPoolExecutor(count, "worker")
        self._most_of_a_space = max(1, count - 1)  # one is left for the others
        self._process_turns: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._thread_turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._thread_time = Allowances(_THREAD_SHARE, _THREAD_BURST_SECONDS)

    async def run(self) -> None:
        try:
            while True:
                await asyncio.sleep(_IDLE_SECONDS)
                for worker in self._idle:
                    if time.monotonic() > worker.used_at + _IDLE_SECONDS:
                        worker.stop()
        finally:
            for worker in self._idle:
                worker.stop()

    async def call(self, space: str, size: int, work: Callable[..., T], model: Model, *arguments: Any) -> T:
        """`work(model, *arguments)`, whose input has `size` bytes. All but the model must be fit for pickle."""
        if size <= SMALL_BYTES:
            async with self._thread_turns.setdefault(space, asyncio.Lock()):
                if not self._thread_time.wait_of(space):
                    return await self._in_thread(space, lambda: work(model, *arguments))
        return await self._in_process(space, work, model, *arguments)

    async def _in_thread(self, space: str, work: Callable[[], T]) -> T:
        seconds = 0.0

        def timed() -> T:
            nonlocal seconds
            began = time.thread_time()
            try:
                return work()
            finally:
                seconds = time.thread_time() - began

        try:
            return await _to_the_end(for_request(timed))
        finally:
            self._thread_time.spend(space, seconds)

    async def _in_process(self, space: str, work: Callable[..., T], model: Model, *arguments: Any) -> T:
        with metrics.WORKER_JOBS.track_inprogress():
            async with self._process_turns.setdefault(space, asyncio.Semaphore(self._most_of_a_space)), self._free:
                worker = max(self._idle, key=lambda each: (each.model == model.id, each.used_at))
                self._idle.remove(worker)
                try:
                    loop = asyncio.get_running_loop()
                    return await _to_the_end(loop.run_in_executor(self._threads, worker.call, work, model, arguments))
                finally:
                    self._idle.append(worker)
