"""`listen`: each notifier's hub keeps one group of subscriptions on one replica, and one call open for their news."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from likewire.errors import Unavailable
from likewire.messages.control import Subscription
from likewire.messages.matches import MatchArray
from likewire.messages.selection import Heard, Listen
from likewire_services.cascade_selection.listeners import SpaceListeners
from likewire_services.cascade_selection.match_store import MatchStore
from likewire_services.cascade_selection.versions import Versions
from likewire_services.runtime import metrics
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import Changes

_IDLE_SECONDS = 60
_GATHERING_SECONDS = 0.02


@dataclass
class _Group:
    spaces: dict[str, SpaceListeners] = field(default_factory=dict)
    turn: int = 0
    idle_seconds: int = 0
    stirred: bool = False  # something has matched, and may concern a reader who waits for the next call to join
    changes: Changes = field(default_factory=Changes)

    def start_due(self) -> None:
        for listeners in self.spaces.values():
            if listeners.is_due and not listeners.making:
                listeners.making = asyncio.create_task(listeners.news())
                listeners.making.add_done_callback(lambda _: self.changes.announce())

    def has_news(self) -> bool:
        self.start_due()
        return any(each.making and each.making.done() for each in self.spaces.values())


def _stop(listeners: SpaceListeners) -> None:
    for task in (listeners.making, listeners.binding):
        if task:
            task.cancel()


async def _bind_ahead(listeners: SpaceListeners) -> None:
    with suppress(Unavailable):
        await listeners.profiles.bind_ahead()


class Groups:
    def __init__(
        self,
        store: MatchStore,
        subscriptions: Table[Subscription],
        versions: Versions,
        new_listeners: Callable[[str], SpaceListeners],
        stopping: asyncio.Event,
    ) -> None:
        self._subscriptions = subscriptions
        self._new_listeners = new_listeners
        self._stopping = stopping
        self._groups: dict[str, _Group] = {}
        store.watchers.append(self._matched)
        subscriptions.watchers.append(self._subscription_changed)
        versions.watchers.append(self._edited)

    def _all(self) -> Iterator[tuple[_Group, SpaceListeners]]:
        return ((group, listeners) for group in self._groups.values() for listeners in group.spaces.values())

    def _matched(self, space: str, matches: MatchArray) -> None:
        for group in self._groups.values():
            if listeners := group.spaces.get(space):
                listeners.add(matches)
            group.stirred |= bool(len(matches))
            group.changes.announce()

    def _subscription_changed(self, id_: str) -> None:
        for group, listeners in self._all():
            if id_ in listeners.members and not self._subscriptions.has(id_):
                listeners.note_deletion(id_)
                group.changes.announce()

    def _edited(self, space: str, subscription: str) -> None:
        for group in self._groups.values():
            if (listeners := group.spaces.get(space)) and subscription in listeners.members:
                listeners.note_edit(subscription)

    async def listen(self, request: Listen) -> Heard:
        group = self._groups.get(request.group) or _Group()
        if group.turn != request.turn:
            return Heard(lost=True)
        self._groups[request.group] = group
        group.turn += 1
        group.idle_seconds = 0
        try:
            return await self._answer(group, request)
        except BaseException:
            self._drop(request.group)  # its caller begins a new one
            raise

    async def _answer(self, group: _Group, request: Listen) -> Heard:
        if leaving := set(request.leaving):
            for listeners in group.spaces.values():
                listeners.leave(leaving)
        for join in request.joining:
            space = join[2]
            if space not in group.spaces:
                group.spaces[space] = self._new_listeners(space)
            group.spaces[space].join(join)
        await group.changes.until(lambda: group.has_news() or group.stirred or self._stopping.is_set(), request.wait)
        if any(each.making for each in group.spaces.values()):
            await group.changes.until(group.has_news, _GATHERING_SECONDS)
        stirred = group.stirred
        group.stirred = False
        news = []
        for space, listeners in list(group.spaces.items()):
            if listeners.making and listeners.making.done():
                news.append(listeners.making.result())
                listeners.making = None
            if listeners.is_idle():
                _stop(group.spaces.pop(space))
        group.start_due()
        return Heard.model_construct(news=news, stirred=stirred, lost=False)

    def _drop(self, name: str) -> None:
        if group := self._groups.pop(name, None):
            for listeners in group.spaces.values():
                _stop(listeners)

    async def run(self) -> None:
        """Forget groups that no one calls. Move the others' cursors past other spaces' documents, and bind ahead."""
        try:
            while not self._stopping.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._stopping.wait(), 1)
                self._maintain()
            await asyncio.Event().wait()
        finally:
            for name in list(self._groups):
                self._drop(name)

    def _maintain(self) -> None:
        for name, group in list(self._groups.items()):
            group.idle_seconds += 1
            if group.idle_seconds > _IDLE_SECONDS:
                self._drop(name)
        for group, listeners in self._all():
            listeners.note_progress()
            if listeners.binding is None or listeners.binding.done():
                listeners.binding = asyncio.create_task(_bind_ahead(listeners))
            group.changes.announce()
        metrics.LISTENING.set(sum(len(listeners.members) for _, listeners in self._all()))
