"""What one principal may cost a replica. A quota is named by its setting, and 0 turns it off."""

import math
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from likewire.errors import LikewireError
from likewire.messages.control import Token
from likewire_services.runtime import metrics
from likewire_services.runtime.allowances import Allowances
from likewire_services.runtime.settings import Settings

_BURST_SECONDS = 10
_READER_RETRY_SECONDS = 5
_UNITS = {
    "rate_limit": "requests a second",
    "quota_requests": "requests under way",
    "quota_body_bytes": "bytes in the bodies of requests under way",
    "quota_bytes_per_second": "bytes a second in the bodies of requests",
    "quota_queued_documents": "documents that wait to be archived",
    "quota_readers": "open event streams and sockets",
    "quota_subscriptions": "subscriptions",
    "quota_subscription_bytes": "bytes of stored subscriptions",
}
for _quota in _UNITS:
    metrics.QUOTA_REFUSALS.labels(_quota)  # a counter that first appears at 1 has not risen


class OverQuota(LikewireError):
    """429 if waiting helps, and so there is a `retry_after`; otherwise 413."""

    def __init__(
        self, quota: str, most: float, advice: str, retry_after: float | None = None, holder: str = "principal"
    ) -> None:
        message = f"over the quota of {most:,.12g} {_UNITS[quota]} for a {holder} (LIKEWIRE_{quota.upper()}): {advice}"
        super().__init__(message, code="limit_exceeded" if retry_after is None else "rate_limited")
        self.quota = quota
        self.retry_after = None if retry_after is None else max(1, math.ceil(retry_after))
        metrics.QUOTA_REFUSALS.labels(quota).inc()


class _Held(dict[Hashable, int]):
    """How much each holds now. It has no entry for those who hold nothing."""

    def add(self, key: Hashable, amount: int) -> None:
        if total := self.pop(key, 0) + amount:
            self[key] = total


class _ByteQuotas:
    """Of every principal, or of every space."""

    def __init__(self, holder: str, at_once: int, rate: int) -> None:
        self.held = _Held()
        self._holder = holder
        self._at_once = at_once
        self._rate = rate
        self._sent = Allowances(rate, rate * _BURST_SECONDS)

    def check(self, key: Hashable, size: int, own: int, metered: bool) -> None:
        """A request that is alone may be of any size, or a large one could never be sent."""
        held = self.held.get(key, 0)
        if held > own and 0 < self._at_once < held + size:
            raise OverQuota("quota_body_bytes", self._at_once, "send fewer at once", 1, self._holder)
        if metered and not own and (wait := self._sent.wait_of(key)):
            raise OverQuota("quota_bytes_per_second", self._rate, "send it again later", wait, self._holder)

    def take(self, key: Hashable, size: int, metered: bool) -> None:
        self.held.add(key, size)
        if metered:
            self._sent.spend(key, size)


class Quotas:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._calls = Allowances(settings.rate_limit, settings.rate_limit * _BURST_SECONDS)
        self.requests = _Held()
        self._readers = _Held()
        at_once = settings.quota_body_bytes
        rate = settings.quota_bytes_per_second
        factor = settings.quota_space_factor
        self.principals = _ByteQuotas("principal", at_once, rate)
        self.spaces = _ByteQuotas("space", factor * at_once, factor * rate)

    def charge_call(self, caller: Token) -> None:
        if self._calls.wait_of(caller.id):
            wait = self._calls.wait_of(caller.id, 1)
            raise OverQuota("rate_limit", self.settings.rate_limit, "send more items in each", wait, "token")
        self._calls.spend(caller.id, 1)

    @contextmanager
    def reader(self, caller: Token) -> Iterator[None]:
        """Hold it while an event stream or a socket is open."""
        key = caller.space, caller.principal
        if 0 < (most := self.settings.quota_readers) <= self._readers.get(key, 0):
            raise OverQuota("quota_readers", most, "close one", _READER_RETRY_SECONDS)
        self._readers.add(key, 1)
        try:
            yield
        finally:
            self._readers.add(key, -1)


class Claim:
    """What one request holds of its principal's quotas, until its answer begins."""

    def __init__(self, quotas: Quotas, caller: Token) -> None:
        self.caller = caller
        self.body_bytes = 0
        self._quotas = quotas
        self._key = caller.space, caller.principal
        if 0 < (most := quotas.settings.quota_requests) <= quotas.requests.get(self._key, 0):
            raise OverQuota("quota_requests", most, "send fewer at once", 1)
        quotas.requests.add(self._key, 1)

    def cover(self, body_bytes: int, *, metered: bool) -> None:
        """Only bytes that are `metered` count towards the rate."""
        if (more := body_bytes - self.body_bytes) > 0:
            self._quotas.principals.check(self._key, more, self.body_bytes, metered)
            self._quotas.spaces.check(self.caller.space, more, self.body_bytes, metered)
            self._quotas.principals.take(self._key, more, metered)
            self._quotas.spaces.take(self.caller.space, more, metered)
            self.body_bytes = body_bytes

    def release(self) -> None:
        self._quotas.requests.add(self._key, -1)
        self._quotas.principals.held.add(self._key, -self.body_bytes)
        self._quotas.spaces.held.add(self.caller.space, -self.body_bytes)
