"""Binding versions of profiles to whichever model and stream a code is matched under, in turns of the scheduler."""

import asyncio
import json
import zlib
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial
from operator import attrgetter, is_not
from typing import NamedTuple

import numpy as np
import structlog
from cachetools import LRUCache

from likewire.errors import InputError, Unavailable
from likewire.limits import MIB
from likewire.matching.options import is_wanted
from likewire.messages.selection import Match
from likewire.model_file.ragged import Array
from likewire.model_file.stream import Stream
from likewire.profile import Profile
from likewire_services.cascade_selection import passes
from likewire_services.cascade_selection.batches import ArchivedBatch, Basis
from likewire_services.cascade_selection.passes import BoundMatcher, Matchers, by_basis, is_brief
from likewire_services.cascade_selection.verdicts import are_known
from likewire_services.cascade_selection.versions import Version, Versions
from likewire_services.runtime.models import ModelRegistry
from likewire_services.runtime.scheduler import TURN_SECONDS, Scheduler, Share
from likewire_services.runtime.streams import StreamRegistry

log = structlog.get_logger()

MOST_STREAMS = 3  # in one pass: each may take a second to learn
_SPARE_BASES = 4  # beside each language's current and upcoming stream
_IDLE_SECONDS = 60
_LONGEST_PAUSE_SECONDS = 0.05
_SPREAD_SECONDS = 50  # under half of a stream's notice
_MOST_SPREAD = 3000  # a larger set is bound at full speed
_OFFERED = 16  # profiles that one turn may bind
_RECENT_BYTES = 32 * MIB
# About what a bound profile takes: so much, and so many times its packed size.
_BOUND_BYTES = 8192
_UNPACKED = 10


class _Bound(NamedTuple):
    profile: Profile | None
    size: int


def _opened(version: Version, packed: bytes, stream: Stream) -> Profile | None:
    about = {"version": version.key, "model": stream.model.id}
    try:
        stored = json.loads(zlib.decompress(packed))
        if is_wanted(stream.model.language, stored.get("languages", ())):  # or binding it would be wasted
            return Profile.from_dict(stored, stream.model, stream)
    except InputError as error:  # a model of another language, say
        log.warning("profile matches nothing of this model", **about, reason=error.code)
    except Exception:  # it would fail the same way at every try, and with it the pass that everyone shares
        log.exception("profile cannot be bound to this model", **about)
    return None


class Binder:
    def __init__(
        self, versions: Versions, models: ModelRegistry, streams: StreamRegistry, scheduler: Scheduler
    ) -> None:
        self.scheduler = scheduler
        self.streams = streams
        self._versions = versions
        self._models = models
        # Matching, each group of listeners and each reader hold their own copy, and binding takes milliseconds.
        self._recent: LRUCache[tuple[int, Basis], _Bound] = LRUCache(_RECENT_BYTES, attrgetter("size"))
        streams.on_eviction.append(self._forget_stream)

    def _forget_stream(self, stream: str) -> None:
        for key in [key for key in self._recent if key[1].stream == stream]:
            del self._recent[key]

    async def stream(self, space: str, basis: Basis) -> Stream:
        if basis.stream is None:
            return (await self._models.get(space, basis.model)).stream()
        return await self.streams.get(space, basis.model, basis.stream)

    async def under_kept_streams(self, space: str, batches: list[ArchivedBatch]) -> list[ArchivedBatch]:
        """A replica that expires late may hold a batch whose stream is gone. It is read under the empty stream."""
        batches = list(batches)
        for basis, numbers in by_basis(batches).items():
            if basis.stream and not await self.streams.is_kept(space, basis.model, basis.stream):
                stream = await self.stream(space, basis)
                for number in numbers:
                    packed = stream.resolve(batches[number].submission.column("codes")).pack()
                    batches[number] = replace(batches[number], stream=stream.id, packed=packed)
        return batches

    def coming_bases(self, space: str) -> list[Basis]:
        """Those that the next codes will have: of each language's model, and of the one that was pushed last."""
        live = [entry for entry in self._models.catalogue.within(f"{space}/") if not entry.retired]
        live = [entry for entry in live if entry.name == entry.id]
        used = self._models.languages.of(space).values()
        last_push = max((entry.pushed_at for entry in live), default=0)
        bases = []
        for entry in (each for each in live if each.id in used or each.pushed_at == last_push):
            if entry.method != "general":
                bases.append(Basis(entry.id))
            elif head := self.streams.head(space, entry.id):
                bases += [Basis(entry.id, stream) for stream in (head.id, head.upcoming) if stream]
        return list(dict.fromkeys(bases))

    def most_bases(self, space: str) -> int:
        """That one set keeps a matcher for."""
        return _SPARE_BASES + 2 * len(self._models.languages.of(space))

    async def bind_some(self, share: Share, stream: Stream, bound: BoundMatcher, versions: list[Version]) -> int:
        """Bind the first of these, for one turn, and say how many."""
        basis = Basis(stream.model.id, stream.id)
        known = {each: self._recent[each.number, basis] for each in versions if (each.number, basis) in self._recent}
        offered = [(version, None if version in known else self._versions.profile(version)) for version in versions]
        made: dict[Version, _Bound] = {}

        def bind() -> int:
            deadline = self.scheduler.clock() + TURN_SECONDS
            for count, (version, packed) in enumerate(offered, 1):
                if packed:
                    made[version] = _Bound(_opened(version, packed, stream), _BOUND_BYTES + _UNPACKED * len(packed))
                found = known.get(version) or made.get(version)
                bound.set_profile(version.number, found.profile if found else None)
                if self.scheduler.clock() > deadline:
                    return count
            return len(offered)

        count = await self.scheduler.run(share, bind)
        if not stream.model.trained:  # under a trained model a profile is only read
            self._recent.update(((version.number, basis), each) for version, each in made.items() if each.size < MIB)
        return count


class _Binding:
    def __init__(self, members: Iterable[int]) -> None:
        self.bound = BoundMatcher()
        self.unbound = set(members)
        self.removed: set[int] = set()
        self.lock = asyncio.Lock()
        self.used_at = 0.0


class ProfileSet:
    """Versions of one space's profiles, with a matcher for each basis that they meet."""

    def __init__(self, binder: Binder, share: Share) -> None:
        self.members: dict[int, Version] = {}
        self._binder = binder
        self._share = share
        self._bindings: dict[Basis, _Binding] = {}

    def add(self, version: Version) -> None:
        if version.number not in self.members:
            for binding in self._bindings.values():
                binding.unbound.add(version.number)
                binding.removed.discard(version.number)
        self.members[version.number] = version

    def remove(self, number: int) -> None:
        if self.members.pop(number, None):
            for binding in self._bindings.values():
                binding.unbound.discard(number)
                binding.removed.add(number)

    def forget_stream(self, stream: str) -> None:
        """A matcher keeps its stream in memory."""
        self._bindings = {basis: each for basis, each in self._bindings.items() if basis.stream != stream}

    async def matchers(self, batches: list[ArchivedBatch], only: Collection[int] | None = None) -> Matchers:
        """With every member bound, or at least those."""
        return {basis: await self._prepare(basis, self._share, only) for basis in by_basis(batches)}

    async def find(self, batches: list[ArchivedBatch]) -> passes.Found:
        batches = await self._binder.under_kept_streams(self._share[0], batches)
        return await self._binder.scheduler.run(
            self._share, partial(passes.find, await self.matchers(batches), batches)
        )

    async def notify(self, found: passes.Found) -> tuple[list[Match], Array]:
        """A notification for each match, in the same order, and their versions."""
        batches = await self._binder.under_kept_streams(self._share[0], found.batches)
        if any(map(is_not, batches, found.batches)):  # the verdicts are those of a stream that is gone
            found = found._replace(batches=batches, verdicts=np.zeros_like(found.verdicts))
        matchers = await self.matchers(batches, set(found.versions.tolist()))
        brief = is_brief(matchers, len(found.places), scores=not are_known(found.verdicts))
        return await self._binder.scheduler.run(self._share, partial(passes.notify, matchers, found), is_brief=brief)

    async def bind_ahead(self) -> None:
        """Bind to a new model or stream before its first code comes, and forget those that no code has."""
        space = self._share[0]
        for basis in self._binder.coming_bases(space):
            head = self._binder.streams.head(space, basis.model)
            if head and basis.stream and basis.stream == head.upcoming:
                await self._bind_slowly(basis, (space, "binding ahead"))
            await self._prepare(basis, (space, "binding ahead"))
        oldest = self._binder.scheduler.clock() - _IDLE_SECONDS
        wanted = self._binder.coming_bases(space)
        self._bindings = {
            basis: each for basis, each in self._bindings.items() if basis in wanted or each.used_at > oldest
        }

    async def _bind_slowly(self, basis: Basis, share: Share) -> None:
        """An upcoming stream is minutes away. In full turns, binding to it would hold up the space's live matches."""
        due = list(self._binding(basis).unbound)
        if len(due) <= _MOST_SPREAD:
            for number in due:
                await self._prepare(basis, share, [number])
                await asyncio.sleep(min(_LONGEST_PAUSE_SECONDS, _SPREAD_SECONDS / len(due)))

    def _binding(self, basis: Basis) -> _Binding:
        if basis not in self._bindings:
            if len(self._bindings) >= self._binder.most_bases(self._share[0]):
                del self._bindings[min(self._bindings, key=lambda each: self._bindings[each].used_at)]
            self._bindings[basis] = _Binding(self.members)
        binding = self._bindings[basis]
        binding.used_at = self._binder.scheduler.clock()
        return binding

    async def _prepare(self, basis: Basis, share: Share, only: Collection[int] | None = None) -> BoundMatcher:
        """One that is added meanwhile waits for the next call, so that no one can keep this one from ending."""
        binding = self._binding(basis)
        due = list(binding.unbound if only is None else binding.unbound.intersection(only))
        if binding.removed:
            async with self._binder.scheduler.turn(share):
                while binding.removed:
                    binding.bound.set_profile(binding.removed.pop(), None)
        if due:
            stream = await self._binder.stream(share[0], basis)
            if basis.stream and basis.stream != stream.id:  # the empty one stands in, and did not resolve these codes
                raise Unavailable("a stream expired while profiles were being bound to it")
            await self._bind(binding, due, share, stream)
        return binding.bound

    async def _bind(self, binding: _Binding, due: list[int], share: Share, stream: Stream) -> None:
        while due:
            async with binding.lock:  # another task may be binding the same ones
                offered = [due.pop() for _ in range(min(len(due), _OFFERED))]
                versions = [self.members[each] for each in offered if each in binding.unbound and each in self.members]
                if versions:
                    count = await self._binder.bind_some(share, stream, binding.bound, versions)
                    for version in versions[:count]:
                        binding.unbound.discard(version.number)
                        if version.number not in self.members:
                            binding.removed.add(version.number)
                    due += [version.number for version in versions[count:]]
