"""Every setting of a server, in the table behind docs/reference/settings.md. Each is also a LIKEWIRE_* variable."""

from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from likewire.client.local import DEFAULT_PORT, TOKEN_FILE, default_data_folder
from likewire.errors import InputError
from likewire.limits import KIB, MIB
from likewire_services.storage.data_folder import KEY_FILE, SHORTEST_SECRET, stored_secret
from likewire_services.storage.settings import KafkaSecurity, SaslMechanism

SERVICES = (
    "gateway",
    "topic-identification",
    "document-extension",
    "cascade-selection",
    "keyword-repository",
    "notifier",
    "collector",
)


def networks(text: str | None) -> list[IPv4Network | IPv6Network]:
    return [ip_network(each.strip()) for each in (text or "").split(",") if each.strip()]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LIKEWIRE_", env_ignore_empty=True, use_attribute_docstrings=True)

    data: Path = Field(default_factory=default_data_folder)
    """The data folder. Under `run` each replica needs its own, and it can be rebuilt from Kafka."""
    host: str = "127.0.0.1"
    """The address to listen on."""
    port: int = Field(DEFAULT_PORT, ge=0, le=65535)
    """The port of the `/v1` routes (gateway, keyword repository, notifier)."""
    private_host: str = "127.0.0.1"
    """The address for metrics, probes and calls between services."""
    private_port: int | None = Field(None, ge=0, le=65535)
    """Its port. If unset, the system picks one, and the log names it."""
    model: Path | None = None
    """A model to activate in the space `default` whenever this setting changes. A new install has the starter model."""
    languages: str | None = None
    """Starter models for the space `default`, such as `de,en`. On a new install the first is active."""
    operator_token: SecretStr | None = Field(None, min_length=SHORTEST_SECRET)
    """The first token. `serve` and `cluster` make one in the data folder; `run` needs it."""
    service_token: SecretStr | None = Field(None, min_length=SHORTEST_SECRET)
    """What services show each other. If unset, it is derived from the operator token."""
    secrets_key: SecretStr | None = Field(None, min_length=SHORTEST_SECRET)
    """Random text that encrypts stored secrets. `serve` and `cluster` make one in the data folder; `run` needs it."""
    retention_seconds: float = Field(30 * 86_400, gt=0)
    """How long a document stays in the feeds."""
    stream_renewal_seconds: float = Field(86_400, gt=0)
    """How often a space's stream is made anew from its recent codes. A shorter retention takes its place."""
    patience_seconds: float = Field(10, gt=0)
    """How long a feed waits for matching, and a replica trusts tokens it cannot confirm, before answering 503."""
    heartbeat_seconds: float = Field(15, gt=0)
    """How often an idle event stream is sent its cursor. Keep it below any proxy's read timeout."""
    stall_seconds: float = Field(120, gt=0)
    """Liveness fails after this long with work waiting and none done."""
    dead_letter_flood: int = Field(100, gt=0)
    """A service stops when this many of its dead letters of the last ten minutes are still unhandled."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """The least level that is logged."""

    rate_limit: float = Field(1000, ge=0)
    """Requests a second for each token on each replica, with bursts of ten seconds' worth. 0 is no limit."""
    quota_subscriptions: int = Field(10_000, ge=0)
    """The subscriptions that a principal may have. Every [quota](quotas.md) is off at 0."""
    quota_subscription_bytes: int = Field(256 * MIB, ge=0)
    """What a principal's subscriptions may take, as they are stored."""
    quota_matches: int = Field(1_000_000, ge=0)
    """The matches that are kept for one subscription. Older ones go, and a reader who missed them gets a gap."""
    quota_readers: int = Field(1000, ge=0)
    """A principal's open event streams and WebSockets, on each replica."""
    quota_requests: int = Field(1000, ge=0)
    """A principal's requests that wait or are being worked on, on each replica."""
    quota_body_bytes: int = Field(32 * MIB, ge=0)
    """The bytes in the bodies of those requests."""
    quota_bytes_per_second: int = Field(8 * MIB, ge=0)
    """The bytes of bodies that a principal may send to each replica, with bursts of ten seconds' worth."""
    quota_space_factor: int = Field(4, ge=0)
    """The principals of a space may together use so many times the last two quotas."""
    quota_queued_documents: int = Field(1_000_000, ge=0)
    """A space's documents that wait to be archived, for each gateway and partition."""
    queued_documents: int = Field(500, ge=0)
    """With more of them than this, a space's next write waits, if the server has other spaces. At 0 it never does."""
    queued_text_bytes: int = Field(256 * KIB, ge=0)
    """The text that a gateway leaves to topic identification, for each space and second. It encodes the rest itself."""
    workers: int = Field(2, ge=1)
    """The most processes in which a gateway encodes texts and builds profiles. A space may use all but one."""

    webhook_networks: str | None = None
    """Private or loopback networks that deliveries may reach, such as `10.1.0.0/16,::1`. If unset, none."""
    webhook_seconds: float = Field(15, gt=0)
    """How long a webhook's receiver, or a mail or chat server, has to answer."""
    webhook_ca: Path | None = None
    """A PEM file of authorities to trust for webhooks, mail and chat, as well as the system's."""
    push_retry_seconds: float = Field(600, gt=0)
    """The longest pause between two attempts at a pushed delivery."""
    push_mqtt: SecretStr | None = None
    """The MQTT 5 broker that subscriptions may deliver to: `mqtt://USER:PASSWORD@HOST:PORT`, or `mqtts://`."""
    push_mqtt_ca: Path | None = None
    """A PEM file of authorities to trust for that broker, in place of the system's."""
    push_kafka: bool = False
    """Whether subscriptions may deliver into the Kafka that the `kafka` settings name, under `serve` too."""

    webfeed_networks: str | None = None
    """Private or loopback networks that the collector may reach, written as for webhooks. If unset, none."""
    webfeed_seconds: float = Field(900, gt=0)
    """How often the collector looks at each web feed."""

    kafka: str = "127.0.0.1:9092"
    """Bootstrap servers, separated by commas."""
    prefix: str = Field("likewire", pattern=r"^[A-Za-z0-9][A-Za-z0-9-]{0,63}$")
    """Begins every Kafka topic, consumer group and Redis key, so that installs can share servers."""
    partitions: int = Field(6, ge=1, le=256)
    """Partitions of the document logs, fixed when they are made. It bounds the replicas of each stage."""
    replication: int | None = Field(None, ge=1)
    """Copies of each log. If unset, three, or as many as there are brokers if fewer."""
    kafka_session_seconds: float = Field(15, ge=1)
    """How long a silent replica keeps its partitions."""
    kafka_security: KafkaSecurity = "PLAINTEXT"
    """Kafka's security protocol."""
    kafka_sasl_mechanism: SaslMechanism = "SCRAM-SHA-512"
    """The SASL mechanism."""
    kafka_username: str | None = None
    """The SASL user."""
    kafka_password: SecretStr | None = None
    """The SASL password."""
    kafka_ca: Path | None = None
    """A PEM file of authorities to trust, in place of the system's."""
    kafka_certificate: Path | None = None
    """A PEM file with a client certificate and its key."""
    redis: str = "redis://127.0.0.1:6379"
    """Redis's URL; `rediss://` for TLS."""
    redis_password: SecretStr | None = None
    """Redis's password."""
    redis_ca: Path | None = None
    """A PEM file of authorities to trust, in place of the system's."""
    selection_url: str | None = None
    """Cascade selection's private address, for the notifier and the keyword repository. Commas separate replicas."""
    repository_url: str | None = None
    """The keyword repository's private address, for every other service. Commas separate replicas."""
    notifier_url: str | None = None
    """The notifier's private address, for the gateway. Commas separate replicas."""

    @field_validator("webhook_networks", "webfeed_networks")
    @classmethod
    def _are_networks(cls, text: str | None) -> str | None:
        networks(text)
        return text

    @classmethod
    def load(cls, **flags: Any) -> Self:
        """The flags that were given, then the environment."""
        try:
            return cls(**{name: value for name, value in flags.items() if value is not None})
        except ValidationError as error:
            faults = (f"LIKEWIRE_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
            raise InputError("; ".join(faults), code="invalid_setting") from None

    def with_secrets(self) -> Self:
        """Those that were set, else the data folder's own."""
        token = self.operator_token or stored_secret(self.data / TOKEN_FILE, "lw_")
        key = self.secrets_key or stored_secret(self.data / KEY_FILE, "lwkey_")
        return self.model_copy(update={"operator_token": token, "secrets_key": key})
