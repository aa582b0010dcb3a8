"""Kafka brokers and a Redis server, set up to run on loopback."""

import base64
import os
import random
import secrets
import socket
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from likewire.errors import InputError
from likewire_services.app.cluster.supervisor import Program
from likewire_services.storage.data_folder import write_private

LOOPBACK = "127.0.0.1"
KAFKA_USER = "likewire"
KAFKA_PASSWORD_FILE = "kafka-password"
# Below the ports that systems give to outgoing connections, one of which could take a port while its owner restarts.
_PORTS = range(10_000, 32_000)
_JAVA = ["java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:+ExitOnOutOfMemoryError"]
_JAVA_LOGGING = [
    f"-Dorg.slf4j.simpleLogger.{option}"
    for option in ("defaultLogLevel=warn", "showDateTime=true", "dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss.SSS")
]


def check_port(host: str, port: int) -> None:
    socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()


_reservations: list[socket.socket] = []


def free_ports() -> Iterator[int]:
    """A child binds its port much later. So that no other launcher picks it meanwhile, we hold the same one in UDP."""
    for port in random.SystemRandom().sample(_PORTS, min(1000, len(_PORTS))):
        reservation = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            reservation.bind((LOOPBACK, port))
            check_port(LOOPBACK, port)
        except OSError:
            reservation.close()
            continue
        _reservations.append(reservation)
        yield port


class KafkaBroker(NamedTuple):
    number: int
    port: int
    controller_port: int

    @property
    def name(self) -> str:
        return f"kafka-{self.number}"


def _properties(broker: KafkaBroker, brokers: Sequence[KafkaBroker]) -> dict[str, object]:
    return {
        "process.roles": "broker,controller",
        "node.id": broker.number,
        "controller.quorum.voters": ",".join(f"{each.number}@{LOOPBACK}:{each.controller_port}" for each in brokers),
        "listeners": f"PLAINTEXT://{LOOPBACK}:{broker.port},CONTROLLER://{LOOPBACK}:{broker.controller_port}",
        "controller.listener.names": "CONTROLLER",
        "log.dirs": "data",
        "auto.create.topics.enable": "false",
        "offsets.topic.replication.factor": min(3, len(brokers)),
        "offsets.topic.num.partitions": 3,
        "group.initial.rebalance.delay.ms": 0,
        "group.min.session.timeout.ms": 1000,
        # A killed broker's partitions move, and it may itself come back, only when its session has run out.
        "broker.heartbeat.interval.ms": 500,
        "broker.session.timeout.ms": 5000,
        # Erased text leaves the disk at the next of these checks. By default they are five minutes apart.
        "log.retention.check.interval.ms": 2000,
        "log.initial.task.delay.ms": 2000,
        "log.cleaner.backoff.ms": 2000,
        "log.cleaner.dedupe.buffer.size": 32 << 20,
        "log.index.size.max.bytes": 1 << 20,
        "num.network.threads": 2,
        "num.io.threads": 4,
    }


def kafka_password(folder: Path) -> str:
    """It is kept for the owner's other clients. The brokers store nothing of it, so a new one works as well."""
    path = folder / KAFKA_PASSWORD_FILE
    if not path.exists():
        write_private(path, secrets.token_hex(32))
    password = path.read_text(errors="replace").strip()
    if not (password.isascii() and password.isalnum()):
        raise InputError(f"{path} must hold only letters and digits: delete it for a new one", code="invalid_setting")
    return password


def authentication(broker: KafkaBroker, password: str) -> dict[str, object]:
    """Properties that make both of a broker's listeners demand the password. A controller cannot use SCRAM."""
    login = (
        "org.apache.kafka.common.security.plain.PlainLoginModule required "
        f'username="{KAFKA_USER}" password="{password}" user_{KAFKA_USER}="{password}";'
    )
    return {
        "listeners": f"BROKER://{LOOPBACK}:{broker.port},CONTROLLER://{LOOPBACK}:{broker.controller_port}",
        "listener.security.protocol.map": "BROKER:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT",
        "inter.broker.listener.name": "BROKER",
        "sasl.enabled.mechanisms": "PLAIN",
        "sasl.mechanism.inter.broker.protocol": "PLAIN",
        "sasl.mechanism.controller.protocol": "PLAIN",
        "listener.name.broker.plain.sasl.jaas.config": login,
        "listener.name.controller.plain.sasl.jaas.config": login,
    }


def _cluster_id(folder: Path, brokers: int) -> str:
    path = folder / "kafka-cluster"
    if not path.exists():
        # A leading zero byte makes the first character a letter: a dash would read as an option.
        write_private(path, f"{base64.urlsafe_b64encode(bytes(1) + os.urandom(15)).decode().rstrip('=')} {brokers}")
    identifier, count = path.read_text().split()
    if int(count) != brokers:
        raise InputError(
            f"this data folder was made with --brokers {count}, which cannot change", code="invalid_setting"
        )
    return identifier


def kafka(
    folder: Path, jars: Path, broker: KafkaBroker, brokers: Sequence[KafkaBroker], more: Mapping[str, object] = {}
) -> Program:
    """Write the broker's settings, and format its storage if it is new."""
    home = folder / broker.name
    home.mkdir(parents=True, exist_ok=True)
    identifier = _cluster_id(folder, len(brokers))
    properties = {**_properties(broker, brokers), **more}
    write_private(home / "server.properties", "\n".join(f"{name}={value}" for name, value in properties.items()))
    java = [*_JAVA, *_JAVA_LOGGING, "-cp", f"{jars}/*"]
    if not (home / "data" / "meta.properties").exists():
        command = [*java, "kafka.tools.StorageTool", "format", "-t", identifier, "-c", "server.properties"]
        tool = subprocess.run(command, cwd=home, capture_output=True, text=True, errors="replace")
        if tool.returncode:
            raise InputError(f"Kafka cannot format {home}:\n{(tool.stdout + tool.stderr)[:600]}", code="cluster_failed")
    return Program(broker.name, [*java, "kafka.Kafka", str(home / "server.properties")], home)


def redis(folder: Path, port: int, password: str, more: Mapping[str, object] = {}) -> Program:
    """It keeps nothing on disk. The password is in a file, since anyone may read a command line."""
    home = folder / "redis"
    home.mkdir(parents=True, exist_ok=True)
    settings = {
        "bind": LOOPBACK,
        "port": port,
        "requirepass": password,
        "save": '""',
        "maxmemory": "512mb",
        "maxmemory-policy": "allkeys-lru",
        **more,
    }
    write_private(home / "redis.conf", "\n".join(f"{name} {value}" for name, value in settings.items()))
    return Program("redis", ["redis-server", str(home / "redis.conf")], home)
