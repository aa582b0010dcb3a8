"""Where a subscription's notifications are pushed: as its owner asks for it, and as it is stored."""

import base64
from typing import Literal, Self

from pydantic import Field, StrictBytes, field_validator, model_validator

from likewire import limits
from likewire.messages.schema import Message

SECRET_PREFIX = "whsec_"
_KEY_BYTES = range(24, 65)  # as Standard Webhooks has it
_OPTIONS = {"url": "webhook", "secret": "webhook", "topic": "mqtt"}


def signing_key(secret: str) -> bytes:
    return base64.b64decode(secret.removeprefix(SECRET_PREFIX), validate=True)


class Deliver(Message):
    to: Literal["webhook", "mqtt", "kafka"]
    url: str | None = Field(None, max_length=limits.URL_BYTES.most, repr=False)
    """The webhook's address."""
    secret: str | None = Field(None, repr=False)
    """What the webhook is signed with. If absent, the server makes one and shows it once."""
    topic: str | None = Field(
        None, pattern=r"^[A-Za-z0-9_.-]+(/[A-Za-z0-9_.-]+)*$", max_length=limits.MQTT_TOPIC_CHARACTERS.most
    )
    """The end of the MQTT topic, below the principal's own. If absent, the subscription's id."""
    digest_seconds: float | None = Field(None, gt=0, le=limits.DIGEST_SECONDS.most)
    """Wait so long after a notification, and send all that have come by then as one message."""

    @field_validator("secret")
    @classmethod
    def _is_a_key(cls, secret: str | None) -> str | None:
        try:
            if secret is None or (secret.startswith(SECRET_PREFIX) and len(signing_key(secret)) in _KEY_BYTES):
                return secret
        except ValueError:
            pass
        raise ValueError(f"a secret is {SECRET_PREFIX} and then 24 to 64 random bytes in base64")

    def _has_url(self) -> bool:
        return bool(self.url)

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.to == "webhook" and not self._has_url():
            raise ValueError("a webhook needs a url")
        for option, kind in _OPTIONS.items():
            if getattr(self, option) is not None and self.to != kind:
                raise ValueError(f"{option} goes with {kind}, not with {self.to}")
        return self


class Target(Deliver):
    id: str
    """Kept when the target is changed, so that what the old one had not taken goes to the new."""
    start: str | None = None
    """The cursor at which pushing began, if that was later than the subscription."""
    changed_at: int
    encrypted: StrictBytes | None = Field(None, repr=False)
    """A webhook's url and secret, which are then absent."""

    def _has_url(self) -> bool:
        return bool(self.url or self.encrypted)
