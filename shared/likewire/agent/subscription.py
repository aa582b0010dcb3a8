"""A subscription known by its name, so that asking for it again changes it rather than making another."""

import platform
from contextlib import aclosing

from likewire.agent.state import fingerprint
from likewire.client.asynchronous import AsyncClient, Json


def default_name(kind: str, *about: object) -> str:
    """The same for the same paths on the same device, without showing them."""
    return f"{kind}-{fingerprint(platform.node(), *about)[:10]}"


async def find_subscription(client: AsyncClient, name: str) -> Json | None:
    principal = (await client.whoami())["principal"]
    async with aclosing(client.subscriptions()) as subscriptions:
        async for subscription in subscriptions:
            if (subscription["name"], subscription["principal"]) == (name, principal):
                return subscription
    return None
