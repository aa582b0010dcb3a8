"""The one place that puts a process together: its logs and cache, its tables, its services and their routes."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, closing
from functools import cached_property, partial
from typing import Any, TypeVar

from fastapi import APIRouter
from starlette.routing import BaseRoute, Route, WebSocketRoute

from likewire.messages.control import (
    Checkpoint,
    DeadLetter,
    Keyed,
    ModelEntry,
    ModelPiece,
    ReadPosition,
    Subscription,
    Token,
)
from likewire.messages.matches import VersionEntry
from likewire.messages.selection import Selection
from likewire.messages.streams import StreamEntry
from likewire.messages.webfeeds import WebFeed, WebFeedState, WebFeedStories
from likewire_services.app.process import Process
from likewire_services.cascade_selection.service import CascadeSelection
from likewire_services.collector.service import Collector
from likewire_services.document_extension.service import DocumentExtension
from likewire_services.gateway import (
    atom_keys,
    inbox,
    marks,
    operations,
    published,
    publishing,
    searches,
    subscriptions,
    tokens,
    transfers,
    webfeeds,
)
from likewire_services.gateway.forwarding import Forward
from likewire_services.gateway.read_positions import ReadPositions
from likewire_services.gateway.relay import TransferRelay
from likewire_services.gateway.service import Gateway
from likewire_services.gateway.shared_logs import SharedLogs
from likewire_services.gateway.socket_forwarding import ForwardSocket
from likewire_services.http import apps, peers
from likewire_services.http.access import DEFAULT_SPACE, Access
from likewire_services.keyword_repository import backup, stream_routes, topic_shares
from likewire_services.keyword_repository import routes as model_routes
from likewire_services.keyword_repository.model_store import ModelStore
from likewire_services.keyword_repository.service import KeywordRepository
from likewire_services.notifier import routes as feed_routes
from likewire_services.notifier import sockets, withdrawals
from likewire_services.notifier.atom import routes as atom_routes
from likewire_services.notifier.pushing import routes as delivery_routes
from likewire_services.notifier.service import Notifier
from likewire_services.runtime.dead_letters import DeadLetters
from likewire_services.runtime.encryption import encrypt_record, encrypted
from likewire_services.runtime.health import HealthMonitor, ReplicaRegistry, ReplicaReport
from likewire_services.runtime.languages import CURRENT, SpaceLanguages
from likewire_services.runtime.models import ModelRegistry, Repository, WantedParts, fetch_model
from likewire_services.runtime.scheduler import Scheduler
from likewire_services.runtime.service import Service, Task
from likewire_services.runtime.settings import SERVICES, Settings
from likewire_services.runtime.stamping import Stamper
from likewire_services.runtime.streams import StreamRegistry
from likewire_services.runtime.submissions import SubmissionLog
from likewire_services.runtime.versions import VersionWriter
from likewire_services.runtime.webfeeds import WebFeeds
from likewire_services.storage import log, lost_logs
from likewire_services.storage.cache import Cache, NoCache
from likewire_services.storage.sqlite import log_file
from likewire_services.storage.sqlite.logs import open_sqlite
from likewire_services.storage.table import Table
from likewire_services.topic_identification.service import TopicIdentification
from likewire_services.web import routes as web

R = TypeVar("R", bound=Keyed)

ROUTERS: dict[str, list[APIRouter]] = {
    "gateway": [
        publishing.router,
        published.router,
        searches.router,
        subscriptions.router,
        marks.router,
        inbox.router,
        atom_keys.router,
        tokens.router,
        transfers.router,
        webfeeds.router,
        operations.router,
    ],
    "notifier": [feed_routes.router, withdrawals.router, sockets.router, delivery_routes.router, atom_routes.router],
    "keyword-repository": [
        model_routes.router,
        stream_routes.router,
        topic_shares.router,
        backup.router,
    ],
}
ALL_ROUTERS = [router for routers in ROUTERS.values() for router in routers]


class _Builder:
    """Makes each part when the first service needs it, so a process copies only the tables that it uses.

    No service ever sees this object. With no `repository` or `selection`, the process has that service itself.
    """

    def __init__(
        self,
        settings: Settings,
        logs: log.Logs,
        cache: Cache,
        repository: Repository | None = None,
        selection: Selection | None = None,
    ) -> None:
        self.settings = settings
        self.logs = logs
        self.cache = cache
        self.submissions = SubmissionLog(logs)
        self.replicas = ReplicaRegistry()
        self.stopping = asyncio.Event()
        self.tables: list[Table[Any]] = []
        self.tasks: list[Task] = []
        self.files = ExitStack()  # to close once every task has ended: one that is slow to stop may still read them
        self._remote_repository = repository
        self._remote_selection = selection

    def table(
        self, spec: log.LogSpec, kind: type[R], *, on_disk: bool = False, prepare: Callable[[R], R] | None = None
    ) -> Table[R]:
        folder = self.settings.data / lost_logs.COPIES
        folder.mkdir(exist_ok=True)
        table = self.files.enter_context(closing(Table(self.logs, spec, kind, folder if on_disk else None, prepare)))
        self.tables.append(table)
        self.tasks.append(table.run)
        return table

    @cached_property
    def access(self) -> Access:
        access = Access(self.table(log.TOKENS, Token), self.settings)
        self.tasks.append(access.run)
        return access

    @cached_property
    def subscriptions(self) -> Table[Subscription]:
        # The log may still hold a secret that format 1 kept in clear, but no copy does.
        prepare = partial(encrypted, self.settings.secrets_key)
        return self.table(log.SUBSCRIPTIONS, Subscription, on_disk=True, prepare=prepare)

    @cached_property
    def version_entries(self) -> Table[VersionEntry]:
        return self.table(log.VERSIONS, VersionEntry, on_disk=True)

    @cached_property
    def catalogue(self) -> Table[ModelEntry]:
        return self.table(log.MODELS, ModelEntry)

    @cached_property
    def dead_letters(self) -> Table[DeadLetter]:
        return self.table(log.DEAD_LETTERS, DeadLetter, on_disk=True)

    def dead_letters_of(self, kind: type[TopicIdentification | DocumentExtension | CascadeSelection]) -> DeadLetters:
        return DeadLetters(self.dead_letters, kind.name, kind.source, self.settings.dead_letter_flood)

    @cached_property
    def languages(self) -> SpaceLanguages:
        return SpaceLanguages(self.catalogue)

    @cached_property
    def store(self) -> ModelStore:
        return ModelStore(self.catalogue, self.table(log.MODEL_PIECES, ModelPiece, on_disk=True), self.cache)

    @cached_property
    def models(self) -> ModelRegistry:
        if self._remote_repository is None:
            return self.store.models
        return ModelRegistry(self.catalogue, partial(fetch_model, self.cache, self._remote_repository))

    @cached_property
    def streams(self) -> StreamRegistry:
        return StreamRegistry(self.table(log.STREAMS, StreamEntry, on_disk=True), self.models)

    @property
    def selection(self) -> Selection:
        return self._remote_selection or self.cascade_selection.selector

    @cached_property
    def gateway(self) -> Gateway:
        relay = TransferRelay(self.logs[log.TRANSFERS], self.stopping)
        return Gateway(
            self.settings,
            self.submissions,
            self.access,
            self.models,
            self.subscriptions,
            VersionWriter(self.logs, self.submissions),
            self.version_entries,
            self.dead_letters,
            self.selection,
            self.replicas,
            relay,
            SharedLogs(self.settings, self.models, Stamper(self.streams, self.logs[log.RENEWALS]), self.selection),
            self.webfeeds,
            ReadPositions(self.table(log.READ_POSITIONS, ReadPosition, on_disk=True), self.subscriptions),
        )

    @cached_property
    def webfeeds(self) -> WebFeeds:
        return WebFeeds(self.table(log.WEBFEEDS, WebFeed), self.table(log.WEBFEED_STATES, WebFeedState, on_disk=True))

    @cached_property
    def collector(self) -> Collector:
        stories = self.table(log.WEBFEED_STORIES, WebFeedStories, on_disk=True)
        return Collector(self.settings, self.logs, self.submissions, self.languages, self.webfeeds, stories)

    @cached_property
    def topic_identification(self) -> TopicIdentification:
        return TopicIdentification(self.logs, self.dead_letters_of(TopicIdentification), self.models)

    @cached_property
    def document_extension(self) -> DocumentExtension:
        return DocumentExtension(self.logs, self.dead_letters_of(DocumentExtension), self.models, self.streams)

    @cached_property
    def cascade_selection(self) -> CascadeSelection:
        dead_letters = self.dead_letters_of(CascadeSelection)
        service = CascadeSelection(
            self.settings,
            self.logs,
            self.submissions,
            dead_letters,
            self.subscriptions,
            self.version_entries,
            self.models,
            self.streams,
            Scheduler(rests=self._remote_repository is None),  # in one process its threads slow every service
            self.stopping,
        )
        return self.files.enter_context(closing(service))

    @cached_property
    def keyword_repository(self) -> KeywordRepository:
        return KeywordRepository(
            self.settings, self.logs, self.submissions, self.access.tokens, self.store, self.streams, self.selection
        )

    @cached_property
    def notifier(self) -> Notifier:
        checkpoints = self.table(log.DELIVERIES, Checkpoint, on_disk=True)
        return Notifier(
            self.settings,
            self.logs,
            self.submissions,
            self.access,
            self.subscriptions,
            checkpoints,
            self.selection,
            self.stopping,
        )

    def process(
        self,
        names: Sequence[str],
        report: Callable[[ReplicaReport], Awaitable[object]],
        forwarded: Sequence[APIRouter] = (),
        calls: Sequence[APIRouter] = (),
    ) -> Process:
        services: dict[str, Service] = {key: getattr(self, key) for key in (name.replace("-", "_") for name in names)}
        own = [router for name, routers in ROUTERS.items() if name in names for router in routers]
        state: dict[str, object] = {**services, "access": self.access, "languages": self.languages} if own else {}
        monitors = [
            HealthMonitor(service, self.tables, self.stopping, self.settings.stall_seconds, report)
            for service in services.values()
        ]

        def own_unready() -> list[str]:
            return [f"{each.name} is not ready" for each in monitors if not each.is_ready()]

        def all_unready() -> list[str]:
            faults = [f"{name} is not ready" for name in self.replicas.unready()]
            if self.catalogue.get(f"{DEFAULT_SPACE}/{CURRENT}") is None:
                faults.append("no model is active")
            return own_unready() or faults

        def stalled() -> list[str]:
            return [f"{each.name} has work waiting and does none" for each in monitors if each.is_stalled()]

        public = None
        if "gateway" in names:
            routers = [*own, *forwarded, apps.openapi_router(ALL_ROUTERS), web.router]
            public = apps.new_app(routers, state, all_unready, stalled)
        elif own:
            public = apps.new_app(own, state, own_unready, stalled)
        private_routers = [*calls, *(own if len(names) == 1 else ()), apps.metrics_router()]
        private = apps.new_app(private_routers, state, own_unready, stalled)
        tasks = [*self.tasks, *(task for service in services.values() for task in service.tasks())]
        return Process(self.settings, self.stopping, public, private, tasks, monitors)

    def forwarding(self, service: str, replicas: peers.Peers) -> APIRouter:
        """That service's routes, as the gateway passes them on."""
        forward = Forward(replicas, self.stopping, self.settings.heartbeat_seconds)
        routes: list[BaseRoute] = []
        for route in (route for router in ROUTERS[service] for route in router.routes):
            if isinstance(route, Route):
                routes.append(Route(route.path, forward, methods=route.methods))
            elif isinstance(route, WebSocketRoute):
                routes.append(WebSocketRoute(route.path, ForwardSocket(replicas, self.stopping)))
        return APIRouter(routes=routes)

    def answering(self, service: str) -> APIRouter:
        """The calls that this service answers for the others."""
        if service == "keyword-repository":
            return peers.answering(self.settings, {WantedParts: self.store.parts})
        if service == "cascade-selection":
            return peers.answering(self.settings, peers.selection_calls(self.selection))
        return APIRouter()


@asynccontextmanager
async def embedded(settings: Settings, partitions: int = 1) -> AsyncIterator[Process]:
    """All seven services, the logs in SQLite."""
    path = settings.data / log_file.LOG_FILE
    if log_file.is_absent(path):
        lost_logs.refuse_new_logs(settings.data, f"{path} is missing or empty")
    settings = settings.with_secrets()
    convert = partial(encrypt_record, settings.secrets_key)
    async with open_sqlite(settings.data, settings.retention_seconds, partitions, convert) as logs:
        lost_logs.bind_to_logs(settings.data, logs.identity, str(path))
        builder = _Builder(settings, logs, NoCache())
        builder.tasks.append(logs.monitor.run)
        with builder.files:
            yield builder.process(SERVICES, builder.replicas.record)


@asynccontextmanager
async def clustered(settings: Settings, name: str) -> AsyncIterator[Process]:
    """One service, the logs in Kafka and the cache in Redis."""
    from likewire_services.storage.kafka.logs import open_kafka
    from likewire_services.storage.redis_cache import open_redis

    async with AsyncExitStack() as stack:

        async def reach(service: str, connections: int = 0) -> peers.Peers:
            urls = getattr(settings, f"{service}_url")
            return await stack.enter_async_context(peers.open_peers(service, urls, settings, connections))

        needs_models = name not in ("keyword-repository", "notifier", "collector")
        repository = await reach("repository") if needs_models else None
        selecting = name in ("gateway", "notifier", "keyword-repository")
        selectors = (await reach("selection"), await reach("selection", connections=1)) if selecting else None
        notifiers = await reach("notifier") if name == "gateway" else None

        kafka = f"Kafka at {settings.kafka}"
        refuse = partial(lost_logs.refuse_new_logs, settings.data, f"{kafka} has no {settings.prefix}.* logs")
        logs = await stack.enter_async_context(open_kafka(settings, before_creating=refuse))
        lost_logs.bind_to_logs(settings.data, logs.identity, kafka)
        builder = _Builder(
            settings,
            logs,
            await stack.enter_async_context(open_redis(settings)),
            peers.RemoteRepository(repository) if repository else None,
            peers.remote_selection(*selectors) if selectors else None,
        )
        stack.enter_context(builder.files)
        reports = logs[log.REPLICAS]
        forwarded = []
        if notifiers and repository:
            forwarded = [
                builder.forwarding("notifier", notifiers),
                builder.forwarding("keyword-repository", repository),
            ]
            builder.tasks.append(partial(builder.replicas.follow, reports))
        yield builder.process(
            [name], lambda report: reports.append(report.to_bytes()), forwarded, [builder.answering(name)]
        )
