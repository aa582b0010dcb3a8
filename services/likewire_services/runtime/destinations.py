"""Where a subscription may push: which addresses a webhook may reach, and which topics are a principal's own."""

import re
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import quote

from yarl import URL

from likewire.errors import InputError
from likewire.messages.control import Subscription
from likewire_services.runtime.settings import Settings, networks

Address = IPv4Address | IPv6Address

PRIVATE = "the webhook's address is not public, and the operator has not allowed it in LIKEWIRE_WEBHOOK_NETWORKS"
_LOOPBACK = IPv4Address("127.0.0.1")
_NAT64 = ip_network("64:ff9b::/96")
_UNICAST = ip_network("2000::/3")
_SPECIAL = ip_network("192.0.0.0/24")  # older Pythons call most of it global
_KAFKA_NAME_CHARACTERS = 249


class Guard:
    def __init__(self, settings: Settings) -> None:
        self._allowed = networks(settings.webhook_networks)

    def permits(self, address: Address) -> bool:
        if isinstance(address, IPv6Address):  # it may be an IPv4 address in disguise
            translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
            address = address.ipv4_mapped or address.sixtofour or translated or address
        if any(address in network for network in self._allowed):
            return True
        ordinary = address in _UNICAST if address.version == 6 else address not in _SPECIAL
        return ordinary and address.is_global and not address.is_multicast

    def check(self, url: str) -> None:
        """Refuse what can be seen without a look-up. A name's addresses are checked at each connection."""
        try:
            parsed = URL(url)
            host = (parsed.raw_host or "").rstrip(".")
            host.encode("idna")
            usable = parsed.scheme in ("http", "https") and host and parsed.port and url.isprintable()
        except (ValueError, IndexError):
            usable = False
        if not usable or " " in url:
            raise InputError("a webhook's url is http:// or https://, a host and a path", code="invalid_target")
        if (address := _written_address(host)) is not None and not self.permits(address):
            raise InputError(PRIVATE, code="private_target")


def _written_address(host: str) -> Address | None:
    if f".{host}".endswith(".localhost"):
        return _LOOPBACK
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host))  # the short, octal and hexadecimal forms
    return None


def mqtt_topic(settings: Settings, subscription: Subscription) -> str:
    assert subscription.deliver is not None
    space, principal = (quote(name, safe="@") for name in (subscription.space, subscription.principal))
    return f"{settings.prefix}/out/{space}/{principal}/{subscription.deliver.topic or subscription.id}"


def kafka_topic(settings: Settings, subscription: Subscription) -> str:
    """One for each principal, so that no subscriber can fill Kafka with topics. Our own logs' names have one dot."""

    def escaped(name: str) -> str:
        return re.sub(rb"[^A-Za-z0-9-]", lambda found: b"_%02x" % found[0][0], name.encode()).decode()

    return f"{settings.prefix}.out.{escaped(subscription.space)}.{escaped(subscription.principal)}"


def check_destination(settings: Settings, subscription: Subscription) -> None:
    if (target := subscription.deliver) is None:
        return
    if target.to == "webhook":
        Guard(settings).check(target.url or "")
    elif not (settings.push_mqtt if target.to == "mqtt" else settings.push_kafka):
        raise not_offered(target.to)
    elif target.to == "kafka" and len(kafka_topic(settings, subscription)) > _KAFKA_NAME_CHARACTERS:
        raise InputError("the names of the space and principal are too long for a Kafka topic", code="invalid_target")


def not_offered(kind: str) -> InputError:
    message = f"this server does not deliver to {kind}: its operator can set LIKEWIRE_PUSH_{kind.upper()}"
    return InputError(message, code="invalid_target")
