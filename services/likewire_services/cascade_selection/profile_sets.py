"""The profiles that readers have used lately, kept bound for their next page."""

from collections.abc import Hashable

from cachetools import LRUCache

from likewire_services.cascade_selection.binding import Binder, ProfileSet
from likewire_services.runtime.scheduler import Share


class ProfileSets:
    def __init__(self, binder: Binder, most: int) -> None:
        self._binder = binder
        self._sets: LRUCache[Hashable, ProfileSet] = LRUCache(most)
        binder.streams.on_eviction.append(self._forget_stream)

    def _forget_stream(self, stream: str) -> None:
        for profiles in self._sets.values():
            profiles.forget_stream(stream)

    def get(self, key: Hashable, share: Share) -> ProfileSet:
        """An empty one, if there is none by that key."""
        if key not in self._sets:
            self._sets[key] = ProfileSet(self._binder, share)
        return self._sets[key]

    def discard(self, key: Hashable) -> None:
        self._sets.pop(key, None)
