"""A notification's parts as people are shown them, in a message or an Atom feed."""

import re

from likewire.messages.pages import Notification
from likewire_services.runtime.webfeeds import PUBLISHER

# Controls, what XML cannot hold, and the marks that reverse the text after them.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")


def one_line(text: str) -> str:
    return " ".join(_UNSEEN.sub(" ", text).split())


def title_of(notification: Notification) -> str:
    return one_line(notification.title or "") or one_line(notification.document) or "Untitled"


def origin_of(notification: Notification) -> str:
    if notification.publisher == PUBLISHER and notification.source:
        return f"Feed: {notification.source}{notification.language_note}"
    source = f" ({notification.source})" if notification.source else ""
    return f"From: {notification.publisher}{source}{notification.language_note}"


def web_link(notification: Notification) -> str | None:
    """Its url, if that is safe to open."""
    link = (notification.url or "").strip().replace(" ", "%20")
    return link if re.match(r"https?://[^/]", link, re.IGNORECASE) and link.isprintable() else None
