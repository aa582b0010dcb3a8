"""Streams over HTTP, for matching on a device and for seeing a space's topics."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from likewire.errors import InputError
from likewire.messages.streams import StreamEntry
from likewire_services.http.problems import not_found
from likewire_services.http.routes import Subscriber
from likewire_services.keyword_repository.model_store import ModelStore
from likewire_services.keyword_repository.routes import BINARY, tagged, wants_json
from likewire_services.keyword_repository.service import repository_of
from likewire_services.runtime.languages import CURRENT
from likewire_services.runtime.streams import StreamRegistry, empty_stream

router = APIRouter(prefix="/v1", tags=["models"])


async def _entry(store: ModelStore, streams: StreamRegistry, space: str, name: str) -> StreamEntry:
    await store.catalogue.confirm()
    await streams.table.confirm()
    if name == CURRENT:
        model = await store.models.get(space)
        if model.trained:
            message = f"the active model's method is {model.method}, and only the general method has streams"
            raise InputError(message, code="needs_general_model")
        head = streams.head(space, model.id)
        name = head.id if head else empty_stream(model).id
    if stored := streams.table.get(f"{space}/{name}"):
        return stored
    for entry in store.entries(space):
        if entry.method == "general" and (empty := empty_stream(await store.models.get(space, entry.id))).id == name:
            return StreamEntry(name=name, id=name, space=space, model=entry.id, data=empty.to_bytes())
    raise not_found("stream in this space; one expires with the last batch that names it")


@router.get("/streams/{id}", responses={200: {"content": {BINARY: {}}}})
async def get_stream(request: Request, caller: Subscriber, id: str) -> Response:
    """The stream's file or, with `Accept: application/json`, its topics. `current` names the active model's."""
    repository = repository_of(request)
    streams = repository.streams
    entry = await _entry(repository.store, streams, caller.space, id)

    async def file() -> bytes:
        return entry.data or b""

    if not wants_json(request):
        return await tagged(request, entry.id, BINARY, file)
    stream = await streams.get(caller.space, entry.model, entry.id)
    topics = [topic._asdict() for topic in sorted(stream.topics, key=lambda topic: -topic.share)]
    described = {"id": stream.id, "model": entry.model, "codes": len(stream.codes), "topics": topics}
    return JSONResponse(described, headers={"Vary": "Accept"})
