"""Setting and showing where a subscription pushes."""

import base64
import secrets
from contextlib import suppress
from typing import Any

from yarl import URL

from likewire.messages.control import Subscription
from likewire.messages.delivery import SECRET_PREFIX, Deliver, Target
from likewire_services.runtime.destinations import check_destination, kafka_topic, mqtt_topic
from likewire_services.runtime.encryption import WrongKey, decrypted
from likewire_services.runtime.settings import Settings


def readable(settings: Settings, subscription: Subscription) -> Subscription:
    """Decrypted if the key fits. If not, its owner must still be able to see it, and to set the webhook again."""
    with suppress(WrongKey):
        return decrypted(settings.secrets_key, subscription)
    return subscription


def with_target(
    settings: Settings, subscription: Subscription, deliver: Deliver | None, start: str | None, now: int
) -> Subscription:
    """`start` counts only if it did not push before. A webhook keeps its secret for as long as it keeps its url."""
    if deliver is None:
        return subscription.model_copy(update={"deliver": None})
    old = subscription.deliver
    fields = deliver.model_dump()
    if old:
        keepable = {"digest_seconds", "topic"} if deliver.to == old.to else {"digest_seconds"}
        fields |= old.model_dump(include=keepable - deliver.model_fields_set)
    if deliver.to == "webhook" and deliver.secret is None:
        fields["secret"] = old.secret if old and old.url == deliver.url else _new_secret()
    fields |= {"id": old.id, "start": old.start} if old else {"id": secrets.token_hex(8), "start": start}
    subscription = subscription.model_copy(update={"deliver": Target(**fields, changed_at=now)})
    check_destination(settings, subscription)
    return subscription


def _new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def shown_target(settings: Settings, subscription: Subscription, *, secret: bool = False) -> dict[str, Any] | None:
    if (target := readable(settings, subscription).deliver) is None:
        return None
    shown = target.model_dump(include={"to", "topic", "digest_seconds"}, exclude_none=True)
    if target.to == "webhook":
        url = URL(target.url or "")
        shown["url"] = str(url.with_password("hidden")) if url.password else target.url
        return shown | ({"secret": target.secret} if secret else {})
    return shown | {"address": (mqtt_topic if target.to == "mqtt" else kafka_topic)(settings, subscription)}
