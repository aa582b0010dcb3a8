"""The keyword repository's parts, put together."""

from likewire.model import Model
from likewire_services.keyword_repository.drift import Drift
from likewire_services.keyword_repository.shelf import Shelf
from likewire_services.keyword_repository.stream_writer import StreamWriter
from likewire_services.runtime.service import Context, Service
from likewire_services.storage.waiting import persistently


def build(context: Context) -> Service:
    configured = Model.load(context.settings.model) if context.settings.model else None
    context.need("access")
    context.repository = shelf = Shelf(context)
    context.models = shelf.models  # so that no service of this process loads a second copy

    async def stock() -> None:
        await persistently(lambda: shelf.stock(configured))

    drift = Drift(context, shelf)
    writer = StreamWriter(context)
    return Service([stock, drift.run, writer.run], lambda: shelf.stocked, state={"shelf": shelf, "drift": drift})
