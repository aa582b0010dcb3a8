"""The two web applications of a process: the public one, and the private one for probes, metrics and peers."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI, Response
from fastapi.openapi.utils import get_openapi
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic.json_schema import models_json_schema
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from likewire_services.http.hang_ups import while_connected
from likewire_services.http.problems import explain_errors, problem
from likewire_services.http.routes import BODY_MODELS, CLAIM, SERVERS_SEND, SPACE
from likewire_services.runtime import metrics

Faults = Callable[[], list[str]]


class _RequestMiddleware:
    """Cancels a GET whose caller has gone, gives back what a request holds of its quotas, and counts answers.

    It also names the active model in them, which is how clients learn of a new one.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_model(message: Message) -> None:
            if message["type"] == "http.response.start":
                _release(scope)
                metrics.REQUESTS.labels(getattr(scope.get("route"), "path", "other"), message["status"]).inc()
                if space := scope.get(SPACE):
                    message["headers"] = [*message["headers"], *scope["app"].state.languages.of(space).headers]
            await send(message)

        try:
            if scope["type"] != "http":
                await self._app(scope, receive, send)
            elif scope["method"] != "GET":
                await self._app(scope, receive, send_with_model)
            else:
                with suppress(ClientDisconnect):
                    async with while_connected(scope):
                        await self._app(scope, receive, send_with_model)
        finally:
            _release(scope)


def _release(scope: Scope) -> None:
    if claim := scope.pop(CLAIM, None):
        claim.release()


class _RawSendApp(FastAPI):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope[SERVERS_SEND] = send
        try:
            await super().__call__(scope, receive, send)
        finally:
            del scope[SERVERS_SEND]  # it holds the scope, and the cycle would be left to the garbage collector


def _probe(faults: Faults) -> Callable[..., Any]:
    async def probe(_: object) -> Response:
        found = faults()
        return problem(503, "unavailable", "; ".join(found)) if found else JSONResponse({"status": "ok"})

    return probe


def new_app(routers: Iterable[APIRouter], state: dict[str, object], unready: Faults, stalled: Faults) -> FastAPI:
    app = _RawSendApp(openapi_url=None, redirect_slashes=False)
    for router in routers:
        app.router.routes += router.routes
    app.add_route("/healthz", _probe(stalled))
    app.add_route("/readyz", _probe(unready))
    for name, value in state.items():
        setattr(app.state, name, value)
    explain_errors(app)
    app.add_middleware(_RequestMiddleware)
    return app


def metrics_router() -> APIRouter:
    async def expose(_: object) -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    router = APIRouter()
    router.add_route("/metrics", expose)
    return router


def openapi(routers: Sequence[APIRouter]) -> dict[str, Any]:
    routes = [route for router in routers for route in router.routes]
    summary = "Tells you when a document like yours appears. Errors are RFC 9457 problem details with a stable `code`."
    document = get_openapi(title="likewire", version=version("likewire"), summary=summary, routes=routes)
    bodies = sorted(BODY_MODELS, key=lambda kind: kind.__name__)
    _, schemas = models_json_schema(
        [(kind, "validation") for kind in bodies], ref_template="#/components/schemas/{model}"
    )
    components = document["components"]
    components["schemas"] |= schemas["$defs"]
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    # FastAPI describes its own form of errors, which we replace.
    for name in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(name, None)
    for operation in (operation for path in document["paths"].values() for operation in path.values()):
        operation["responses"].pop("422", None)
        operation["responses"]["default"] = {"description": "An error", "content": {"application/problem+json": {}}}
    return {**document, "security": [{"token": []}]}


def openapi_router(routers: Sequence[APIRouter]) -> APIRouter:
    made: list[dict[str, Any]] = []

    async def describe(_: object) -> Response:
        made[:] = made or [openapi(routers)]
        return JSONResponse(made[0])

    router = APIRouter()
    router.add_route("/openapi.json", describe)
    return router
