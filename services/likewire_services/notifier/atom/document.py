"""Notifications as an Atom document (RFC 4287). Whatever a publisher wrote is of the type `text`. No I/O."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from likewire.messages.control import Subscription
from likewire.messages.pages import Notification, iso_time
from likewire_services.notifier.plain_text import one_line, origin_of, title_of, web_link
from likewire_services.notifier.reader import Delivery


def _add(parent: Element, tag: str, text: str, **attributes: str) -> None:
    SubElement(parent, tag, attributes).text = text


def _add_entry(feed: Element, subscription: str, notification: Notification) -> None:
    entry = SubElement(feed, "entry")
    _add(entry, "id", f"urn:likewire:{subscription}:{notification.id}")
    _add(entry, "title", title_of(notification), type="text")
    _add(entry, "updated", notification.published_at)
    _add(SubElement(entry, "author"), "name", one_line(notification.source or "") or notification.publisher)
    if link := web_link(notification):
        SubElement(entry, "link", rel="alternate", href=link)
    lines = (notification.preview, origin_of(notification), f"Why: {notification.reason}")
    _add(entry, "content", "\n".join(one_line(line) for line in lines if line), type="text")


def atom_document(subscription: Subscription, deliveries: Sequence[Delivery]) -> bytes:
    """`deliveries` are oldest first, and the entries newest first."""
    notifications = [Notification.model_validate_json(each.notification) for each in reversed(deliveries)]
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(feed, "id", f"urn:likewire:{subscription.id}")
    _add(feed, "title", one_line(f"likewire: {subscription.name or subscription.id}"), type="text")
    _add(feed, "updated", max((each.published_at for each in notifications), default=iso_time(subscription.created_at)))
    _add(SubElement(feed, "author"), "name", "likewire")
    for notification in notifications:
        _add_entry(feed, subscription.id, notification)
    document: bytes = tostring(feed, encoding="utf-8", xml_declaration=True)
    return document
