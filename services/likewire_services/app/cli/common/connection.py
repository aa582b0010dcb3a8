"""The options and the client of every command that talks to a server."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Annotated, Any

import typer

from likewire.client.asynchronous import AsyncClient
from likewire.client.blocking import Client
from likewire_services.app.cli.common import terminal
from likewire_services.runtime.event_loop import run_with_selector
from likewire_services.runtime.signals import on_stop

Url = Annotated[str | None, typer.Option("--url", help="The server. Else LIKEWIRE_URL, else the one on this machine.")]
Token = Annotated[str | None, typer.Option("--token", help="Else LIKEWIRE_TOKEN, else the local server's own.")]

TIMEOUT_SECONDS = 10  # a person is waiting


def _note_retry(reason: str, pause: float) -> None:
    if pause >= 1:  # a short pause is not worth a line
        terminal.note(f"{reason}; trying again in {pause:.0f} s")


def connect(url: str | None, token: str | None, timeout: float = TIMEOUT_SECONDS) -> Client:
    return Client(url, token, patience=timeout, on_retry=_note_retry)


def connect_async(
    url: str | None, token: str | None, timeout: float = TIMEOUT_SECONDS, *, quiet: bool = False
) -> AsyncClient:
    return AsyncClient(url, token, patience=timeout, on_retry=None if quiet else _note_retry)


def until_stopped(work: Coroutine[Any, Any, None]) -> None:
    """Run work for which Ctrl-C or SIGTERM is the usual end, and no failure."""

    async def stoppable() -> None:
        task = asyncio.create_task(work)
        with on_stop(lambda: task.get_loop().call_soon_threadsafe(task.cancel)), suppress(asyncio.CancelledError):
            await task

    run_with_selector(stoppable())
