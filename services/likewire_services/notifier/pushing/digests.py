"""When a digest is due, and the order of its items. No I/O."""

import json
from collections.abc import Iterable
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from likewire.messages.delivery import Target
from likewire_services.notifier.reader import Delivery

Rank = tuple[float, str]


def due_at(target: Target, since: int) -> int:
    """For a digest that began to gather at `since`. Both are in milliseconds since 1970.

    A time that the clocks skip falls as much later as they jump. One that they repeat counts the first time.
    """
    if not (target.digest_time and target.zone):
        return since + round(1000 * (target.digest_seconds or 0))
    zone = ZoneInfo(target.zone)
    today = datetime.fromtimestamp(since / 1000, zone).date()
    clock = time.fromisoformat(target.digest_time)
    moments = (datetime.combine(today + timedelta(days), clock, zone).timestamp() for days in (0, 1))
    return next(round(1000 * moment) for moment in moments if 1000 * moment >= since)


def rank(delivery: Delivery) -> Rank:
    """The best is the lowest."""
    fields = json.loads(delivery.notification)
    return -fields["score"], fields["id"]


def best_first(deliveries: Iterable[Delivery], after: Rank | None) -> list[Delivery]:
    ranked = sorted((rank(delivery), delivery) for delivery in deliveries)
    return [delivery for place, delivery in ranked if after is None or place > after]
