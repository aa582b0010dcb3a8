"""Models over HTTP: whole, list by list, and the health of their topics."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse

from likewire import limits
from likewire.errors import InputError
from likewire.messages.control import ModelEntry
from likewire.messages.pages import iso_time
from likewire.messages.requests import Activation
from likewire.model_file.container import part_hashes
from likewire_services.http.problems import not_found
from likewire_services.http.routes import Anyone, Operator, read_body, read_bytes, takes
from likewire_services.keyword_repository.drift import LEAST_WINDOW, MOST_WINDOW, WINDOW
from likewire_services.keyword_repository.model_store import ModelStore
from likewire_services.keyword_repository.service import repository_of
from likewire_services.runtime.languages import CURRENT

router = APIRouter(prefix="/v1", tags=["models"])
BINARY = "application/octet-stream"


def _shown(store: ModelStore, entry: ModelEntry) -> dict[str, Any]:
    fields = entry.model_dump(include={"id", "method", "language", "budget", "topics", "parent", "was_active"})
    return {**fields, "state": store.state(entry), "bytes": entry.size, "pushed_at": iso_time(entry.pushed_at)}


async def _entry(store: ModelStore, space: str, name: str) -> ModelEntry:
    await store.catalogue.confirm()
    try:
        return await store.models.entry(space, name)
    except InputError as error:
        raise not_found("model in this space") if error.code == "unknown_model" else error from None


def wants_json(request: Request) -> bool:
    return request.headers.get("accept", "").startswith("application/json")


async def tagged(request: Request, tag: str, media_type: str, content: Callable[[], Awaitable[bytes]]) -> Response:
    lasting = request.path_params["id"] != CURRENT
    headers = {
        "ETag": f'"{tag}"',
        "Cache-Control": "private, max-age=31536000, immutable" if lasting else "private, no-cache",
        "Vary": "Accept, Authorization",
    }
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(await content(), headers=headers, media_type=media_type)


@router.get("/models")
async def list_models(request: Request, caller: Anyone) -> dict[str, Any]:
    store = repository_of(request).store
    await store.catalogue.confirm()
    return {"items": [_shown(store, entry) for entry in store.entries(caller.space)]}


@router.get("/languages")
async def list_languages(request: Request, caller: Anyone) -> dict[str, Any]:
    """Each language of the space with the id of its model, the active model first."""
    space = await repository_of(request).store.models.of_space(caller.space)
    return {"items": [{"language": language, "model": id} for language, id in space.ids.items()]}


@router.post("/models", status_code=201, openapi_extra={"requestBody": {"content": {BINARY: {}}}})
async def push_model(request: Request, caller: Operator) -> dict[str, Any]:
    """Store a model's file. Its codes are taken from then on; clients switch to it once it is active."""
    store = repository_of(request).store
    return _shown(store, await store.push(caller.space, await read_bytes(request, limits.MODEL_BYTES)))


@router.put("/models/current", openapi_extra=takes(Activation))
async def activate_model(request: Request, caller: Operator) -> dict[str, Any]:
    """Rolling back is activating the earlier model."""
    store = repository_of(request).store
    entry = await store.activate(caller.space, (await read_body(request, Activation)).id)
    return _shown(store, entry)


@router.delete("/models/{id}", status_code=204)
async def retire_model(request: Request, caller: Operator, id: str) -> None:
    """Refuse this model's codes from now on. Those already stored stay readable."""
    store = repository_of(request).store
    await store.retire(caller.space, (await _entry(store, caller.space, id)).id)


@router.get("/models/{id}", responses={200: {"content": {BINARY: {}}}})
async def get_model(request: Request, caller: Anyone, id: str) -> Response:
    """The model's file or, with `Accept: application/json`, its description. `current` names the active model."""
    store = repository_of(request).store
    entry = await _entry(store, caller.space, id)
    if wants_json(request):
        return JSONResponse(_shown(store, entry), headers={"Vary": "Accept"})
    return await tagged(request, entry.id, BINARY, lambda: store.file(entry))


@router.get("/models/{id}/manifest")
async def get_manifest(request: Request, caller: Anyone, id: str) -> Response:
    """The name and hash of each of the model's parts. The model's id is the manifest's hash."""
    store = repository_of(request).store
    entry = await _entry(store, caller.space, id)

    async def manifest() -> bytes:
        return (await store.models.get(caller.space, entry.id)).manifest

    return await tagged(request, entry.id, "application/json", manifest)


@router.get("/models/{id}/lists/{list}", responses={200: {"content": {BINARY: {}}}})
async def get_list(request: Request, caller: Anyone, id: str, list: str) -> Response:
    """A keyword list, or any other part that the manifest names."""
    store = repository_of(request).store
    model = await store.models.get(caller.space, (await _entry(store, caller.space, id)).id)
    if list not in model.parts:
        raise not_found("list in this model; its manifest names them")

    async def part() -> bytes:
        return model.parts[list]

    return await tagged(request, part_hashes(model.manifest)[list], BINARY, part)


@router.get("/topics/health")
async def topics_health(
    request: Request,
    caller: Operator,
    model: Annotated[str, Query(max_length=64)] = CURRENT,
    window: Annotated[int, Query(ge=LEAST_WINDOW, le=MOST_WINDOW)] = WINDOW,
) -> dict[str, Any]:
    """Whether a model still fits what is published, and which topics to split, merge or retrain."""
    repository = repository_of(request)
    await repository.store.catalogue.confirm()
    return asdict(await repository.drift.health(caller.space, model, window))
