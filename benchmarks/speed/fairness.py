"""A bystander's alerts on `serve`, with the starter model and default quotas, while one tenant loads the server."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import ExitStack, aclosing, suppress
from pathlib import Path

import numpy as np
import psutil

import likewire
from benchmarks.speed import load
from benchmarks.speed.bystander import Bystander
from benchmarks.speed.common import Row
from benchmarks.speed.tenant import LOADS, RESTARTING, Tenant
from likewire_services.runtime.settings import Settings

_QUIET_SECONDS = 2
_LOADED_SECONDS = 10
_LEAST_BOUND_MS = 250
_MOST_GROWTH_MB = 500
_IDLE_PERCENT = 6


def run(scale: float, name: str) -> Iterator[Row]:
    with load.scratch() as folder, ExitStack() as running:
        yield from asyncio.run(_measure(name, scale, folder, running))


def _megabytes(server: psutil.Process) -> float:
    total = 0
    for process in (server, *server.children()):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def _disk_megabytes(folder: Path) -> float:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total / 1e6


async def _until_idle(server: psutil.Process) -> None:
    """A server that has just started may still be compiling the matcher."""
    async with asyncio.timeout(load.TIMEOUT):
        while await asyncio.to_thread(server.cpu_percent, 0.5) > _IDLE_PERCENT:
            pass


async def _measure(name: str, scale: float, folder: Path, running: ExitStack) -> list[Row]:
    work, steps_of = LOADS[name]
    model = likewire.Model.starter()
    model.save(folder / "model")
    settings = {quota: Settings.model_fields[quota].default for quota in load.QUOTAS}
    settings |= {"webhook_networks": "127.0.0.1", "log_level": "error"}
    tenant = Tenant(scale)
    tenant.url, server = running.enter_context(load.embedded(folder, **settings))
    bystander = Bystander(tenant.url, load.TOKEN, model)
    async with tenant.connected(), aclosing(steps_of(tenant)) as steps:
        for seconds in (0.2, _QUIET_SECONDS):  # the first makes the bystander's stream
            await _until_idle(server)
            with bystander.timing(tenant.url) as quiet:
                await asyncio.sleep(seconds)
        await anext(steps)
        await _until_idle(server)
        peak = before = _megabytes(server)
        if name == RESTARTING:
            running.close()
            tenant.url, server = running.enter_context(load.embedded(folder, **settings))
        tenant.statuses.clear()
        disk = _disk_megabytes(folder)
        cpu = sum(server.cpu_times()[:2])
        with bystander.timing(tenant.url) as loaded:
            loading = asyncio.ensure_future(anext(steps, None))
            deadline = time.monotonic() + _LOADED_SECONDS
            while time.monotonic() < deadline:
                peak = max(peak, _megabytes(server))
                await asyncio.sleep(0.1)
            cpu = sum(server.cpu_times()[:2]) - cpu
            has_streams = bool(tenant.streams.transports)
            loading.cancel()
            with suppress(asyncio.CancelledError):
                await loading
    if has_streams and not tenant.streams.events:
        raise RuntimeError("the tenant's event streams got nothing, so this was not the load")
    median = 1000 * float(np.median(quiet))
    middle, worst = 1000 * np.percentile(loaded, [50, 99])
    notes = [f"median {middle:.0f} ms, against {median:.0f} when quiet", f"{cpu:.1f} CPU-seconds"]
    notes += [f"{count:,} answers of {status}" for status, count in sorted(tenant.statuses.items())]
    if tenant.streams.events:
        notes.append(f"{tenant.streams.events:,} notifications")
    grown = f"from {before:.0f} MB, workers included; the disk grew by {_disk_megabytes(folder) - disk:.0f} MB"
    return [
        Row(
            f"{work}: a bystander's p99", "ms", worst, at_most=max(10 * median, _LEAST_BOUND_MS), note="; ".join(notes)
        ),
        Row("The same: growth of memory", "MB", peak - before, at_most=_MOST_GROWTH_MB, note=grown),
    ]
