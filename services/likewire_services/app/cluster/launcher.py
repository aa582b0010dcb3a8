"""A whole cluster on one machine: Kafka, Redis and a process for each replica of each service."""

import os
import secrets
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx
from pydantic import SecretStr

from likewire.errors import InputError
from likewire_services.app.cluster import servers
from likewire_services.app.cluster.programs import check_programs, kafka_jars
from likewire_services.app.cluster.servers import LOOPBACK, KafkaBroker
from likewire_services.app.cluster.supervisor import Program, Supervisor
from likewire_services.runtime.settings import SERVICES, Settings
from likewire_services.storage.data_folder import local_url, locked
from likewire_services.storage.lost_logs import refuse_empty_brokers

_URL_SETTINGS = {
    "cascade-selection": "selection_url",
    "keyword-repository": "repository_url",
    "notifier": "notifier_url",
}
_READY_SECONDS = 300
_MOST_EXITS = 3
_SESSION_SECONDS = 6  # no network lies between a replica and its broker


class Replica(NamedTuple):
    service: str
    number: int
    port: int
    private_port: int

    @property
    def name(self) -> str:
        return f"{self.service}-{self.number}"

    @property
    def url(self) -> str:
        return local_url(LOOPBACK, self.port)

    @property
    def private_url(self) -> str:
        return local_url(LOOPBACK, self.private_port)


def _likewire() -> list[str]:
    script = Path(sysconfig.get_path("scripts"), "likewire")
    return [str(script)] if script.exists() else [sys.executable, "-m", "likewire_services"]


def _environment(settings: Settings) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if not name.upper().startswith("LIKEWIRE_")}
    for name, value in settings:
        if value is not None:
            shown = value.get_secret_value() if isinstance(value, SecretStr) else str(value)
            environment[f"LIKEWIRE_{name.upper()}"] = shown
    return environment


class Cluster:
    """The plan of a cluster, with its ports chosen. Its children are started and stopped by name."""

    def __init__(
        self, settings: Settings, supervisor: Supervisor, jars: Path, replicas: Mapping[str, int], brokers: int
    ) -> None:
        self.supervisor = supervisor
        self.folder = settings.data / "cluster"
        ports = (port for port in servers.free_ports() if port != settings.port)
        self.brokers = [KafkaBroker(number, next(ports), next(ports)) for number in range(1, brokers + 1)]
        planned = [
            Replica(service, number, next(ports), next(ports))
            for service in SERVICES
            for number in range(1, replicas.get(service, 1) + 1)
        ]
        self.replicas = {replica.name: replica for replica in planned}
        front = self.replicas["gateway-1"]
        front = self.replicas["gateway-1"] = front._replace(port=settings.port or front.port)
        self.url = local_url(settings.host, front.port)

        redis_port = next(ports)
        redis_password = secrets.token_hex(32)
        kafka_password = servers.kafka_password(self.folder)
        # What was set for some other Kafka or Redis does not apply to these.
        ours = {
            name: field.default for name, field in Settings.model_fields.items() if name.startswith(("kafka", "redis"))
        }
        given_session = "kafka_session_seconds" in settings.model_fields_set
        ours |= {
            "kafka": ",".join(f"{LOOPBACK}:{broker.port}" for broker in self.brokers),
            "kafka_security": "SASL_PLAINTEXT",
            "kafka_sasl_mechanism": "PLAIN",
            "kafka_username": servers.KAFKA_USER,
            "kafka_password": SecretStr(kafka_password),
            "kafka_session_seconds": settings.kafka_session_seconds if given_session else _SESSION_SECONDS,
            "replication": min(settings.replication or 3, brokers),
            "redis": f"redis://{LOOPBACK}:{redis_port}",
            "redis_password": SecretStr(redis_password),
            "private_host": LOOPBACK,
        }
        for service, setting in _URL_SETTINGS.items():
            ours[setting] = ",".join(replica.private_url for replica in planned if replica.service == service)
        self.settings = settings.model_copy(update=ours)

        programs = [
            servers.kafka(self.folder, jars, broker, self.brokers, servers.authentication(broker, kafka_password))
            for broker in self.brokers
        ]
        programs.append(servers.redis(self.folder, redis_port, redis_password))
        programs += map(self._service, self.replicas.values())
        self.programs = {program.name: program for program in programs}

    def _service(self, replica: Replica) -> Program:
        home = self.folder / replica.name
        host = self.settings.host if replica.name == "gateway-1" else LOOPBACK
        own = {"data": home, "host": host, "port": replica.port, "private_port": replica.private_port}
        environment = _environment(self.settings.model_copy(update=own))
        return Program(replica.name, [*_likewire(), "run", replica.service], home, environment)

    def start(self, *names: str) -> None:
        for name in names:
            self.supervisor.start(self.programs[name])

    def wait_until_ready(self) -> None:
        """Wait for every replica that is meant to run. A child that keeps dying is an error, in its own words."""
        supervisor = self.supervisor
        limit = time.monotonic() + _READY_SECONDS
        exits = {name: supervisor.exits(name) for name in supervisor.names()}
        waiting = {name: self.replicas[name].private_url for name in exits if name in self.replicas}
        if "gateway-1" in waiting:
            waiting["the public address"] = self.url
        with httpx.Client(timeout=2, trust_env=False) as http:
            while waiting := {name: url for name, url in waiting.items() if not _is_ready(http, url)}:
                for name, before in exits.items():
                    if supervisor.exits(name) - before >= _MOST_EXITS:
                        last_lines = supervisor.log(name).read_text(errors="replace").splitlines()[-5:]
                        raise InputError("\n".join([f"{name} does not start:", *last_lines]), code="cluster_failed")
                if time.monotonic() > limit:
                    message = f"not ready after {_READY_SECONDS} s: {', '.join(waiting)}; see {self.folder / 'logs'}"
                    raise InputError(message, code="cluster_failed")
                time.sleep(0.2)

    def stop(self) -> None:
        """Services first, which still need Kafka to commit and to leave their groups."""
        self.supervisor.stop(self.replicas)
        self.supervisor.stop(self.programs)


def _is_ready(http: httpx.Client, url: str) -> bool:
    try:
        return http.get(f"{url}/readyz").is_success
    except httpx.TransportError:
        return False


@contextmanager
def planned(
    settings: Settings, replicas: Mapping[str, int] = {}, brokers: int = 1, report: Callable[[str], None] = print
) -> Iterator[Cluster]:
    """A cluster with nothing started yet. Whatever is started ends with the block."""
    check_programs()
    # Each child runs in a folder of its own.
    settings = settings.model_copy(update={name: at.absolute() for name, at in settings if isinstance(at, Path)})
    with locked(settings.data):
        try:
            servers.check_port(settings.host, settings.port)
        except OSError as error:
            raise InputError(f"cannot listen on port {settings.port}: {error.strerror}", code="busy") from None
        refuse_empty_brokers(settings.data / "cluster")
        jars = kafka_jars(report)
        folder = settings.data / "cluster"
        folder.mkdir(mode=0o700, exist_ok=True)
        with closing(Supervisor(folder / "logs", report)) as supervisor:
            cluster = Cluster(settings.with_secrets(), supervisor, jars, replicas, brokers)
            try:
                yield cluster
            finally:
                cluster.stop()
