"""Running a wired process: its tasks and ports, until a signal comes or a task fails."""

import asyncio
import errno
import gc
import os
import socket
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass

import structlog
import uvicorn
from fastapi import FastAPI
from threadpoolctl import threadpool_limits

from likewire import limits
from likewire.errors import InputError, LikewireError, Unavailable
from likewire_services.http.header_limit import LimitedHttp
from likewire_services.http.socket_protocol import BatchingSocket
from likewire_services.runtime.event_loop import run_server
from likewire_services.runtime.health import HealthMonitor
from likewire_services.runtime.service import Task
from likewire_services.runtime.settings import Settings
from likewire_services.runtime.signals import on_stop
from likewire_services.storage.data_folder import local_url
from likewire_services.storage.integrity import DamagedCopy

log = structlog.get_logger()
_GRACE_SECONDS = 5
_GC_THRESHOLDS = 10_000, 1, 50  # short pauses, and a full sweep only after a million more objects
_SWITCH_SECONDS = 0.0002  # beside a busy thread, the event loop waits this long for the GIL after each system call
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # ours end the streams first, or it would wait on them for ever


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=4096)
    except OSError as error:
        raise InputError(f"cannot listen on port {port} of {host}: {error.strerror}", code="port_in_use") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _server(app: FastAPI) -> _Server:
    return _Server(
        uvicorn.Config(
            app,
            http=LimitedHttp,
            ws=BatchingSocket,
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,  # every byte of an answer counts on a metered link
            date_header=False,
            backlog=4096,
            timeout_keep_alive=75,
            ws_max_size=limits.SOCKET_BYTES.most,  # a reader sends only its token and cursor
            ws_per_message_deflate=False,  # a compressor for each socket would outweigh the rest of its state
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
    )


@dataclass
class Process:
    settings: Settings
    stopping: asyncio.Event
    public: FastAPI | None
    private: FastAPI
    tasks: list[Task]
    monitors: list[HealthMonitor]

    async def ready(self) -> None:
        while not all(each.is_ready() for each in self.monitors):
            await asyncio.sleep(0.01)
        for each in self.monitors:
            with suppress(Unavailable):
                await each.report()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[str | None]:
        """Yields the public address. On leaving, requests under way are finished before the tasks are stopped."""
        settings = self.settings
        listeners = [(self.private, _listen(settings.private_host, settings.private_port or 0))]
        if self.public is not None:
            listeners.append((self.public, _listen(settings.host, settings.port)))
        private_url, *public_url = (local_url(*listener.getsockname()[:2]) for _, listener in listeners)
        log.info("listening", public=next(iter(public_url), None), private=private_url)
        servers = {_server(app): listener for app, listener in listeners}
        async with asyncio.TaskGroup() as group:
            working = [group.create_task(task()) for task in (*self.tasks, *(each.run for each in self.monitors))]
            serving = [group.create_task(server.serve([listener])) for server, listener in servers.items()]
            yield next(iter(public_url), None)
            self.stopping.set()
            for server in servers:
                server.should_exit = True
            await asyncio.wait(serving)
            with suppress(Unavailable, TimeoutError):
                await asyncio.wait_for(asyncio.gather(*(each.report() for each in self.monitors)), 1)
            for task in working:
                task.cancel()


async def _until_signalled(wired: AbstractAsyncContextManager[Process], on_ready: Callable[[str | None], None]) -> None:
    loop = asyncio.get_running_loop()
    main = asyncio.current_task()
    started = False
    stop = asyncio.Event()

    def signalled() -> None:
        stop.set()
        if main and not started:  # still waiting for Kafka
            main.cancel()

    async def announce(process: Process, url: str | None) -> None:
        await process.ready()
        log.info("ready")
        on_ready(url)

    with on_stop(lambda: loop.call_soon_threadsafe(signalled)), suppress(asyncio.CancelledError):
        async with wired as process, process.running() as url:
            started = True
            async with asyncio.TaskGroup() as group:  # so that a failure to announce ends the process
                announcing = group.create_task(announce(process, url))
                await stop.wait()
                announcing.cancel()
            log.info("stopping")


def run(
    settings: Settings,
    wired: AbstractAsyncContextManager[Process],
    on_ready: Callable[[str | None], None] = lambda url: None,
) -> None:
    """Any failure ends the process: all state is in the log, so starting again is always right."""
    # A pass makes thousands of short-lived tuples. By default they would set off sweeps over every open connection.
    gc.freeze()
    gc.set_threshold(*_GC_THRESHOLDS)
    sys.setswitchinterval(_SWITCH_SECONDS)
    threadpool_limits(1)  # our products are small, and BLAS's idle threads would spin on the other services' cores
    try:
        run_server(_until_signalled(wired, on_ready), uses_mqtt=settings.push_mqtt is not None)
    except ExceptionGroup as failures:
        cause: BaseException = failures
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        explained = isinstance(cause, LikewireError) or (isinstance(cause, OSError) and cause.errno in _DISK_FULL)
        log.error("failed", reason=str(cause), exc_info=None if explained else cause)
        if isinstance(cause, DamagedCopy):  # a start rebuilds it, and `serve` may have no supervisor to start it
            os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
        sys.exit(1)
