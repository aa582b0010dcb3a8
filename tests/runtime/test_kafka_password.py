import pytest
from structlog.testing import capture_logs

from likewire_services.runtime.settings import Settings
from likewire_services.storage.kafka.connection import warn_of_exposed_password


@pytest.mark.parametrize(
    ("kafka", "security", "mechanism", "warnings"),
    [
        ("127.0.0.1:9092,[::1]:9093,localhost:9094", "SASL_PLAINTEXT", "PLAIN", 0),
        ("127.0.0.1:9092,kafka.example:9092", "SASL_PLAINTEXT", "PLAIN", 1),
        ("kafka.example:9092", "SASL_PLAINTEXT", "SCRAM-SHA-512", 0),
        ("kafka.example:9092", "SASL_SSL", "PLAIN", 0),
    ],
)
def test_only_a_password_that_leaves_the_machine_unencrypted_is_warned_of(kafka, security, mechanism, warnings):
    with capture_logs() as events:
        warn_of_exposed_password(Settings(kafka=kafka, kafka_security=security, kafka_sasl_mechanism=mechanism))
    assert len(events) == warnings
