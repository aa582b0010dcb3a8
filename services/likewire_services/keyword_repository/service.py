"""The keyword repository, and what its routes work with."""

from functools import partial

from fastapi import Request

from likewire.messages.control import Token
from likewire.messages.selection import Selection
from likewire.model import Model
from likewire_services.keyword_repository.drift import DriftMonitor
from likewire_services.keyword_repository.model_store import ModelStore
from likewire_services.keyword_repository.stream_writer import StreamWriter
from likewire_services.runtime.service import Service, Task
from likewire_services.runtime.settings import Settings
from likewire_services.runtime.streams import StreamRegistry
from likewire_services.runtime.submissions import SubmissionLog
from likewire_services.storage.log import Logs
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import persistently


class KeywordRepository(Service):
    name = "keyword-repository"

    def __init__(
        self,
        settings: Settings,
        logs: Logs,
        submissions: SubmissionLog,
        tokens: Table[Token],
        store: ModelStore,
        streams: StreamRegistry,
        selection: Selection,
    ) -> None:
        self.settings = settings
        self.logs = logs
        self.submissions = submissions
        self.tokens = tokens
        self.store = store
        self.streams = streams
        self.drift = DriftMonitor(store.models, submissions, selection)
        self._writer = StreamWriter(settings, logs, submissions, store.models, streams, selection)
        self._configured = Model.load(settings.model) if settings.model else None

    def tasks(self) -> list[Task]:
        return [
            partial(persistently, partial(self.store.initialise, self._configured)),
            self.drift.run,
            self._writer.run,
        ]

    def is_ready(self) -> bool:
        return self.store.initialised


def repository_of(request: Request) -> KeywordRepository:
    repository: KeywordRepository = request.app.state.keyword_repository
    return repository
