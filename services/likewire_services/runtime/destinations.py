"""Which addresses a webhook or a web feed may have, and which topics are a principal's own to push to."""

import errno
import re
import socket
from contextlib import suppress
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, Literal
from urllib.parse import quote
from zoneinfo import available_timezones

import aiohttp
from yarl import URL

from likewire.errors import InputError
from likewire.messages.control import Subscription
from likewire_services.runtime.settings import Settings, networks

Address = IPv4Address | IPv6Address

_LOOPBACK = IPv4Address("127.0.0.1")
_NAT64 = ip_network("64:ff9b::/96")
_UNICAST = ip_network("2000::/3")
_SPECIAL = ip_network("192.0.0.0/24")  # older Pythons call most of it global
_KAFKA_NAME_CHARACTERS = 249
_zones = cache(available_timezones)


class Guard:
    def __init__(self, settings: Settings, subject: Literal["target", "web feed"] = "target") -> None:
        setting = "webhook_networks" if subject == "target" else "webfeed_networks"
        self._allowed = networks(getattr(settings, setting))
        self.refusal = (
            f"the {subject}'s address is not public, and the operator has not allowed it in LIKEWIRE_{setting.upper()}"
        )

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
            raise InputError("the url must be http:// or https://, a host and a path", code="invalid_target")
        self.check_host(host)

    def check_host(self, host: str) -> None:
        if (address := _written_address(host.rstrip(".").lower())) is not None and not self.permits(address):
            raise InputError(self.refusal, code="private_target")

    def open_socket(self, address_info: tuple[Any, ...]) -> socket.socket:
        """The check is on the very address that the socket will connect to, so no later look-up can change it."""
        family, kind, protocol, _, address = address_info
        if not self.permits(ip_address(address[0])):
            raise PermissionError(errno.EACCES, self.refusal)
        return socket.socket(family, kind, protocol)

    def reason_of(self, error: Exception, peer: str) -> str:
        """Why a request failed. aiohttp's own words hold the url, which may hold a secret, and what the peer sent."""
        if isinstance(error, aiohttp.ClientConnectorDNSError):
            return f"{peer}'s name has no address"
        if isinstance(error, aiohttp.ClientSSLError):
            return f"{peer}'s TLS certificate or handshake was not accepted"
        if isinstance(error, aiohttp.ClientConnectorError):
            return self.refusal if self.refusal in str(error.os_error) else f"{peer} takes no connection"
        if isinstance(error, TimeoutError):
            return f"{peer} did not answer in time"
        return f"{peer} gave no valid answer ({type(error).__name__})"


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
    if target.zone and target.zone not in _zones():
        raise InputError("a zone is the IANA name of a time zone, such as Europe/Berlin", code="invalid_target")
    if target.to == "webhook":
        Guard(settings).check(url := target.url or "")
        if "@" in URL(url).raw_authority and "authorization" in map(str.lower, target.headers or ()):
            raise InputError("give a user in the url or an Authorization header, not both", code="invalid_target")
    elif target.to == "apprise":
        from likewire_services.runtime.apprise_urls import host_of

        if host := host_of(target.url or ""):
            Guard(settings).check_host(host)
    elif not (settings.push_mqtt if target.to == "mqtt" else settings.push_kafka):
        raise not_offered(target.to)
    elif target.to == "kafka" and len(kafka_topic(settings, subscription)) > _KAFKA_NAME_CHARACTERS:
        raise InputError("the names of the space and principal are too long for a Kafka topic", code="invalid_target")


def not_offered(kind: str) -> InputError:
    message = f"this server does not deliver to {kind}: its operator can set LIKEWIRE_PUSH_{kind.upper()}"
    return InputError(message, code="invalid_target")
