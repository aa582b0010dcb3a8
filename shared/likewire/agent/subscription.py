"""A subscription known by its name, so that asking for it again changes it rather than making another."""

import platform
from collections.abc import Mapping, Sequence
from contextlib import aclosing
from typing import Any

from likewire.agent.inbox import Inbox
from likewire.agent.state import fingerprint
from likewire.client.asynchronous import AsyncClient, Json
from likewire.client.transport import Refused
from likewire.errors import InputError
from likewire.methods.glossary import translated_recipe
from likewire.model import Model
from likewire.profile import Profile
from likewire.profile_edits import edited_profile, is_only_rules
from likewire.profile_updates import updated_profile
from likewire.space_models import Example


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


async def by_id_or_name(client: AsyncClient, which: str) -> Json:
    """With its profile. A name must be that of one of the caller's own."""
    try:
        return await client.subscription(which)
    except Refused as refusal:
        if refusal.status != 404:
            raise
    if (named := await find_subscription(client, which)) is None:
        raise InputError(f"there is no subscription {which!r}: see `likewire subscriptions list`", code="not_found")
    return await client.subscription(named["id"])


def revised_profile(
    model: Model, examples: Sequence[Example], stored: Json, changes: Mapping[str, Any], reset: bool
) -> Profile:
    """With no examples it keeps the stored ones. `reset` drops the stored options."""
    if is_only_rules(changes) and not (examples or reset):
        return edited_profile(model, stored, changes)
    profile = updated_profile(
        model, examples or _stored_examples(translated_recipe(stored, model)), {} if reset else stored, changes
    )
    if lost := [word for word in changes.get("keywords", ()) if word not in profile.options.keywords]:
        raise InputError(f"the keyword {lost[0]!r} cannot be both added and disabled")
    return profile


def _stored_examples(stored: Mapping[str, Any]) -> list[Any]:
    interests = stored.get("interests", [])
    if any(len(interest["sample"]) < interest["size"] for interest in interests):
        message = "the server keeps only a sample of this subscription's examples: give them again to change it"
        raise InputError(message, code="no_documents")
    return [example for interest in interests for example in interest["sample"]]


async def update_subscription(
    client: AsyncClient, inbox: Inbox, existing: Json, profile: Profile | None, backfill: bool
) -> Json:
    id = existing["id"]
    # With no cursor its feed already begins at the oldest document, so a command that is run again reads nothing twice.
    if backfill := backfill and existing["cursor"] is not None:
        inbox.set_cursor(id, None)
    if profile:
        return await client.change_subscription(id, profile, backfill=backfill)
    if backfill:
        body = {"profile": (await client.subscription(id))["profile"], "since": "earliest"}
        await client.request("PUT", f"/v1/subscriptions/{id}", json=body)
    return existing
