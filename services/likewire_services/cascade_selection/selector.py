"""`select`, the one call behind live delivery, resuming, paging and backfill; and the archive's other readers."""

import asyncio
import math
import re
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from likewire import limits
from likewire.errors import Unavailable
from likewire.messages import selection
from likewire.messages.control import ModelEntry, Subscription
from likewire.messages.cursor import Positions, latest, reached
from likewire.messages.identity import KEY_BYTES
from likewire.messages.selection import Match, Selected
from likewire.profile import Profile
from likewire_services.cascade_selection.archive import Archive, ScanResult
from likewire_services.cascade_selection.batches import Basis, positions_through
from likewire_services.cascade_selection.profiles import Profiles
from likewire_services.cascade_selection.published import list_published
from likewire_services.cascade_selection.sampling import sample
from likewire_services.cascade_selection.subscription_set import SubscriptionSet
from likewire_services.runtime import metrics
from likewire_services.runtime.models import CURRENT, ModelRegistry
from likewire_services.runtime.streams import StreamRegistry
from likewire_services.runtime.threads import for_request
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import Changes, now_ms

_STEP_DOCUMENTS = 8192  # matched between two turns of the event loop
_STEP_PAIRS = 4_000_000  # bounds a step's memory, were every document to match everyone
_STEP_STREAMS = 3  # of one space: each may take a second to learn
_CALL_SECONDS = 0.5
_BINDING_SECONDS = 3  # a large group is bound over several calls, each well within its caller's timeout
_GROUP_IDLE_SECONDS = 60
_PREVIEW_SECONDS = 5
_PREVIEWED_DOCUMENTS = 5000
_PREVIEW_MATCHES = 50
_NOTIFICATION_ID = re.compile(f"[0-9a-f]{{{2 * KEY_BYTES}}}")


@dataclass
class _Group:
    members: SubscriptionSet
    turn: int = 0
    step: int = _STEP_DOCUMENTS  # it shrinks while matches are so many that most of a step would be done again
    gone: list[str] = field(default_factory=list)
    called_at: float = field(default_factory=time.monotonic)


class ArchiveSelector:
    def __init__(
        self,
        archive: Archive,
        subscriptions: Table[Subscription],
        models: ModelRegistry,
        streams: StreamRegistry,
        stopping: asyncio.Event,
        renewal_seconds: float,
    ) -> None:
        self.changes = Changes()  # announced when the archive grows
        self.loaded = False  # until then the archive may still hold documents that have been withdrawn
        self._stopping = stopping
        self._renewal_ms = 1000 * renewal_seconds
        self._archive = archive
        self._subscriptions = subscriptions
        self._models = models
        self._profiles = Profiles(subscriptions, models, streams)
        self._streams = streams
        self._groups: dict[str, _Group] = {}
        self._subscriptions.watchers.append(self._changed)

    def _changed(self, id_: str) -> None:
        for group in self._groups.values():
            if id_ in group.members:
                self._refresh(group, [id_])
                if group.gone:
                    self.changes.announce()

    def _refresh(self, group: _Group, ids: Iterable[str]) -> None:
        for id_ in ids:
            if subscription := self._subscriptions.get(id_):
                group.members.add(id_, subscription.space)
            else:
                group.members.remove(id_)
                group.gone.append(id_)

    async def _wait_until_loaded(self, seconds: float) -> None:
        if not await self.changes.until(lambda: self.loaded, min(seconds, 2)):
            raise Unavailable("this replica is still building its archive")

    async def _reach(self, barrier: Positions, seconds: float) -> None:
        if not await self.changes.until(lambda: reached(self._archive.positions, barrier), seconds):
            raise Unavailable("documents that were acknowledged have not reached the archive yet")

    async def _scan(
        self, after: Positions, horizon: Positions, spaces: Collection[str], most: int, most_streams: float = math.inf
    ) -> ScanResult:
        """A replica that expires late may hold a batch whose stream is gone. It is read under the empty stream."""
        scan = self._archive.scan(after, horizon, spaces, most, most_streams)
        for space, basis in {(each.submission.space, each.basis) for each in scan.batches if each.stream}:
            if not await self._streams.is_kept(space, basis.model, basis.stream or ""):
                stream = await self._profiles.stream(space, basis)
                for each in scan.batches:
                    if (each.submission.space, each.basis) == (space, basis):
                        each.stream = stream.id
                        each.packed = stream.resolve(each.submission.column("codes")).pack()
        return scan

    async def _wait(self, request: selection.ReadRequest, group: _Group | None = None) -> None:
        await self._wait_until_loaded(request.wait)

        def has_come() -> bool:
            if request.barrier is not None:
                return reached(self._archive.positions, request.barrier)
            return not reached(request.after, self._archive.positions) or bool(group and group.gone)

        await self.changes.until(lambda: has_come() or self._stopping.is_set(), request.wait)

    def _floors(self, after: Positions, spaces: Iterable[str]) -> dict[str, Positions]:
        return {space: floor for space in spaces if not reached(after, floor := self._archive.floor(space))}

    async def select(self, request: selection.Select) -> Selected:
        group = self._groups.get(request.group or "") or _Group(SubscriptionSet(self._profiles.bind))
        if group.turn != request.turn:
            return Selected(positions=request.after, more=True, lost=True)
        if request.group:
            self._groups[request.group] = group
        group.turn = group.turn + 1
        group.called_at = time.monotonic()
        try:
            return await self._answer_group(group, request)
        except BaseException:
            self._groups.pop(request.group or "", None)  # its caller begins a new one
            raise

    async def _answer_group(self, group: _Group, request: selection.Select) -> Selected:
        await self._wait(request, group)
        # A change of profile that was acknowledged before a document must apply to it.
        horizon = self._archive.positions
        await self._subscriptions.confirm()
        for id_ in request.leaving:
            group.members.remove(id_)
        self._refresh(group, request.subscriptions)
        return await self._match(group, request, horizon)

    async def _match(self, group: _Group, request: selection.Select, horizon: Positions) -> Selected:
        members = group.members
        positions = request.after
        room = request.limit
        step = min(_STEP_DOCUMENTS, max(limits.BATCH_ITEMS.most, _STEP_PAIRS // (len(members) or 1)))
        matches: dict[str, list[Match]] = {}
        floors: dict[str, Positions] = {}
        published: list[int] = []
        began = time.monotonic()
        while True:
            floors |= self._floors(positions, members.spaces)
            scan = await self._scan(positions, horizon, members.spaces, min(step, group.step), _STEP_STREAMS)
            if not await members.prepare_for(scan.batches, began + _BINDING_SECONDS):
                scan = ScanResult([], positions, more=True)
            result = members.match(scan.batches, room)
            for id_, some in result.matches.items():
                matches.setdefault(id_, []).extend(some)
                room -= len(some)
            group.step = max(1, group.step // 2) if result.cut else min(2 * group.step, step)
            if result.matches:
                published.append(scan.batches[result.first].at)
            positions = positions_through(positions, scan.batches, *result.cut) if result.cut else scan.positions
            more = scan.more or result.cut is not None
            if result.cut or not more or time.monotonic() > began + _CALL_SECONDS or (request.group and matches):
                gone = group.gone
                group.gone = []
                return Selected.model_construct(
                    positions=positions,
                    more=more,
                    floors=floors,
                    matches=matches,
                    gone=gone,
                    oldest=min(published, default=None),
                )
            await asyncio.sleep(0)

    async def maintain_groups(self) -> None:
        """Forget groups that no one calls, and bind the others to a new model or stream before its first code comes."""
        oldest = time.monotonic() - _GROUP_IDLE_SECONDS
        self._groups = {name: group for name, group in self._groups.items() if group.called_at > oldest}
        metrics.LISTENING.set(sum(len(group.members) for group in self._groups.values()))
        for members in [group.members for group in self._groups.values()]:
            for space in list(members.spaces):
                live = [entry for entry in self._models.catalogue.within(f"{space}/") if not entry.retired]
                live = [entry for entry in live if entry.name in (entry.id, CURRENT)]
                bases = {entry.id: self._bases(entry) for entry in live}
                members.forget_bases(space, set(chain(*bases.values())), idle_since=oldest)
                for entry in live:
                    if entry.name == CURRENT or entry.pushed_at == max(each.pushed_at for each in live):
                        for basis in bases[entry.id]:
                            await members.prepare(space, basis)

    def _bases(self, model: ModelEntry) -> list[Basis]:
        """Those that the model's next codes will have."""
        if model.method != "general":
            return [Basis(model.id)]
        head = self._streams.head(model.space, model.id)
        return [Basis(model.id, stream) for stream in (head.id, head.upcoming) if stream] if head else []

    async def browse(self, request: selection.Browse) -> selection.Browsed:
        await self._wait(request)
        after = request.after
        if request.newest is not None:
            after = latest(after, self._archive.before(self._archive.newest(request.space, request.newest)))
        scan = await self._scan(after, self._archive.positions, [request.space], max(request.limit, _STEP_DOCUMENTS))
        published = []
        room = request.limit
        positions = scan.positions
        more = scan.more
        for number, batch in enumerate(scan.batches):
            published += batch.published(room)
            if len(batch.items) >= room:
                positions = positions_through(after, scan.batches, number, int(batch.items[room - 1]))
                more = True
                break
            room -= len(batch.items)
        floors = self._floors(after, [request.space])
        return selection.Browsed(batches=published, positions=positions, more=more, floors=floors)

    async def preview(self, request: selection.Preview) -> selection.Previewed:
        async def bind(id_: str, space: str, basis: Basis) -> Profile:
            stream = await self._profiles.stream(space, basis)
            return await for_request(Profile.from_dict, request.profile, stream.model, stream)

        members = SubscriptionSet(bind)
        members.add("preview", request.space)
        after = self._archive.before(self._archive.newest(request.space, _PREVIEWED_DOCUMENTS, batches=5000))
        batches = (await self._scan(after, self._archive.positions, [request.space], 1 << 30)).batches
        deadline = time.monotonic() + _PREVIEW_SECONDS
        bound: set[Basis] = set()
        for number, batch in reversed(list(enumerate(batches))):
            if batch.basis not in bound:
                if batch.stream and time.monotonic() > deadline:  # a month's streams take long to learn
                    batches = batches[number + 1 :]
                    break
                await members.prepare(request.space, batch.basis)
                bound.add(batch.basis)
        newest = members.match(batches, 1 << 30).matches.get("preview", [])[-_PREVIEW_MATCHES:]
        return selection.Previewed(matches=newest, scanned=sum(len(batch.items) for batch in batches))

    async def traffic(self, request: selection.Census) -> selection.Traffic:
        return self._archive.traffic.last_hour(request.space, now_ms())

    async def sample(self, request: selection.Sample) -> selection.Sampled:
        await self._wait_until_loaded(request.wait)
        if request.barrier is not None:
            with suppress(Unavailable):
                await self._reach(request.barrier, request.wait)
        codes = await sample(self._archive, request.space, request.model, request.arriving, self._renewal_ms)
        return selection.Sampled(codes=codes)

    async def stamps(self, request: selection.Stamps) -> selection.Stamped:
        await self._reach(request.barrier, request.wait)
        unused = [stream for stream in request.streams if not self._archive.names_stream(request.space, stream)]
        return selection.Stamped(unused=unused)

    async def published(self, request: selection.ListPublished) -> selection.Published:
        await self._wait_until_loaded(request.wait)
        await self._reach(request.barrier, request.wait)
        return list_published(self._archive, request)

    async def look_up(self, request: selection.Lookup) -> selection.FoundCode:
        if not _NOTIFICATION_ID.fullmatch(request.notification):
            return selection.FoundCode()
        await self._wait_until_loaded(request.wait)
        code_of = partial(self._archive.code_of, request.space, bytes.fromhex(request.notification))
        with suppress(Unavailable):  # a backlog must not keep anyone from marking what has been delivered
            await self._reach(request.barrier, min(request.wait, 1))
        if (found := code_of()) is None:
            await self._reach(request.barrier, request.wait)
            found = code_of()
        return selection.FoundCode(model=found[0], code=found[1]) if found else selection.FoundCode()
