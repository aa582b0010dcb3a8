"""The quotas on what a principal has stored. Gateways count by themselves, so several may pass one by a little."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from cachetools import TTLCache

from likewire.messages.control import Subscription
from likewire_services.http.quotas import OverQuota
from likewire_services.runtime.settings import Settings
from likewire_services.storage.table import Table

_COUNTED_FOR_SECONDS = 2  # counting reads every subscription of the principal
_ADVICE = {"quota_subscriptions": "delete one", "quota_subscription_bytes": "delete one, or use fewer examples"}


class SubscriptionQuota:
    def __init__(self, settings: Settings, subscriptions: Table[Subscription]) -> None:
        self._most = {quota: most for quota in _ADVICE if (most := getattr(settings, quota))}
        self._subscriptions = subscriptions
        self._stored: TTLCache[str, Counter[str]] = TTLCache(10_000, _COUNTED_FOR_SECONDS)  # by scope
        self._writing: dict[str, Counter[str]] = {}

    @contextmanager
    def changing(self, subscription: Subscription, size: int) -> Iterator[None]:
        """Hold it around the write that leaves the subscription with `size` bytes; 0 deletes it.

        Only growth is refused, so whoever is over a quota can still change and delete.
        """
        scope = subscription.scope
        before = self._subscriptions.size_of(subscription.key)
        growth = Counter(quota_subscriptions=bool(size) - bool(before), quota_subscription_bytes=size - before)
        writing = self._writing.get(scope, Counter())
        for quota, most in self._most.items():
            if growth[quota] > 0 and self._stored_by(scope)[quota] + writing[quota] + growth[quota] > most:
                raise OverQuota(quota, most, _ADVICE[quota])
        self._writing[scope] = writing + +growth
        try:
            yield
        finally:
            if left := self._writing.pop(scope, Counter()) - +growth:
                self._writing[scope] = left
        if scope in self._stored:
            self._stored[scope].update(growth)

    def _stored_by(self, scope: str) -> Counter[str]:
        if (stored := self._stored.get(scope)) is None:
            count, size = self._subscriptions.totals(scope)
            stored = self._stored[scope] = Counter(quota_subscriptions=count, quota_subscription_bytes=size)
        return stored
