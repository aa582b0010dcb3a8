"""Keeps a pusher running for each of this replica's subscriptions that push. No pusher waits for another."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from typing import NamedTuple

import structlog

from likewire.messages.control import Checkpoint, Subscription
from likewire_services.http.access import Access
from likewire_services.notifier.feeds import Feeds
from likewire_services.notifier.pushing.outages import Outages
from likewire_services.notifier.pushing.outlets import Outlets
from likewire_services.notifier.pushing.principals import Principals
from likewire_services.notifier.pushing.pusher import Pusher
from likewire_services.runtime import metrics
from likewire_services.runtime.pacing import Pacer
from likewire_services.runtime.settings import Settings
from likewire_services.storage.log import Logs
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import Changes, every

log = structlog.get_logger()
_SWEEP_SECONDS = 3600
_RESTART_SECONDS = 30


class _Running(NamedTuple):
    subscription: Subscription
    task: asyncio.Task[None]


def _is_renamed(running: _Running, wanted: Subscription) -> bool:
    """Only messages for people hold the name."""
    return wanted.name != running.subscription.name and bool(wanted.deliver and wanted.deliver.to == "apprise")


class Dispatcher:
    def __init__(
        self,
        settings: Settings,
        logs: Logs,
        access: Access,
        subscriptions: Table[Subscription],
        checkpoints: Table[Checkpoint],
        feeds: Feeds,
    ) -> None:
        self.checkpoints = checkpoints
        self.principals = Principals(access)
        self._settings = settings
        self._logs = logs
        self._subscriptions = subscriptions
        self._feeds = feeds
        self.outlets = Outlets(settings)
        self._outages = Outages()
        self._pacer = Pacer()
        self._is_mine: Callable[[str], bool] = lambda id_: False
        self._running: dict[str, _Running] = {}
        self._pending: set[str] = set()
        self._changes = Changes()

    async def run(self) -> None:
        await self._subscriptions.changes.until(lambda: self._subscriptions.loaded)
        self._subscriptions.watchers.append(self._changed)
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._follow_shares())
                tasks.create_task(every(_SWEEP_SECONDS, self._sweep))
                while await self._changes.until(lambda: bool(self._pending)):
                    self._reconcile(self._pending.pop(), tasks)
                    await asyncio.sleep(0)
        finally:
            await self.outlets.aclose()

    def _changed(self, id_: str) -> None:
        if id_ in self._running or self._subscriptions.is_flagged(id_):
            self._pending.add(id_)
            self._changes.announce()

    async def _follow_shares(self) -> None:
        async with aclosing(self._logs.share("pushing")) as shares:
            async for is_mine in shares:
                self._is_mine = is_mine
                moved = (id_ for id_ in self._subscriptions.flagged() if is_mine(id_) != (id_ in self._running))
                self._pending.update(moved)
                self._changes.announce()

    def _reconcile(self, id_: str, tasks: asyncio.TaskGroup) -> None:
        found = self._subscriptions.get(id_) if self._is_mine(id_) else None
        # Profiles are for selection to hold, and a change to one is nothing to the pusher.
        wanted = found.model_copy(update={"profile": b"", "interests": []}) if found and found.deliver else None
        if running := self._running.get(id_):
            if wanted and wanted.deliver == running.subscription.deliver and not _is_renamed(running, wanted):
                return
            self._running.pop(id_).task.cancel()
        if wanted:
            self._running[id_] = _Running(wanted, tasks.create_task(self._keep_running(wanted)))
        metrics.PUSHING.set(len(self._running))

    async def _keep_running(self, subscription: Subscription) -> None:
        while True:
            try:
                pusher = Pusher(
                    subscription,
                    self._settings,
                    self._feeds,
                    self.checkpoints,
                    self.principals,
                    self.outlets,
                    self._outages,
                    self._pacer,
                )
                return await pusher.run()
            except Exception as error:  # one subscription must not be able to stop the service, start after start
                log.error("pusher failed", subscription=subscription.id, reason=type(error).__name__)
            await asyncio.sleep(_RESTART_SECONDS)

    async def _sweep(self) -> None:
        """Forget the checkpoints of subscriptions that are gone, or no longer push."""
        checkpoints = self.checkpoints
        subscriptions = self._subscriptions
        for checkpoint in checkpoints.within():
            if self._is_mine(id_ := checkpoint.key) and not subscriptions.is_flagged(id_):
                await subscriptions.confirm()
                if not subscriptions.is_flagged(id_):
                    await checkpoints.delete(id_)
            await asyncio.sleep(0)
