"""So much a second for each key, with a burst: a token bucket, kept as the time until which each key has paid."""

import time
from collections.abc import Hashable

_FEWEST_SWEPT = 1024


class Allowances:
    def __init__(self, rate: float, burst: float) -> None:
        """A rate of 0 is no limit."""
        self._seconds_each = 1 / rate if rate else 0
        self._burst_seconds = burst * self._seconds_each
        self._paid_until: dict[Hashable, float] = {}
        self._sweep_at = _FEWEST_SWEPT

    def wait_of(self, key: Hashable, amount: float = 0) -> float:
        """Seconds until the key is within its burst, with `amount` spent too. 0 if it is now."""
        owed = max(0, self._paid_until.get(key, 0) - time.monotonic())
        return max(0, owed + amount * self._seconds_each - self._burst_seconds)

    def spend(self, key: Hashable, amount: float) -> None:
        if not self._seconds_each:
            return
        now = time.monotonic()
        self._paid_until[key] = max(self._paid_until.get(key, now), now) + amount * self._seconds_each
        if len(self._paid_until) > self._sweep_at:
            self._paid_until = {each: until for each, until in self._paid_until.items() if until > now}
            self._sweep_at = max(_FEWEST_SWEPT, 2 * len(self._paid_until))
