"""The one place that knows which services, logs and cache make up a process."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any

from fastapi import APIRouter
from starlette.routing import BaseRoute, Route, WebSocketRoute

from likewire.messages import selection
from likewire.messages.schema import Message
from likewire_services.app.process import Process
from likewire_services.cascade_selection import service as cascade_selection
from likewire_services.document_extension import service as document_extension
from likewire_services.gateway import marks, operations, publishing, subscriptions, tokens, transfers
from likewire_services.gateway import service as gateway
from likewire_services.gateway.forwarding import Forward
from likewire_services.gateway.socket_forwarding import ForwardSocket
from likewire_services.http import apps, peers
from likewire_services.http.access import DEFAULT_SPACE
from likewire_services.keyword_repository import backup, drift, stream_routes
from likewire_services.keyword_repository import routes as model_routes
from likewire_services.keyword_repository import service as keyword_repository
from likewire_services.notifier import routes as feed_routes
from likewire_services.notifier import service as notifier
from likewire_services.notifier import sockets
from likewire_services.notifier.pushing import routes as delivery_routes
from likewire_services.runtime.encryption import encrypt_record
from likewire_services.runtime.health import Fleet, Vitals
from likewire_services.runtime.models import CURRENT, WantedParts
from likewire_services.runtime.service import Context, Service
from likewire_services.runtime.settings import Settings
from likewire_services.storage import log, lost_logs
from likewire_services.storage.cache import MemoryCache
from likewire_services.storage.sqlite import log_file
from likewire_services.storage.sqlite.logs import open_sqlite
from likewire_services.topic_identification import service as topic_identification
from likewire_services.web import routes as web

# Those that others call come first.
BUILDERS: dict[str, Callable[[Context], Service]] = {
    "keyword-repository": keyword_repository.build,
    "cascade-selection": cascade_selection.build,
    "topic-identification": topic_identification.build,
    "document-extension": document_extension.build,
    "notifier": notifier.build,
    "gateway": gateway.build,
}
ROUTERS: dict[str, list[APIRouter]] = {
    "gateway": [
        publishing.router,
        subscriptions.router,
        marks.router,
        tokens.router,
        transfers.router,
        operations.router,
    ],
    "notifier": [feed_routes.router, sockets.router, delivery_routes.router],
    "keyword-repository": [model_routes.router, stream_routes.router, drift.router, backup.router],
}
ALL_ROUTERS = [router for routers in ROUTERS.values() for router in routers]


def _process(
    context: Context, names: Sequence[str], fleet: Fleet, forwarded: Sequence[APIRouter], calls: Sequence[APIRouter]
) -> Process:
    services = {name: BUILDERS[name](context) for name in names}
    alone = len(names) == 1
    vitals = [Vitals(name, service, context, None if alone else fleet) for name, service in services.items()]
    state: dict[str, object] = {"context": context, "fleet": fleet}
    for service in services.values():
        state |= service.state

    def own_unready() -> list[str]:
        return [f"{each.name} is not ready" for each in vitals if not each.is_ready()]

    def all_unready() -> list[str]:
        no_model = context.catalogue.get(f"{DEFAULT_SPACE}/{CURRENT}") is None
        return own_unready() or [f"{name} is not ready" for name in fleet.unready()] + ["no model is active"] * no_model

    def unwell() -> list[str]:
        return [f"{each.name} has work waiting and does none" for each in vitals if each.is_stalled()]

    own = [router for name in names for router in ROUTERS.get(name, ())]
    public = None
    if "gateway" in names:
        routers = [*own, *forwarded, apps.openapi_router(ALL_ROUTERS), web.router]
        public = apps.new_app(routers, state, all_unready, unwell)
    elif own:
        public = apps.new_app(own, state, own_unready, unwell)
    private = apps.new_app([*calls, *(own if alone else ()), apps.metrics_router()], state, own_unready, unwell)
    tasks = [*context.tasks, *(task for service in services.values() for task in service.tasks)]
    return Process(context, public, private, tasks, vitals)


@asynccontextmanager
async def embedded(settings: Settings, partitions: int = 1) -> AsyncIterator[Process]:
    """All six services, the logs in SQLite and the cache in memory."""
    path = settings.data / log_file.LOG_FILE
    if log_file.is_absent(path):
        lost_logs.refuse_new_logs(settings.data, f"{path} is missing or empty")
    settings = settings.with_secrets()
    convert = partial(encrypt_record, settings.secrets_key)
    async with open_sqlite(settings.data, settings.retention_seconds, partitions, convert) as logs:
        lost_logs.bind_to_logs(settings.data, logs.identity, str(path))
        context = Context(settings, logs, MemoryCache())
        context.tasks.append(logs.monitor.run)
        yield _process(context, list(BUILDERS), Fleet(), (), ())


@asynccontextmanager
async def clustered(settings: Settings, name: str) -> AsyncIterator[Process]:
    """One service, the logs in Kafka and the cache in Redis."""
    from likewire_services.storage.kafka.logs import open_kafka
    from likewire_services.storage.redis_cache import open_redis

    async with AsyncExitStack() as stack:

        async def reach(service: str, connections: int = 0) -> peers.Peers:
            urls = getattr(settings, f"{service}_url")
            return await stack.enter_async_context(peers.open_peers(service, urls, settings, connections))

        repository = await reach("repository") if name not in ("keyword-repository", "notifier") else None
        selecting = name in ("gateway", "notifier", "keyword-repository")
        selectors = (await reach("selection"), await reach("selection", connections=1)) if selecting else None
        notifiers = await reach("notifier") if name == "gateway" else None

        kafka = f"Kafka at {settings.kafka}"
        refuse = partial(lost_logs.refuse_new_logs, settings.data, f"{kafka} has no {settings.prefix}.* logs")
        logs = await stack.enter_async_context(open_kafka(settings, before_creating=refuse))
        lost_logs.bind_to_logs(settings.data, logs.identity, kafka)
        context = Context(settings, logs, await stack.enter_async_context(open_redis(settings)))
        fleet = Fleet()
        if repository:
            context.repository = peers.RemoteRepository(repository)
        if selectors:
            context.selection = peers.RemoteSelection(*selectors)
        forwarded = []
        if notifiers and repository:
            forwarded = [_forwarding("notifier", notifiers), _forwarding("keyword-repository", repository)]
            context.tasks.append(partial(fleet.listen, logs[log.REPLICAS]))
        yield _process(context, [name], fleet, forwarded, [_answering(name, context)])


def _forwarding(service: str, replicas: peers.Peers) -> APIRouter:
    routes: list[BaseRoute] = []
    for route in (route for router in ROUTERS[service] for route in router.routes):
        if isinstance(route, Route):
            routes.append(Route(route.path, Forward(replicas), methods=route.methods))
        elif isinstance(route, WebSocketRoute):
            routes.append(WebSocketRoute(route.path, ForwardSocket(replicas)))
    return APIRouter(routes=routes)


def _answering(service: str, context: Context) -> APIRouter:
    """The calls that this service answers for the others. What answers them is looked up late, once it is built."""
    if service == "keyword-repository":
        return peers.answering(context.settings, {WantedParts: lambda request: context.repository.parts(request)})
    if service == "cascade-selection":
        calls: dict[type[Message], Callable[[Any], Awaitable[Message]]] = {
            selection.Select: lambda request: context.selection.select(request),
            selection.Browse: lambda request: context.selection.browse(request),
            selection.Preview: lambda request: context.selection.preview(request),
            selection.Census: lambda request: context.selection.census(request),
            selection.Sample: lambda request: context.selection.sample(request),
            selection.Stamps: lambda request: context.selection.stamps(request),
            selection.Lookup: lambda request: context.selection.look_up(request),
        }
        return peers.answering(context.settings, calls)
    return APIRouter()
