"""What is pushed: CloudEvents 1.0 in JSON, each under an id that is the same whenever it is sent again. No I/O."""

import json
import secrets
from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

from likewire_services.notifier.reader import Delivery

CONTENT_TYPE = "application/cloudevents+json"


class Event(NamedTuple):
    id: str
    body: bytes


def _event(subscription: str, kind: str, identity: object, data: bytes, **attributes: str) -> Event:
    id_ = "msg_" + blake2b(json.dumps([subscription, kind, identity]).encode(), digest_size=16).hexdigest()
    envelope = {
        "specversion": "1.0",
        "id": id_,
        "source": f"/v1/subscriptions/{subscription}",
        "type": f"likewire.{kind}",
        "datacontenttype": "application/json",
        **attributes,
    }
    return Event(id_, b'%b,"data":%b}' % (json.dumps(envelope, separators=(",", ":")).encode()[:-1], data))


def notification(subscription: str, delivery: Delivery) -> Event:
    fields = json.loads(delivery.notification)
    identity = (fields["id"], fields["revision"])
    attributes = {"subject": fields["id"], "time": fields["published_at"]}
    return _event(subscription, "notification", identity, delivery.notification, **attributes)


def digest(subscription: str, deliveries: Sequence[Delivery]) -> Event:
    """Its id comes from what it holds, so a receiver that drops a repeated id can never drop a new notification."""
    items = [json.loads(delivery.notification) for delivery in deliveries]
    identity = sorted((item["id"], item["revision"]) for item in items)
    data = b'{"items":[%b]}' % b",".join(delivery.notification for delivery in deliveries)
    return _event(subscription, "digest", identity, data, time=max(item["published_at"] for item in items))


def digests(subscription: str, deliveries: Sequence[Delivery], most_bytes: int) -> list[Event]:
    """A digest, halved until each part fits or holds one notification."""
    whole = digest(subscription, deliveries)
    if len(whole.body) <= most_bytes or len(deliveries) == 1:
        return [whole]
    middle = len(deliveries) // 2
    return digests(subscription, deliveries[:middle], most_bytes) + digests(
        subscription, deliveries[middle:], most_bytes
    )


def test(subscription: str) -> Event:
    return _event(subscription, "test", secrets.token_hex(16), b'{"detail":"a test message"}')


def gap(subscription: str, after: str) -> Event:
    data = {"detail": "documents expired before they were delivered", "after": after}
    return _event(subscription, "gap", after, json.dumps(data).encode())
