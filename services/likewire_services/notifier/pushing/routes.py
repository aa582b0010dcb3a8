"""How a subscription's pushing is going. Any replica can tell, since the checkpoints are in a log."""

from typing import Any

from fastapi import APIRouter, Request

from likewire.errors import LikewireError
from likewire.messages.control import Checkpoint
from likewire.messages.pages import iso_time
from likewire_services.http.routes import Subscriber, own_subscription
from likewire_services.notifier.pushing.pusher import checkpoint_of
from likewire_services.notifier.service import notifier_of

router = APIRouter(prefix="/v1", tags=["subscriptions"])


def _state(checkpoint: Checkpoint | None) -> str:
    if checkpoint is None:
        return "starting"
    if not checkpoint.failures:
        return "ok"
    return "stopped" if checkpoint.retry_at is None else "retrying"


@router.get("/subscriptions/{id}/delivery")
async def show_delivery(request: Request, caller: Subscriber, id: str) -> dict[str, Any]:
    """What has been pushed, and why the last attempt failed. The feed after `cursor` is what still waits."""
    notifier = notifier_of(request)
    dispatcher = notifier.dispatcher
    subscription = await own_subscription(notifier.subscriptions, caller, id)
    if (target := subscription.deliver) is None:
        raise LikewireError("this subscription does not push: give it a `deliver`", code="not_found")
    await dispatcher.checkpoints.confirm()
    found = checkpoint_of(dispatcher.checkpoints, subscription)
    at = found or Checkpoint(subscription=id, target=target.id, cursor="", changed_at=target.changed_at)
    due = at.digest_since + round(1000 * target.digest_seconds) if at.digest_since and target.digest_seconds else None
    times = {"delivered_at": at.delivered_at, "failed_at": at.failed_at, "retry_at": at.retry_at, "digest_at": due}
    return {
        "state": _state(found) if dispatcher.principals.may_read(subscription) else "suspended",
        "cursor": at.cursor or None,
        **at.model_dump(include={"delivered", "gaps", "failures", "error"}),
        **{name: moment and iso_time(moment) for name, moment in times.items()},
    }
