"""The ranges of a feed that pushing reads: where it begins, what one digest holds, and that digest again."""

from itertools import accumulate

from likewire import limits
from likewire.errors import InputError, Unavailable
from likewire.messages.control import Subscription
from likewire.messages.cursor import Cursor, latest, reached
from likewire.messages.selection import Match, Select
from likewire_services.notifier.feeds import Feeds
from likewire_services.notifier.reader import Page

DIGEST_ITEMS = limits.PAGE_ITEMS.most
DIGEST_BYTES = 768 * limits.KIB  # with its last notification, under the megabyte that Kafka and nginx take by default


async def first_cursor(feeds: Feeds, subscription: Subscription) -> str:
    """Always a definite place, so that what expires before the first success is reported as a gap."""
    assert subscription.deliver is not None
    start = subscription.deliver.start
    try:
        reader, _ = await feeds.open(subscription, start)
    except InputError:  # restored from another server's backup
        reader, _ = await feeds.open(subscription, start := None)
    positions = reader.positions
    if not (start or subscription.start):
        request = Select(subscription=subscription.id, after=positions, limit=1)
        positions = (await feeds.selection.select(request)).floor or positions
    return str(Cursor(reader.identity, positions))


def is_full(page: Page) -> bool:
    size = sum(len(delivery.notification) for delivery in page.deliveries)
    return len(page.deliveries) >= DIGEST_ITEMS or size >= DIGEST_BYTES


async def read_digest(feeds: Feeds, subscription: Subscription, after: str) -> Page:
    page = await feeds.page(subscription, after, DIGEST_ITEMS)
    for count, size in enumerate(accumulate(len(delivery.notification) for delivery in page.deliveries), 1):
        if size >= DIGEST_BYTES:
            return Page(page.deliveries[:count], page.deliveries[count - 1].cursor.decode(), page.gap)
    return page


async def read_again(feeds: Feeds, subscription: Subscription, after: str, through: str, wait: float) -> Page:
    """Exactly what lies between two cursors. A page of the same length could differ, since partitions interleave."""
    reader, _ = await feeds.open(subscription, after)
    positions = reader.positions
    goal = Cursor.parse(through).positions
    floor = None
    matches: list[Match] = []
    while not reached(positions, goal):
        selected = await feeds.selection.select(
            Select(subscription=subscription.id, after=positions, limit=DIGEST_ITEMS, barrier=goal, wait=wait)
        )
        matches += [match for match in selected.matches if match[1] < goal[match[0]]]
        positions = latest(positions, selected.positions)
        floor = selected.floor or floor
        if not (selected.more or reached(positions, goal)):
            raise Unavailable("documents that were acknowledged have not reached the archive yet")
    return reader.take(matches, goal, floor)
