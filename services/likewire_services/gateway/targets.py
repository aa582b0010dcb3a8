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
    """Decrypted if the key fits. If not, its owner must still be able to see it, and to set the url again."""
    with suppress(WrongKey):
        return decrypted(settings.secrets_key, subscription)
    return subscription


def _kept(old: Target, deliver: Deliver) -> dict[str, Any]:
    """What a change keeps. What was meant for one url never goes to another."""
    given = deliver.model_fields_set
    names = set()
    if not deliver.digest_time:
        names.add("digest_seconds")
    if not deliver.digest_seconds and (deliver.digest_time or "digest_time" not in given):
        names |= {"digest_time", "zone"}
    if deliver.to == old.to:
        names.add("topic")
    kept = old.model_dump(include=names - given)
    if deliver.to == old.to and deliver.url in (None, old.url):
        kept |= old.model_dump(include={"headers"} - given)
        kept |= {"url": old.url, "secret": deliver.secret or old.secret}
    return kept


def with_target(
    settings: Settings, subscription: Subscription, deliver: Deliver | None, start: str | None, now: int
) -> Subscription:
    """`start` counts only if it did not push before."""
    if deliver is None:
        return subscription.model_copy(update={"deliver": None})
    fields = deliver.model_dump() | {"id": secrets.token_hex(8), "start": start, "changed_at": now}
    if old := subscription.deliver:
        fields |= _kept(old, deliver) | {"id": old.id, "start": old.start}
    if deliver.to == "webhook" and fields["secret"] is None:
        fields["secret"] = _new_secret()
    subscription = subscription.model_copy(update={"deliver": Target.checked(fields)})
    check_destination(settings, subscription)
    return subscription


def _new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def shown_target(settings: Settings, subscription: Subscription, *, secret: bool = False) -> dict[str, Any] | None:
    if (target := readable(settings, subscription).deliver) is None:
        return None
    shown = target.model_dump(include={"to", "topic", "digest_seconds", "digest_time", "zone"}, exclude_none=True)
    if target.to == "apprise":
        from likewire_services.runtime.apprise_urls import service_of

        return shown | {"service": target.url and service_of(target.url)}
    if target.to == "webhook":
        url = URL(target.url or "")
        shown["url"] = str(url.with_password("hidden")) if url.password else target.url
        if target.headers:
            shown["header_names"] = list(target.headers)
        return shown | ({"secret": target.secret} if secret else {})
    return shown | {"address": (mqtt_topic if target.to == "mqtt" else kafka_topic)(settings, subscription)}
