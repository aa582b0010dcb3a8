"""The settings that Kafka's logs and Redis's cache read. `runtime/settings.py` describes each."""

from pathlib import Path
from typing import Literal, Protocol

from pydantic import SecretStr

KafkaSecurity = Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"]
SaslMechanism = Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]


class KafkaSettings(Protocol):
    data: Path
    prefix: str
    retention_seconds: float
    partitions: int
    replication: int | None
    kafka: str
    kafka_session_seconds: float
    kafka_security: KafkaSecurity
    kafka_sasl_mechanism: SaslMechanism
    kafka_username: str | None
    kafka_password: SecretStr | None
    kafka_ca: Path | None
    kafka_certificate: Path | None


class RedisSettings(Protocol):
    prefix: str
    redis: str
    redis_password: SecretStr | None
    redis_ca: Path | None
