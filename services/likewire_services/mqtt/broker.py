"""An MQTT broker's address, login and TLS settings."""

import ssl
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from likewire.errors import InputError

_PORTS = {"mqtt": 1883, "mqtts": 8883}


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    tls: ssl.SSLContext | None = None

    @classmethod
    def parse(cls, url: str, authorities: Path | None = None, certificate: Path | None = None) -> "Broker":
        try:
            parts = urlsplit(url)
            port = parts.port or _PORTS[parts.scheme]
            if parts.scheme not in _PORTS or not parts.hostname or parts.path.strip("/"):
                raise ValueError
            parts.hostname.encode("idna")
        except (ValueError, KeyError):
            message = "a broker's address is mqtt://[USER[:PASSWORD]@]HOST[:PORT], or mqtts:// for TLS"
            raise InputError(message, code="invalid_setting") from None
        if parts.scheme == "mqtt" and (authorities or certificate):
            raise InputError("a certificate is given, but the broker's address is not mqtts://", code="invalid_setting")
        tls = _tls(authorities, certificate) if parts.scheme == "mqtts" else None
        username, password = (each and unquote(each) for each in (parts.username, parts.password))
        return cls(parts.hostname, port, username, password, tls)


def _tls(authorities: Path | None, certificate: Path | None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=authorities)
        if certificate is not None:
            context.load_cert_chain(certificate)
    except OSError as error:
        raise InputError(f"a PEM file for the MQTT broker is not usable: {error}", code="invalid_setting") from None
    return context
