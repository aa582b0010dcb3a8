"""Which shards of the subscriptions this replica has."""

from collections.abc import Callable
from itertools import count

from likewire.messages.matches import shard_of


class Shards:
    def __init__(self, total: int) -> None:
        self.total = total
        self.held: frozenset[int] = frozenset()
        self.ready: frozenset[int] = frozenset()  # none while the subscriptions that moved are being listed
        self.assignment = 0  # counts the changes
        # Keys are shared out by the hash that shards subscriptions, so with these each replica gets as many shards.
        self._keys = [next(key for key in map(str, count()) if shard_of(key, total) == each) for each in range(total)]

    def assign(self, is_mine: Callable[[str], bool]) -> frozenset[int]:
        """The shards that were gained or lost."""
        before = self.held
        self.held = frozenset(shard for shard, key in enumerate(self._keys) if is_mine(key))
        if self.held != before:
            self.ready = frozenset()
            self.assignment += 1
        return self.held ^ before

    def holds(self, subscription: str) -> bool:
        return shard_of(subscription, self.total) in self.held
