"""Creating, listing, changing and deleting subscriptions, and building profiles for those who cannot."""

import secrets
from collections.abc import Callable
from hashlib import sha256
from itertools import islice
from operator import or_
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Request

from likewire import limits
from likewire.errors import InputError
from likewire.messages.control import Subscription, Token
from likewire.messages.pages import iso_time
from likewire.messages.requests import (
    Examples,
    NewSubscription,
    ProfileEdit,
    ProfileOptions,
    ProfileSource,
    SubscriptionEdit,
)
from likewire.model import Model
from likewire.profile import Profile
from likewire.profile_edits import edited_profile
from likewire.profile_updates import updated_profile
from likewire_services.gateway.profile_building import BuiltProfile, built, opened_profile
from likewire_services.gateway.read_positions import Feed
from likewire_services.gateway.service import Gateway, gateway_of
from likewire_services.gateway.stored_profiles import packed, packed_keeping_marks
from likewire_services.gateway.summaries import subject_of
from likewire_services.gateway.targets import readable, shown_target, with_target
from likewire_services.gateway.unread import unread_fields
from likewire_services.http.access import may
from likewire_services.http.hang_ups import while_connected
from likewire_services.http.routes import Subscriber, body_bytes, own_subscription, read_body, takes
from likewire_services.runtime.threads import for_request
from likewire_services.storage.waiting import now_ms

router = APIRouter(prefix="/v1", tags=["subscriptions"])


def _given_options(body: ProfileOptions) -> dict[str, Any]:
    given = body.model_fields_set & ProfileOptions.model_fields.keys()
    return {name: getattr(body, name) for name in given} | body.given_rules()


async def _worked_out(
    request: Request, space: str, model: Model, make: Callable[..., Profile], *arguments: Any
) -> BuiltProfile:
    gateway = gateway_of(request)
    async with while_connected(request.scope):
        made = await gateway.workers.call(space, body_bytes(request), built, model, make, *arguments)
    if languages := made.fields["languages"]:
        (await gateway.models.of_space(space)).check_wanted(languages)
    return made


async def _build(request: Request, space: str, examples: Examples, old: Subscription | None = None) -> BuiltProfile:
    texts = examples.texts or []
    limits.SENT_EXAMPLES.check(len(texts) + len(examples.unlike))
    stored = await for_request(old.opened_profile) if old else {}
    stored.pop("marks", None)  # they are added when it is stored, since they may change meanwhile
    models = await (await gateway_of(request).models.of_space(space)).only(examples.language)
    recipe = await models.recipe(texts, _given_options(examples))
    return await _worked_out(request, space, recipe.model, updated_profile, recipe.examples, stored, recipe.changes)


async def _open(request: Request, space: str, data: dict[str, Any]) -> BuiltProfile:
    """Under its own model if the space has that, else bound to the one of its language, or the active one."""
    models = gateway_of(request).models
    own = data.get("model")
    if isinstance(own, str) and own.isalnum() and (known := await models.catalogue.find(f"{space}/{own}")):
        model = await models.get(space, known.id)
    else:
        model = await (await models.of_space(space)).of_language(data.get("language"))
    return await _worked_out(request, space, model, opened_profile, data)


async def _edit(request: Request, old: Subscription, body: ProfileEdit) -> BuiltProfile:
    limits.SENT_EXAMPLES.check(max(len(body.add) + len(body.unlike), len(body.remove)))
    stored = await for_request(old.opened_profile)
    models = await gateway_of(request).models.of_space(old.space)
    recipe = await models.recipe(body.add, _given_options(body), language=stored["language"])
    edit = stored, recipe.changes, recipe.examples, body.remove
    return await _worked_out(request, old.space, recipe.model, edited_profile, *edit)


async def built_profile(
    request: Request, space: str, body: ProfileSource, old: Subscription | None = None
) -> BuiltProfile:
    if body.profile is None:
        return await _build(request, space, body, old)
    return await _open(request, space, body.profile | body.given_rules())


def _shown(gateway: Gateway, subscription: Subscription, *, secret: bool = False) -> dict[str, Any]:
    fields = subscription.model_dump(include={"id", "name", "principal", "model", "interests"})
    fields["subject"] = subject_of(subscription.interests)
    if target := shown_target(gateway.settings, subscription, secret=secret):
        fields["deliver"] = target
    if subscription.languages:
        fields["languages"] = subscription.languages
    if subscription.atom:
        fields["atom"] = True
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
    fields = (await built_profile(request, caller.space, body)).fields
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
        await gateway.save(subscription, None, backfills=subscription.start is None)
    return _shown(gateway, subscription, secret=True)


@router.get("/subscriptions")
async def list_subscriptions(
    request: Request,
    caller: Subscriber,
    after: str | None = None,
    limit: Annotated[int, Query(ge=1)] = 1000,
    unread: bool = True,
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
    listed = [(_shown(gateway, each), Feed.of(each)) for each in islice(found, limit)]  # no page of profiles is held
    items = [item for item, _ in listed]
    if unread:
        items = list(map(or_, items, await unread_fields(request, caller, [feed for _, feed in listed])))
    return {"items": items, "next": next(found, None) and f"{items[-1]['principal']}/{items[-1]['id']}"}


@router.get("/subscriptions/{id}")
async def show_subscription(request: Request, caller: Subscriber, id: str, unread: bool = True) -> dict[str, Any]:
    subscription = await own_subscription(gateway_of(request).subscriptions, caller, id)
    [counted] = await unread_fields(request, caller, [Feed.of(subscription)]) if unread else [{}]
    return {**_shown(gateway_of(request), subscription), **counted, "profile": subscription.opened_profile()}


@router.put("/subscriptions/{id}", openapi_extra=takes(NewSubscription))
async def change_subscription(request: Request, caller: Subscriber, id: str) -> dict[str, Any]:
    """Replace the profile, for what is published from now on. Cursors stay good.

    The marks are kept. With `texts`, so are the options that the body leaves out.
    """
    gateway = gateway_of(request)
    old = await own_subscription(gateway.subscriptions, caller, id)
    body = await read_body(request, NewSubscription)
    fields = (await built_profile(request, caller.space, body, old)).fields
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
        fields |= (await _edit(request, await own_subscription(gateway.subscriptions, caller, id), body)).fields
    return await _change(gateway, caller, id, fields, body)


@router.post("/subscriptions/{id}/profile", openapi_extra=takes(ProfileEdit))
async def try_edit(request: Request, caller: Subscriber, id: str) -> dict[str, Any]:
    """The profile that a `PATCH` with this body would give, less its marks. Nothing is stored."""
    gateway = gateway_of(request)
    old = await own_subscription(gateway.subscriptions, caller, id)
    return (await _edit(request, old, await read_body(request, ProfileEdit))).shown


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
        await gateway.save(new, old, backfills="start" in fields)
    return _shown(gateway, new, secret=(new.deliver and new.deliver.secret) != (old.deliver and old.deliver.secret))


@router.delete("/subscriptions/{id}", status_code=204)
async def unsubscribe(request: Request, caller: Subscriber, id: str) -> None:
    gateway = gateway_of(request)
    async with gateway.subscriptions.editing(id):
        await gateway.delete(await own_subscription(gateway.subscriptions, caller, id))


@router.post("/profiles", openapi_extra=takes(Examples))
async def build_profile(request: Request, caller: Subscriber) -> dict[str, Any]:
    """Build a profile from examples. Nothing is stored."""
    return (await _build(request, caller.space, await read_body(request, Examples))).shown
