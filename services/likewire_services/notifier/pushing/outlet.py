"""The one interface behind which Apprise, webhooks, MQTT and Kafka stand."""

from collections.abc import Sequence
from typing import Protocol

from likewire.messages.control import Subscription
from likewire_services.notifier.pushing.events import Event


class Undelivered(Exception):
    """Its message is logged and shown to the subscription's owner, so it holds no address and no secret."""

    def __init__(
        self, reason: str, *, retry_after: float = 0, final: bool = False, receiver: str | None = None
    ) -> None:
        super().__init__(reason)
        self.retry_after = retry_after
        self.final = final  # the receiver wants no more
        self.receiver = receiver  # what is down, if another message sent there would fare no better; never shown


class TooLarge(Undelivered):
    def __init__(self, size: int, most_bytes: int) -> None:
        super().__init__(f"a message of {size:,} bytes is over the {most_bytes:,} that the broker takes")
        self.most_bytes = most_bytes


class Outlet(Protocol):
    batch: int  # the most events that `send` takes; a failure repeats them all

    async def send(self, subscription: Subscription, events: Sequence[Event]) -> None:
        """Return once the receiver has them, in order. Otherwise raise `Undelivered`, within a bounded time."""

    async def aclose(self) -> None: ...
