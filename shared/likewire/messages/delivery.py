"""Where a subscription's notifications are pushed: as its owner asks for it, and as it is stored."""

import base64
import re
from typing import Literal, Self

from pydantic import Field, StrictBytes, field_validator, model_validator

from likewire import limits
from likewire.messages.schema import Message

SECRET_PREFIX = "whsec_"
_KEY_BYTES = range(24, 65)  # as Standard Webhooks has it
_WITH_URL = ("webhook", "apprise")
_OPTIONS = {"url": _WITH_URL, "secret": ("webhook",), "headers": ("webhook",), "topic": ("mqtt",)}
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_RESERVED_HEADER = re.compile(
    r"host|connection|keep-alive|upgrade|expect|te|trailer|content-length|(content|transfer)-encoding|(proxy|webhook)-.*",
    re.IGNORECASE,
)


def signing_key(secret: str) -> bytes:
    return base64.b64decode(secret.removeprefix(SECRET_PREFIX), validate=True)


class Deliver(Message):
    to: Literal["apprise", "webhook", "mqtt", "kafka"]
    url: str | None = Field(None, max_length=limits.URL_BYTES.most, repr=False)
    """The webhook's address, or an Apprise URL for mail, Slack, Discord, Telegram, Matrix or ntfy."""
    secret: str | None = Field(None, repr=False)
    """What the webhook is signed with. If absent, the server makes one and shows it once."""
    headers: dict[str, str] | None = Field(None, repr=False)
    """Sent with each request to the webhook. Their values are secrets."""
    topic: str | None = Field(
        None, pattern=r"^[A-Za-z0-9_.-]+(/[A-Za-z0-9_.-]+)*$", max_length=limits.MQTT_TOPIC_CHARACTERS.most
    )
    """The end of the MQTT topic, below the principal's own. If absent, the subscription's id."""
    digest_seconds: float | None = Field(None, gt=0, le=limits.DIGEST_SECONDS.most)
    """Wait so long after a notification, and send all that have come by then as one message."""
    digest_time: str | None = None
    """Send all that have come, best first, each day at this time: `08:00`."""
    zone: str | None = Field(None, max_length=64)
    """The IANA time zone of `digest_time`: `Europe/Berlin`."""

    @field_validator("secret")
    @classmethod
    def _is_a_key(cls, secret: str | None) -> str | None:
        try:
            if secret is None or (secret.startswith(SECRET_PREFIX) and len(signing_key(secret)) in _KEY_BYTES):
                return secret
        except ValueError:
            pass
        raise ValueError(f"a secret is {SECRET_PREFIX} and then 24 to 64 random bytes in base64")

    @field_validator("headers")
    @classmethod
    def _are_headers(cls, headers: dict[str, str] | None) -> dict[str, str] | None:
        if not headers:
            return None
        limits.WEBHOOK_HEADER_BYTES.check(sum(len(f"{name}: {value}\r\n") for name, value in headers.items()))
        for name, value in headers.items():
            if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
                raise ValueError("a header is a name with no space or colon, and one line of ASCII")
            if _RESERVED_HEADER.fullmatch(name):
                raise ValueError(f"the server sets the header {name} itself")
        if len({name.lower() for name in headers}) < len(headers):
            raise ValueError("a header may be given only once")
        return headers

    @field_validator("digest_time")
    @classmethod
    def _is_a_time(cls, text: str | None) -> str | None:
        if text is not None and not re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]", text):
            raise ValueError("a time of day is hours and minutes, from 00:00 to 23:59")
        return text and text.zfill(5)

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        for option, kinds in _OPTIONS.items():
            if getattr(self, option) is not None and self.to not in kinds:
                raise ValueError(f"{option} goes with {' or '.join(kinds)}, not with {self.to}")
        if self.digest_seconds and self.digest_time:
            raise ValueError("give digest_seconds or digest_time, not both")
        return self


class Target(Deliver):
    id: str
    """Kept when the target is changed, so that what the old one had not taken goes to the new."""
    start: str | None = None
    """The cursor at which pushing began, if that was later than the subscription."""
    changed_at: int
    encrypted: StrictBytes | None = Field(None, repr=False)
    """The url, secret and headers, which are then absent."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.to in _WITH_URL and not (self.url or self.encrypted):
            raise ValueError(f"delivery to {self.to} needs a url")
        if bool(self.digest_time) != bool(self.zone):
            raise ValueError("digest_time and zone go together, as in 08:00 and Europe/Berlin")
        return self

    @property
    def gathers(self) -> bool:
        """Whether notifications are sent as digests. Those for people always are, so that a burst is few messages."""
        return bool(self.digest_seconds or self.digest_time or self.to == "apprise")


class AtomKey(Message):
    """The secret in the address of a subscription's Atom feed."""

    sha256: StrictBytes
    """To check it, under any secrets key."""
    encrypted: StrictBytes = Field(repr=False)
    """To show it again."""
