"""A real Kafka or Redis alone, set up as the launcher does it, and ways to read a log."""

import asyncio
import secrets
import subprocess
from contextlib import aclosing, asynccontextmanager, closing, contextmanager, suppress
from types import SimpleNamespace

from aiokafka.admin import AIOKafkaAdminClient

from likewire.errors import Unavailable
from likewire_services.app.cluster import servers
from likewire_services.app.cluster.programs import kafka_jars
from likewire_services.app.cluster.supervisor import Supervisor
from likewire_services.runtime.settings import Settings
from likewire_services.storage.kafka.connection import connection_options
from likewire_services.storage.log import CODES, SUBMISSIONS, Stage
from support import needs
from support.waits import TIMEOUT


def need_kafka():
    needs.program("java")
    needs.program("mvn")


@contextmanager
def kafka(folder, more=lambda broker: {}, prepare=lambda program: None):
    """One broker. `.settings()` names a fresh prefix on it."""
    need_kafka()
    ports = servers.free_ports()
    broker = servers.KafkaBroker(1, next(ports), next(ports))
    address = f"127.0.0.1:{broker.port}"

    def settings(**others):
        chosen = {"kafka": address, "prefix": f"t{secrets.token_hex(4)}", "partitions": 3, "kafka_session_seconds": 6}
        return Settings(data=folder / "replica", **chosen | others)

    with closing(Supervisor(folder / "logs", print)) as supervisor:
        program = servers.kafka(folder, kafka_jars(print), broker, [broker], more(broker))
        prepare(program)
        supervisor.start(program)
        yield SimpleNamespace(address=address, settings=settings, supervisor=supervisor, program=program)


@asynccontextmanager
async def admin(settings):
    client = AIOKafkaAdminClient(**connection_options(settings))
    await client.start()
    try:
        yield client
    finally:
        await client.close()


async def read(log, positions=None):
    """Every entry up to the log's present ends."""
    positions = positions or await log.starts()
    ends = await log.ends()
    entries = []
    if positions != ends:
        async with asyncio.timeout(TIMEOUT), aclosing(log.follow(positions)) as stream:
            async for fetched in stream:
                entries += fetched.entries
                if all(map(int.__ge__, fetched.positions, ends)):
                    break
    return entries


async def shout(entries):
    return [entry.value.upper() for entry in entries]


SHOUTING = Stage("shouting", SUBMISSIONS, CODES, shout)


async def is_done(logs, stage=SHOUTING):
    with suppress(Unavailable):
        return await logs.committed(stage) == await logs[stage.source].ends()


def certificate(folder, name, hosts=()):
    """A self-signed certificate for loopback and these hosts, and a file with its key as well."""
    public, private, both = (folder / f"{name}.{ending}" for ending in ("crt", "key", "pem"))
    options = "req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -addext subjectAltName=IP:127.0.0.1"
    options += "".join(f",DNS:{host}" for host in hosts)
    command = [needs.program("openssl"), *options.split(), "-subj", f"/CN={name}", "-out", public, "-keyout", private]
    subprocess.run(command, check=True, capture_output=True)
    both.write_text(private.read_text() + public.read_text())
    return public, both


@asynccontextmanager
async def running(coroutine):
    task = asyncio.create_task(coroutine)
    try:
        yield task
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


def files_holding(folder, secret):
    found = []
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError, IsADirectoryError):
            if path.suffix not in (".index", ".timeindex") and secret in path.read_bytes():
                found.append(path)
    return found
