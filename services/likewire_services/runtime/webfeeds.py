"""The web feeds that spaces follow, as the gateway and the collector share them."""

from dataclasses import dataclass

from pydantic import SecretStr

from likewire.messages.webfeeds import WebFeed, WebFeedState
from likewire_services.runtime.encryption import decrypt, encrypt
from likewire_services.storage.table import Table

PUBLISHER = "webfeeds"  # of every document that the collector publishes


def encrypt_address(key: SecretStr | None, feed_key: str, url: str) -> bytes:
    return encrypt(key, url.encode(), feed_key)


def address_of(key: SecretStr | None, feed: WebFeed) -> str:
    """Raises `WrongKey`."""
    return decrypt(key, feed.address, feed.key, "the feed's address was", "follow it again").decode()


@dataclass
class WebFeeds:
    feeds: Table[WebFeed]
    states: Table[WebFeedState]

    async def confirm(self) -> None:
        await self.feeds.confirm()
        await self.states.confirm()

    def state(self, feed: WebFeed) -> WebFeedState:
        return self.states.get(feed.key) or WebFeedState(space=feed.space, id=feed.id)

    async def change_state(self, feed: WebFeed, **changes: object) -> None:
        async with self.states.editing(feed.key):
            await self.states.put(self.state(feed).model_copy(update=changes))

    async def any_in(self, space: str) -> bool:
        await self.feeds.confirm()
        return self.feeds.count(f"{space}/") > 0
