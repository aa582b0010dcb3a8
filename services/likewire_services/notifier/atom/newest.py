"""The end of a feed. A feed is read forwards, so the place at which its last entries begin is remembered."""

from cachetools import LRUCache

from likewire import limits
from likewire.messages.control import Subscription
from likewire_services.notifier.feeds import Feeds
from likewire_services.notifier.reader import Delivery


class Newest:
    def __init__(self, feeds: Feeds) -> None:
        self._feeds = feeds
        self._starts = LRUCache[tuple[str, str | None], str](100_000)

    async def of(self, subscription: Subscription) -> list[Delivery]:
        """Oldest first. They are read anew each time, so a withdrawn document is not among them."""
        most = limits.ATOM_ENTRIES.most
        key = subscription.id, subscription.start
        cursor = self._starts.get(key)
        deliveries: list[Delivery] = []
        while True:
            page = await self._feeds.page(subscription, cursor, limits.PAGE_ITEMS.most)
            deliveries += page.deliveries
            cursor = page.cursor
            if len(deliveries) > most:
                self._starts[key] = deliveries[-most - 1].cursor.decode()
                deliveries = deliveries[-most:]
            if len(page.deliveries) < limits.PAGE_ITEMS.most:
                return deliveries
