"""How pushing is going, and the test of a target. Any replica can tell, since the checkpoints are in a log."""

import asyncio
from typing import Any

from fastapi import APIRouter, Request

from likewire import limits
from likewire.errors import LikewireError
from likewire.messages.control import Checkpoint, Subscription, Token
from likewire.messages.pages import iso_time
from likewire_services.http.routes import Subscriber, is_own, own_subscription
from likewire_services.notifier.pushing import digests, events
from likewire_services.notifier.pushing.outlet import Undelivered
from likewire_services.notifier.pushing.pusher import checkpoint_of
from likewire_services.notifier.service import Notifier, notifier_of
from likewire_services.runtime.encryption import decrypted

router = APIRouter(prefix="/v1", tags=["subscriptions"])
_TEST_WAIT_SECONDS = 5


def _state(checkpoint: Checkpoint | None) -> str:
    if checkpoint is None:
        return "starting"
    if not checkpoint.failures:
        return "ok"
    return "stopped" if checkpoint.retry_at is None else "retrying"


def _progress(notifier: Notifier, subscription: Subscription) -> dict[str, Any]:
    dispatcher = notifier.dispatcher
    target = subscription.deliver
    assert target is not None
    found = checkpoint_of(dispatcher.checkpoints, subscription)
    at = found or Checkpoint(subscription=subscription.id, target=target.id, cursor="", changed_at=target.changed_at)
    waits = target.digest_seconds or target.digest_time
    due = digests.due_at(target, at.digest_since) if at.digest_since and waits else None
    times = {"delivered_at": at.delivered_at, "failed_at": at.failed_at, "retry_at": at.retry_at, "digest_at": due}
    return {
        "state": _state(found) if dispatcher.principals.may_read(subscription) else "suspended",
        "cursor": at.cursor or None,
        **at.model_dump(include={"delivered", "gaps", "failures", "error"}),
        **{name: moment and iso_time(moment) for name, moment in times.items()},
    }


async def _pushing(notifier: Notifier, caller: Token, id_: str) -> Subscription:
    subscription = await own_subscription(notifier.subscriptions, caller, id_)
    if subscription.deliver is None:
        raise LikewireError("this subscription does not push: give it a `deliver`", code="not_found")
    return subscription


@router.get("/subscriptions/{id}/delivery")
async def show_delivery(request: Request, caller: Subscriber, id: str) -> dict[str, Any]:
    """What has been pushed, and why the last attempt failed. The feed after `cursor` is what still waits."""
    notifier = notifier_of(request)
    subscription = await _pushing(notifier, caller, id)
    await notifier.dispatcher.checkpoints.confirm()
    return _progress(notifier, subscription)


@router.get("/deliveries/failing")
async def list_failing(request: Request, caller: Subscriber) -> dict[str, Any]:
    """The caller's subscriptions whose last attempt failed; for an operator, the whole space's."""
    notifier = notifier_of(request)
    checkpoints = notifier.dispatcher.checkpoints
    await notifier.subscriptions.confirm()
    await checkpoints.confirm()
    items: list[dict[str, Any]] = []
    count = 0
    for checkpoint in checkpoints.within():
        subscription = notifier.subscriptions.get(checkpoint.key) if checkpoint.failures else None
        if subscription and subscription.deliver and is_own(subscription, caller):
            progress = _progress(notifier, subscription)
            count += bool(progress["failures"])
            if progress["failures"] and count <= limits.PAGE_ITEMS.most:
                fields = subscription.model_dump(include={"id", "name", "principal"})
                items.append({**fields, "to": subscription.deliver.to, **progress})
        await asyncio.sleep(0)
    return {"items": items, "count": count}


@router.post("/subscriptions/{id}/delivery/test")
async def send_test(request: Request, caller: Subscriber, id: str) -> dict[str, Any]:
    """Answers once the target has taken a test message, or with 424 and the reason why it has not."""
    notifier = notifier_of(request)
    subscription = decrypted(notifier.settings.secrets_key, await _pushing(notifier, caller, id))
    assert subscription.deliver is not None
    outlets = notifier.dispatcher.outlets
    event = events.test(id)
    try:
        if subscription.deliver.to == "apprise":
            await asyncio.wait_for(outlets.apprise.turn(subscription, testing=True), _TEST_WAIT_SECONDS)
        await outlets.of(subscription.deliver.to).send(subscription, [event])
    except TimeoutError:
        raise LikewireError("this target has had many test messages: try later", code="rate_limited") from None
    except Undelivered as failure:
        raise LikewireError(f"the test message was not delivered: {failure}", code="undelivered") from None
    return {"id": event.id}
