"""What a profile would have matched among a space's latest documents."""

from functools import partial

from likewire.messages.selection import Preview, Previewed
from likewire.model_file.stream import Stream
from likewire.profile import Profile
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.batches import ArchivedBatch, Basis
from likewire_services.cascade_selection.binding import Binder
from likewire_services.cascade_selection.passes import BoundMatcher, find, notify
from likewire_services.runtime.scheduler import reading

_SECONDS = 5
_DOCUMENTS = 5000
_MATCHES = 50
_STEP_DOCUMENTS = 4096


def _bound(data: object, stream: Stream) -> BoundMatcher:
    bound = BoundMatcher()
    bound.set_profile(0, Profile.from_dict(data, stream.model, stream))
    return bound


async def preview(archive: Archive, binder: Binder, request: Preview) -> Previewed:
    scheduler = binder.scheduler
    space = request.space
    share = reading(space, request.principal)
    async with scheduler.turn(share):
        horizon = archive.positions
        after = archive.before(archive.newest(space, _DOCUMENTS))
    batches: list[ArchivedBatch] = []
    while True:
        async with scheduler.turn(share):
            some, after, more = archive.scan(after, horizon, space, _STEP_DOCUMENTS)
        batches += await binder.under_kept_streams(space, some)
        if not more:
            break
    deadline = scheduler.clock() + _SECONDS
    matchers: dict[Basis, BoundMatcher] = {}
    for number, batch in reversed(list(enumerate(batches))):
        if batch.basis not in matchers:
            if batch.stream and scheduler.clock() > deadline:  # a month's streams take long to learn
                batches = batches[number + 1 :]
                break
            stream = await binder.stream(space, batch.basis)
            matchers[batch.basis] = await scheduler.run(share, partial(_bound, request.profile, stream))
    found = await scheduler.run(share, partial(find, matchers, batches))
    matches, _ = await scheduler.run(share, partial(notify, matchers, found.take(slice(-_MATCHES, None))))
    return Previewed(matches=matches, scanned=sum(len(batch.items) for batch in batches))
