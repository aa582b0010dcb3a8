"""Events as text for people, in which nothing that a publisher wrote is markup or a mention. No I/O."""

import json
import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import quote

from likewire.messages.pages import Notification
from likewire_services.notifier.plain_text import one_line, origin_of, title_of, web_link
from likewire_services.notifier.pushing.events import Event

# Sizes are of text as JSON in ASCII, which is never less than its bytes or characters. Past its limit a service refuses
# a message, or ntfy makes a file of it.
_MESSAGE_SIZES = {"ntfy": 3900, "discord": 1950, "telegram": 3900, "slack": 7000, "matrix": 30_000, "mail": 500_000}
_HEADING_SIZE = 200
_TITLE_SIZE = 900
_DETAIL_SIZE = 300
_BREAK = "\N{ZERO WIDTH SPACE}"
_DISCORD_MARKUP = re.compile(r"[\\*_~`|<>\[\]#]|^[-+]|(?<=^\d)\.|:(?=[\w+-]+:)")


class Text(NamedTuple):
    heading: str  # one line
    body: str
    link: str | None = None  # what a tap opens


def _size(text: str) -> int:
    return len(json.dumps(text))


def _inert(service: str, text: str) -> str:
    """The entities of Slack and Telegram are escaped as it is sent. Of the others, only Discord reads markup."""
    if service in ("mail", "ntfy"):  # both decode RFC 2047's words in a heading, line breaks included
        return text.replace("=?", f"={_BREAK}?")
    text = text.replace("@", f"@{_BREAK}")
    return _DISCORD_MARKUP.sub(r"\\\g<0>", text) if service == "discord" else text


def _field(service: str, text: str, most: int) -> str:
    text = one_line(text)
    while _size(shown := _inert(service, text)) > most:
        text = text[: len(text) * 9 // 10 - 1] + "…"
    return shown


def _link(notification: Notification) -> str | None:
    link = web_link(notification)
    return link and re.sub(r'[<>"`|\\]', lambda found: quote(found[0]), link)


def _lines(service: str, notification: Notification) -> list[str]:
    """The title first. Together they always fit a message."""
    title = _field(service, title_of(notification), _TITLE_SIZE)
    details = [_field(service, each, _DETAIL_SIZE) for each in (origin_of(notification), f"Why: {notification.reason}")]
    if link := _link(notification):
        shown = f"<{link}>" if service == "discord" else link
        fits = _size("\n".join([title, shown, *details])) <= _MESSAGE_SIZES[service] - _HEADING_SIZE - 4
        details.insert(0, shown if fits else "Its link is too long to send.")
    elif notification.url:
        details.insert(0, _field(service, notification.url, _HEADING_SIZE))
    return [title, *details]


def fitting(service: str, notifications: Sequence[Notification]) -> int:
    """How many of the first go into one message."""
    sizes = accumulate(_size("\n".join(_lines(service, each))) + 2 for each in notifications)
    room = _MESSAGE_SIZES[service] - _HEADING_SIZE
    return max(1, next((count for count, size in enumerate(sizes) if size > room), len(notifications)))


def text_of(service: str, name: str | None, event: Event) -> Text:
    """`name` is the subscription's."""
    fields = json.loads(event.body)
    label = _field(service, name or "likewire", _HEADING_SIZE - 40)
    if fields["type"] == "likewire.test":
        return Text(f"{label}: a test", "This is a test message from likewire. Alerts will arrive here.")
    if fields["type"] == "likewire.gap":
        return Text(f"{label}: alerts may be missing", "Some documents expired before they could be delivered.")
    notifications = [Notification.model_validate(item) for item in fields["data"]["items"]]
    entries = [_lines(service, each) for each in notifications]
    if len(entries) > 1:
        return Text(f"{label}: {len(entries):,} new documents", "\n\n".join(map("\n".join, entries)))
    [lines] = entries
    body = lines if service == "mail" else lines[1:]
    return Text(lines[0], "\n".join([*body, f"For: {label}"]), _link(notifications[0]))
