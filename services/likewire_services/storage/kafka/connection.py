"""How to reach Kafka: the options that every aiokafka client takes, and the wait for a first answer."""

import logging
import ssl
from ipaddress import ip_address
from typing import Any

import structlog
from aiokafka import errors
from aiokafka.conn import collect_hosts, create_conn

from likewire.backoff import Backoff, Schedule
from likewire.errors import InputError
from likewire_services.storage.settings import KafkaSettings

log = structlog.get_logger()

REQUEST_SECONDS = 4
_REFUSALS = (errors.SaslAuthenticationFailed, errors.UnsupportedSaslMechanismError, errors.IllegalSaslStateError)


def connection_options(settings: KafkaSettings) -> dict[str, Any]:
    """Keyword arguments for aiokafka's producer, consumer, admin client or bare client."""
    # It logs each attempt in an outage, and each plain password even on loopback. We report both, once.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    return {"bootstrap_servers": _servers(settings), "retry_backoff_ms": 200, **_link_options(settings)}


def group_options(settings: KafkaSettings, group: str) -> dict[str, Any]:
    """The same for a member of a consumer group, which commits nothing by itself."""
    session = round(1000 * settings.kafka_session_seconds)
    return connection_options(settings) | {
        "group_id": group_name(settings, group),
        "enable_auto_commit": False,
        "session_timeout_ms": session,
        "heartbeat_interval_ms": min(1000, session // 3),  # a member learns of a rebalance by its heartbeat
        "rebalance_timeout_ms": session,
        "request_timeout_ms": session + 5000,  # a join is answered only when the rebalance ends
    }


def group_name(settings: KafkaSettings, group: str) -> str:
    return f"{settings.prefix}.{group}"


def _servers(settings: KafkaSettings) -> list[str]:
    servers = [server.strip() for server in settings.kafka.split(",") if server.strip()]
    try:
        if collect_hosts(servers):
            return servers
    except ValueError:
        pass
    raise InputError("LIKEWIRE_KAFKA must be HOST:PORT, or several with commas", code="invalid_setting")


def _link_options(settings: KafkaSettings) -> dict[str, Any]:
    security = settings.kafka_security
    options: dict[str, Any] = {
        "client_id": settings.prefix,
        "request_timeout_ms": 1000 * REQUEST_SECONDS,
        "security_protocol": security,
    }
    if security.endswith("SSL"):
        options["ssl_context"] = _tls(settings)
    elif settings.kafka_ca or settings.kafka_certificate:
        message = "a Kafka certificate is set, but LIKEWIRE_KAFKA_SECURITY is neither SSL nor SASL_SSL"
        raise InputError(message, code="invalid_setting")
    if security.startswith("SASL"):
        if settings.kafka_username is None or settings.kafka_password is None:
            message = f"{security} needs LIKEWIRE_KAFKA_USERNAME and LIKEWIRE_KAFKA_PASSWORD"
            raise InputError(message, code="invalid_setting")
        options["sasl_mechanism"] = settings.kafka_sasl_mechanism
        options["sasl_plain_username"] = settings.kafka_username
        options["sasl_plain_password"] = settings.kafka_password.get_secret_value()
    return options


def _tls(settings: KafkaSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.kafka_ca)
        if settings.kafka_certificate is not None:
            context.load_cert_chain(settings.kafka_certificate)
    except OSError as error:
        message = f"LIKEWIRE_KAFKA_CA or LIKEWIRE_KAFKA_CERTIFICATE is not a usable PEM file: {error}"
        raise InputError(message, code="invalid_setting") from None
    return context


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def warn_of_exposed_password(settings: KafkaSettings) -> None:
    is_plain = settings.kafka_security == "SASL_PLAINTEXT" and settings.kafka_sasl_mechanism == "PLAIN"
    if is_plain and not all(_is_loopback(host) for host, _, _ in collect_hosts(_servers(settings))):
        log.warning("Kafka's password crosses the network unencrypted: set LIKEWIRE_KAFKA_SECURITY to SASL_SSL")


async def wait_for_brokers(settings: KafkaSettings) -> None:
    """Wait for as long as it takes, unless a broker and we refuse each other. (aiokafka's bootstrap hides why.)"""
    options = _link_options(settings)
    backoff = Backoff(schedule=Schedule(0.1, 2))
    while True:
        for host, port, _ in collect_hosts(_servers(settings)):
            try:
                (await create_conn(host, port, **options)).close()
                return
            except ssl.SSLCertVerificationError as error:
                message = f"Kafka's certificate at {host}:{port} is not trusted ({error.verify_message})"
                raise InputError(f"{message}: see LIKEWIRE_KAFKA_CA", code="invalid_setting") from None
            except _REFUSALS as error:
                raise InputError(f"Kafka refused the SASL settings: {error}", code="invalid_setting") from None
            except (OSError, errors.KafkaError) as error:
                log.warning("waiting for Kafka", broker=f"{host}:{port}", reason=repr(error))
        await backoff.wait()
