"""What a service is given, and what it gives back."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from likewire.messages.control import DeadLetter, Keyed, ModelEntry, Subscription, Token
from likewire.messages.selection import Selection
from likewire.messages.streams import StreamEntry
from likewire_services.http.access import Access
from likewire_services.runtime.encryption import encrypted
from likewire_services.runtime.models import Models, Repository, fetch_model
from likewire_services.runtime.settings import Settings
from likewire_services.runtime.streams import Streams
from likewire_services.storage import log
from likewire_services.storage.cache import Cache
from likewire_services.storage.log import Logs, LogSpec
from likewire_services.storage.lost_logs import COPIES
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import Coalesced

R = TypeVar("R", bound=Keyed)
Task = Callable[[], Coroutine[Any, Any, None]]


class Backlog(NamedTuple):
    """How far a service has come in each partition of its input, and how far there is to go."""

    done: list[int]
    ends: list[int]


async def no_backlog() -> Backlog:
    return Backlog([], [])


@dataclass
class Service:
    tasks: list[Task] = field(default_factory=list)  # if one raises, the process ends
    ready: Callable[[], bool] = lambda: True
    backlog: Callable[[], Awaitable[Backlog]] = no_backlog
    state: dict[str, object] = field(default_factory=dict)  # what its routes find in `request.app.state`


class Context:
    """What the services of one process share. A table is copied only if a service asks for it while it is built."""

    selection: Selection
    repository: Repository

    def __init__(self, settings: Settings, logs: Logs, cache: Cache) -> None:
        self.settings = settings
        self.logs = logs
        self.cache = cache
        self.tables: list[Table[Any]] = []
        self.tasks: list[Task] = []
        self.stopping = asyncio.Event()
        self.submitted = Coalesced(logs[log.SUBMISSIONS].ends)

    def table(
        self, spec: LogSpec, kind: type[R], *, on_disk: bool = False, prepare: Callable[[R], R] | None = None
    ) -> Table[R]:
        folder = self.settings.data / COPIES
        folder.mkdir(exist_ok=True)
        table = Table(self.logs, spec, kind, folder if on_disk else None, prepare)
        self.tables.append(table)
        self.tasks.append(table.run)
        return table

    def need(self, *names: str) -> None:
        """Ask now for what routes will use later."""
        for name in names:
            getattr(self, name)

    @cached_property
    def access(self) -> Access:
        access = Access(self.table(log.TOKENS, Token), self.settings)
        self.tasks.append(access.run)
        return access

    @cached_property
    def subscriptions(self) -> Table[Subscription]:
        return self.table(log.SUBSCRIPTIONS, Subscription, on_disk=True, prepare=self.encrypted)

    def encrypted(self, subscription: Subscription) -> Subscription:
        """The log may still hold a secret that format 1 kept in clear, but no copy does."""
        return encrypted(self.settings.secrets_key, subscription)

    @cached_property
    def catalogue(self) -> Table[ModelEntry]:
        return self.table(log.MODELS, ModelEntry)

    @cached_property
    def dead_letters(self) -> Table[DeadLetter]:
        return self.table(log.DEAD_LETTERS, DeadLetter, on_disk=True)

    @cached_property
    def models(self) -> Models:
        return Models(self.catalogue, lambda entry: fetch_model(self.cache, self.repository, entry))

    @cached_property
    def streams(self) -> Streams:
        return Streams(self.table(log.STREAMS, StreamEntry, on_disk=True), self.models)
