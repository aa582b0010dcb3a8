"""A set of subscriptions with a matcher for each model that they meet, and one pass of it over the archive."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import NamedTuple

import numpy as np
from pydantic_core import to_json

from likewire.matching.matcher import Matcher
from likewire.matching.profile import Profile
from likewire.messages.cursor import STRIDE
from likewire.messages.selection import Match
from likewire.model.resolved import Resolved
from likewire_services.cascade_selection.stretch import Stretch

Bind = Callable[[str, str, str], Awaitable[Profile | None]]
"""The profile of a subscription, given its id, its space and a model's id. None if it can match nothing there."""

_BINDS_BETWEEN_PAUSES = 8


class Heard(NamedTuple):
    matches: list[tuple[str, Match]]  # with their subscriptions, in the order of the stretches
    cut: tuple[int, int] | None  # the stretch and item at which the limit was reached
    first: int = 0  # the stretch of the first match


class _Bench:
    """The members of one space, as bound to one model."""

    def __init__(self, members: set[str]) -> None:
        self.matcher = Matcher([])
        self.unbound = set(members)
        self.columns: dict[str, int] = {}
        self.members: dict[int, str] = {}
        self.binding = asyncio.Lock()

    def remove(self, member: str) -> None:
        self.unbound.discard(member)
        if (column := self.columns.pop(member, None)) is not None:
            self.matcher.remove(column)
            del self.members[column]


class Audience:
    def __init__(self, bind: Bind) -> None:
        self._bind = bind
        self._space_of: dict[str, str] = {}
        self.spaces: dict[str, set[str]] = {}
        self._benches: defaultdict[str, dict[str, _Bench]] = defaultdict(dict)  # by space, then model

    def __len__(self) -> int:
        return len(self._space_of)

    def __contains__(self, member: str) -> bool:
        return member in self._space_of

    def add(self, member: str, space: str) -> None:
        """Adding one again makes its profile be read again."""
        self.remove(member)
        self._space_of[member] = space
        self.spaces.setdefault(space, set()).add(member)
        for bench in self._benches[space].values():
            bench.unbound.add(member)

    def remove(self, member: str) -> None:
        if (space := self._space_of.pop(member, None)) is not None:
            self.spaces[space].remove(member)
            for bench in self._benches[space].values():
                bench.remove(member)
            if not self.spaces[space]:
                del self.spaces[space], self._benches[space]

    def models(self, space: str) -> list[str]:
        return list(self._benches.get(space, ()))

    def drop(self, space: str, model: str) -> None:
        del self._benches[space][model]

    async def prepare(self, space: str, model: str) -> _Bench:
        """Bind whoever is not yet bound to this model, pausing so that other readers go on."""
        if space not in self.spaces:
            return _Bench(set())
        if model not in self._benches[space]:
            self._benches[space][model] = _Bench(self.spaces[space])
        bench = self._benches[space][model]
        async with bench.binding:
            while bench.unbound:
                await self._bind_one(bench, space, model)
                if len(bench.unbound) % _BINDS_BETWEEN_PAUSES == 1:
                    await asyncio.sleep(0)
        return bench

    async def _bind_one(self, bench: _Bench, space: str, model: str) -> None:
        member = bench.unbound.pop()
        try:
            profile = await self._bind(member, space, model)
        except BaseException:
            bench.unbound.add(member)
            raise
        if profile is not None and member in self and member not in bench.unbound:  # it may have left or changed
            column = bench.columns[member] = bench.matcher.add(profile)
            bench.members[column] = member

    async def hear(self, stretches: list[Stretch], limit: int) -> Heard:
        """The matches, up to the document that brings them to `limit`."""
        numbers_of: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for number, stretch in enumerate(stretches):
            numbers_of[stretch.submission.space, stretch.submission.model or ""].append(number)
        benches = [await self.prepare(space, model) for space, model in numbers_of]

        passes = []  # nothing is awaited from here on, so no matcher changes under its matches
        for bench, numbers in zip(benches, numbers_of.values(), strict=True):
            resolved = Resolved.join([stretches[number].resolved() for number in numbers])
            matches = bench.matcher.select(resolved)
            if len(matches.rows):
                places = np.concatenate([number * STRIDE + stretches[number].items for number in numbers])
                passes.append((bench, resolved, matches, places[matches.rows]))
        if not passes:
            return Heard([], None)
        every = np.concatenate([places for *_, places in passes])
        last = int(np.partition(every, limit - 1)[limit - 1]) if len(every) >= limit else None

        found: list[tuple[int, str, Match]] = []
        for bench, resolved, matches, places in passes:
            kept = slice(None if last is None else int(places.searchsorted(last, "right")))
            matches, described = matches.take(kept), -1
            columns = places[kept].tolist(), matches.columns.tolist(), matches.scores.tolist(), matches.levels.tolist()
            for reason, place, column, score, level in zip(
                bench.matcher.reasons(resolved, matches), *columns, strict=True
            ):
                if place != described:
                    stretch, item, described = stretches[place // STRIDE], place % STRIDE, place
                    document, position = stretch.describe(item), stretch.position(item)
                why = to_json({**reason._asdict(), "score": round(score, 4), "level": level})
                found.append(
                    (place, bench.members[column], (stretch.partition, position, b"%b,%b" % (document, why[1:])))
                )
        if len(passes) > 1:
            found.sort(key=lambda each: each[0])
        return Heard(
            [each[1:] for each in found], None if last is None else divmod(last, STRIDE), found[0][0] // STRIDE
        )
