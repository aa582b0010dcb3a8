"""A subscription known by its name, so that asking for it again changes it rather than making another."""

import platform
from contextlib import aclosing
from typing import TYPE_CHECKING

from likewire.agent.state import fingerprint
from likewire.client.asynchronous import AsyncClient, Json, Since

if TYPE_CHECKING:
    from likewire.matching.profile import Profile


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


async def keep_subscribed(client: AsyncClient, name: str, profile: "Profile", since: Since) -> tuple[Json, bool]:
    """The principal's subscription of this name, now with this profile, and whether it is new."""
    if existing := await find_subscription(client, name):
        return await client.change_subscription(existing["id"], profile, name=name), False
    return await client.subscribe(profile, name=name, since=since), True
