"""Subscriptions' profiles, bound to whichever model and stream a code is matched under."""

import asyncio

import structlog
from cachetools import FIFOCache, LRUCache

from likewire.errors import InputError
from likewire.messages.control import Subscription
from likewire.model_file.stream import Stream
from likewire.profile import Profile
from likewire_services.cascade_selection.batches import Basis
from likewire_services.runtime.models import ModelRegistry
from likewire_services.runtime.streams import StreamRegistry
from likewire_services.storage.table import Table

log = structlog.get_logger()
_KEPT = 1024  # enough for those who are paging; a listener's profile lives on in its matcher
_KEPT_BASES = 4  # of each


def _opened(subscription: Subscription, stream: Stream) -> Profile | None:
    about = {"subscription": subscription.id, "model": stream.model.id}
    try:
        return Profile.from_dict(subscription.opened_profile(), stream.model, stream)
    except InputError as error:  # a model of another language, say
        log.warning("profile matches nothing of this model", **about, reason=error.code)
    except Exception:  # it would fail the same way at every try, and with it the pass that everyone shares
        log.exception("profile cannot be bound to this model", **about)
    return None


class Profiles:
    def __init__(self, subscriptions: Table[Subscription], models: ModelRegistry, streams: StreamRegistry) -> None:
        self._subscriptions = subscriptions
        self._models = models
        self._streams = streams
        self._bound: LRUCache[str, FIFOCache[Basis, Profile | None]] = LRUCache(_KEPT)
        self._subscriptions.watchers.append(self._forget)
        self._streams.on_eviction.append(self._forget_stream)

    def _forget(self, id_: str) -> None:
        self._bound.pop(id_, None)

    def _forget_stream(self, stream: str) -> None:
        """A profile keeps its stream in memory."""
        for by_basis in self._bound.values():
            for basis in [basis for basis in by_basis if basis.stream == stream]:
                del by_basis[basis]

    async def stream(self, space: str, basis: Basis) -> Stream:
        if basis.stream is None:
            return (await self._models.get(space, basis.model)).stream()
        return await self._streams.get(space, basis.model, basis.stream)

    async def bind(self, id_: str, space: str, basis: Basis) -> Profile | None:
        if basis in self._bound.get(id_, ()):
            return self._bound[id_][basis]
        stream = await self.stream(space, basis)
        if (subscription := self._subscriptions.get(id_)) is None:
            return None
        # Gone from `_bound` if the subscription changes meanwhile, so that an old profile is never kept.
        by_basis = self._bound.setdefault(id_, FIFOCache(_KEPT_BASES))
        if subscription.model == basis.model and stream.model.trained:
            profile = _opened(subscription, stream)
        else:  # it is made again from its recipe, which can take a second
            profile = await asyncio.to_thread(_opened, subscription, stream)
        by_basis[basis] = profile
        return profile
