"""Creating, listing, changing and deleting subscriptions, and building profiles for those who cannot."""

import secrets
from hashlib import sha256
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Request

from likewire import limits
from likewire.errors import InputError
from likewire.messages.control import Subscription, Token
from likewire.messages.pages import iso_time
from likewire.messages.requests import Examples, NewSubscription, ProfileEdit, ProfileOptions, SubscriptionEdit
from likewire.profile import Profile
from likewire.profile_edits import edited_profile
from likewire.profile_updates import updated_profile
from likewire_services.gateway.service import Gateway, gateway_of
from likewire_services.gateway.stored_profiles import packed, packed_keeping_marks
from likewire_services.gateway.summaries import subject_of, summarised
from likewire_services.gateway.targets import readable, shown_target, with_target
from likewire_services.http.access import may
from likewire_services.http.routes import Subscriber, own_subscription, read_body, takes
from likewire_services.runtime.threads import for_request
from likewire_services.storage.waiting import now_ms

router = APIRouter(prefix="/v1", tags=["subscriptions"])


def _given_options(body: ProfileOptions) -> dict[str, Any]:
    return {name: getattr(body, name) for name in body.model_fields_set & ProfileOptions.model_fields.keys()}


async def _build(gateway: Gateway, space: str, examples: Examples, old: Subscription | None = None) -> Profile:
    texts = examples.texts or []
    limits.SENT_EXAMPLES.check(len(texts) + len(examples.unlike))
    changes = _given_options(examples)
    stored = await for_request(old.opened_profile) if old else {}
    stored.pop("marks", None)  # they are added when it is stored, since they may change meanwhile
    await gateway.models.catalogue.confirm()
    return await for_request(updated_profile, await gateway.models.get(space), texts, stored, changes)


async def _open(gateway: Gateway, space: str, data: dict[str, Any]) -> Profile:
    """Under its own model if the space has that, else bound to the active one."""
    own = data.get("model")
    known = isinstance(own, str) and own.isalnum() and await gateway.models.catalogue.find(f"{space}/{own}")
    model = await (gateway.models.get(space, known.id) if known else gateway.models.get(space))
    return await for_request(Profile.from_dict, data, model)


async def _edit(gateway: Gateway, old: Subscription, body: ProfileEdit) -> Profile:
    limits.SENT_EXAMPLES.check(max(len(body.add) + len(body.unlike), len(body.remove)))
    await gateway.models.catalogue.confirm()
    model = await gateway.models.get(old.space)
    stored = await for_request(old.opened_profile)
    return await for_request(edited_profile, model, stored, _given_options(body), body.add, body.remove)


def _stored_fields(profile: Profile) -> dict[str, Any]:
    return {"profile": profile.to_dict(), "model": profile.model.id, "interests": summarised(profile)}


def _built(profile: Profile) -> dict[str, Any]:
    interests = [{"name": each.name, "keywords": list(each.keywords), "size": each.size} for each in profile.interests]
    return {"profile": profile.to_dict(), "interests": interests, "subject": subject_of(summarised(profile))}


async def _profile_fields(
    gateway: Gateway, space: str, body: NewSubscription, old: Subscription | None = None
) -> dict[str, Any]:
    profile = await (_build(gateway, space, body, old) if body.profile is None else _open(gateway, space, body.profile))
    return _stored_fields(profile)


def _shown(gateway: Gateway, subscription: Subscription, *, secret: bool = False) -> dict[str, Any]:
    fields = subscription.model_dump(include={"id", "name", "principal", "model", "interests"})
    fields["subject"] = subject_of(subscription.interests)
    if target := shown_target(gateway.settings, subscription, secret=secret):
        fields["deliver"] = target
    return {**fields, "created_at": iso_time(subscription.created_at), "cursor": subscription.start}


def _new_id(caller: Token, idempotency_key: str | None) -> str:
    if not idempotency_key:
        return secrets.token_hex(12)
    return sha256(f"{caller.space}/{caller.principal}/{idempotency_key}".encode()).hexdigest()[:24]


@router.post("/subscriptions", status_code=201, openapi_extra=takes(NewSubscription))
async def subscribe(
    request: Request, caller: Subscriber, idempotency_key: Annotated[str | None, Header()] = None
) -> dict[str, Any]:
    """Subscribe with a profile, or with examples. With an `Idempotency-Key`, a retry makes no second one."""
    gateway = gateway_of(request)
    body = await read_body(request, NewSubscription)
    id_ = _new_id(caller, idempotency_key)
    fields = await _profile_fields(gateway, caller.space, body)
    fields["profile"] = packed(fields["profile"])
    # Whoever follows feeds and then subscribes expects alerts from what those hold.
    if body.since == "now" and ("since" in body.model_fields_set or not await gateway.webfeeds.any_in(caller.space)):
        fields["start"] = await gateway.submissions.cursor_at_end()
    async with gateway.subscriptions.editing(id_):
        # Looked up after the start is read, so that a try which is overtaken cannot move the other's start forward.
        if idempotency_key and (existing := await gateway.subscriptions.current(id_)):
            # The first answer may have been lost, and the secret with it. A later change's is not this request's.
            unchanged = existing.deliver is not None and existing.deliver.changed_at == existing.created_at
            return _shown(gateway, existing, secret=unchanged)
        subscription = Subscription(
            id=id_, space=caller.space, principal=caller.principal, name=body.name, created_at=now_ms(), **fields
        )
        subscription = with_target(gateway.settings, subscription, body.deliver, None, subscription.created_at)
        await gateway.save(subscription)
    return _shown(gateway, subscription, secret=True)


@router.get("/subscriptions")
async def list_subscriptions(
    request: Request, caller: Subscriber, after: str | None = None, limit: Annotated[int, Query(ge=1)] = 1000
) -> dict[str, Any]:
    """The caller's own; for an operator, the whole space's. Pass `next` as `after` for the rest."""
    limits.PAGE_ITEMS.check(limit)
    gateway = gateway_of(request)
    table = gateway.subscriptions
    await table.confirm()
    principal, _, id_ = (after or "").rpartition("/")
    if after and not principal:
        raise InputError("pass `next` back exactly as it came", code="malformed_cursor")
    scope = f"{caller.space}/" if may(caller, "operator") else f"{caller.space}/{caller.principal}/"
    found = table.within(scope, (f"{caller.space}/{principal}/", id_) if after else None)
    items = [_shown(gateway, subscription) for subscription in islice(found, limit)]  # no page of profiles is held
    return {"items": items, "next": next(found, None) and f"{items[-1]['principal']}/{items[-1]['id']}"}


@router.get("/subscriptions/{id}")
async def show_subscription(request: Request, caller: Subscriber, id: str) -> dict[str, Any]:
    subscription = await own_subscription(gateway_of(request).subscriptions, caller, id)
    return {**_shown(gateway_of(request), subscription), "profile": subscription.opened_profile()}


@router.put("/subscriptions/{id}", openapi_extra=takes(NewSubscription))
async def change_subscription(request: Request, caller: Subscriber, id: str) -> dict[str, Any]:
    """Replace the profile, for everything that is still unread. Cursors stay good.

    The marks are kept. With `texts`, so are the options that the body leaves out.
    """
    gateway = gateway_of(request)
    old = await own_subscription(gateway.subscriptions, caller, id)
    body = await read_body(request, NewSubscription)
    fields = await _profile_fields(gateway, caller.space, body, old)
    if "name" in body.model_fields_set:
        fields["name"] = body.name
    if body.since == "earliest":
        fields["start"] = None
    return await _change(gateway, caller, id, fields, body)


@router.patch("/subscriptions/{id}", openapi_extra=takes(SubscriptionEdit))
async def edit_subscription(request: Request, caller: Subscriber, id: str) -> dict[str, Any]:
    """Change what the body names, and nothing else. With `deliver`, a target that was failing is tried at once."""
    gateway = gateway_of(request)
    body = await read_body(request, SubscriptionEdit)
    fields = body.model_dump(include={"name"}, exclude_unset=True)
    if body.model_fields_set & ProfileEdit.model_fields.keys():
        fields |= _stored_fields(await _edit(gateway, await own_subscription(gateway.subscriptions, caller, id), body))
    return await _change(gateway, caller, id, fields, body)


@router.post("/subscriptions/{id}/profile", openapi_extra=takes(ProfileEdit))
async def try_edit(request: Request, caller: Subscriber, id: str) -> dict[str, Any]:
    """The profile that a `PATCH` with this body would give, less its marks. Nothing is stored."""
    gateway = gateway_of(request)
    old = await own_subscription(gateway.subscriptions, caller, id)
    return _built(await _edit(gateway, old, await read_body(request, ProfileEdit)))


async def _change(
    gateway: Gateway, caller: Token, id_: str, fields: dict[str, Any], body: NewSubscription | SubscriptionEdit
) -> dict[str, Any]:
    start = await gateway.submissions.cursor_at_end() if body.deliver and "start" not in fields else None
    async with gateway.subscriptions.editing(id_):
        # Looked up last, since it may have been deleted while the profile was being built.
        old = readable(gateway.settings, await own_subscription(gateway.subscriptions, caller, id_))
        if "profile" in fields:
            fields["profile"] = await for_request(packed_keeping_marks, fields["profile"], old)
        new = old.model_copy(update=fields)
        if "deliver" in body.model_fields_set:
            new = with_target(gateway.settings, new, body.deliver, start, now_ms())
        await gateway.save(new)
    return _shown(gateway, new, secret=(new.deliver and new.deliver.secret) != (old.deliver and old.deliver.secret))


@router.delete("/subscriptions/{id}", status_code=204)
async def unsubscribe(request: Request, caller: Subscriber, id: str) -> None:
    gateway = gateway_of(request)
    async with gateway.subscriptions.editing(id):
        await gateway.subscriptions.delete((await own_subscription(gateway.subscriptions, caller, id)).key)


@router.post("/profiles", openapi_extra=takes(Examples))
async def build_profile(request: Request, caller: Subscriber) -> dict[str, Any]:
    """Build a profile from examples. Nothing is stored."""
    return _built(await _build(gateway_of(request), caller.space, await read_body(request, Examples)))
