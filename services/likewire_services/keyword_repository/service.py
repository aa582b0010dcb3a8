"""The keyword repository, and what its routes work with."""

from dataclasses import dataclass
from functools import partial

from fastapi import Request

from likewire.messages.control import Token
from likewire.messages.selection import Selection
from likewire.model import Model
from likewire.text.language import split_languages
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


@dataclass(eq=False)
class KeywordRepository(Service):
    name = "keyword-repository"

    settings: Settings
    logs: Logs
    submissions: SubmissionLog
    tokens: Table[Token]
    store: ModelStore
    streams: StreamRegistry
    selection: Selection

    def __post_init__(self) -> None:
        models = self.store.models
        self.drift = DriftMonitor(models, self.submissions, self.selection)
        self._writer = StreamWriter(self.settings, self.logs, self.submissions, models, self.streams, self.selection)
        self._configured = Model.load(self.settings.model) if self.settings.model else None
        self._starters = [Model.starter(language) for language in split_languages(self.settings.languages)]

    def tasks(self) -> list[Task]:
        return [
            partial(persistently, partial(self.store.initialise, self._configured, self._starters)),
            self.drift.run,
            self._writer.run,
        ]

    def is_ready(self) -> bool:
        return self.store.initialised


def repository_of(request: Request) -> KeywordRepository:
    repository: KeywordRepository = request.app.state.keyword_repository
    return repository
