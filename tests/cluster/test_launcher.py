"""`likewire cluster` as a user runs it."""

import shutil
import signal
import socket
import stat
import subprocess
import sys
from contextlib import closing, contextmanager, suppress

import psutil
import pytest
import redis
from aiokafka.conn import create_conn
from aiokafka.errors import KafkaConnectionError, SaslAuthenticationFailed
from aiokafka.protocol.admin import DescribeConfigsRequest

from likewire.errors import InputError
from likewire_services.app.cli.main import main
from likewire_services.app.cluster import programs, servers
from likewire_services.app.cluster.launcher import planned
from likewire_services.app.cluster.supervisor import Program, Supervisor
from likewire_services.runtime.settings import SERVICES, Settings
from likewire_services.storage.kafka.logs import open_kafka
from likewire_services.storage.log import TOKENS
from support import needs, toy
from support.backends import need_kafka, read
from support.servers import Caller
from support.traffic import patiently
from support.waits import until


def line(data, *options, port="0"):
    return [sys.executable, "-m", "likewire_services", "cluster", "--data", str(data), "--port", port, *options]


@contextmanager
def launched(data, *options):
    need_kafka()
    needs.program("redis-server")
    (data / "url").unlink(missing_ok=True)
    with subprocess.Popen(line(data, *options)) as launcher:
        try:
            until(lambda: launcher.poll() is not None or (data / "url").exists(), 300)
            url, token = ((data / name).read_text().strip() for name in ("url", "operator-token"))
            yield launcher, Caller(url, token, toy.model())
        finally:
            launcher.kill()


def children(launcher, words=""):
    found = []
    for child in psutil.Process(launcher.pid).children():
        with suppress(psutil.Error):
            if words in " ".join(child.cmdline()):
                found.append(child)
    return found


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.server
def test_a_cluster_restarts_its_children_keeps_its_data_and_leaves_nothing_behind(tmp_path, sailing, boat):
    data = tmp_path / "données, with a comma"
    toy.model().save(tmp_path / "model")
    with launched(data, "--model", str(tmp_path / "model"), "--replicas", "notifier=2") as (launcher, operator):
        expected = {"kafka.Kafka": 1, "redis-server": 1} | {f"run {service}": 1 for service in SERVICES}
        assert {words: len(children(launcher, words)) for words in expected} == expected | {"run notifier": 2}
        listening = [c.laddr for child in children(launcher) for c in child.net_connections() if c.status == "LISTEN"]
        assert {address.ip.removeprefix("::ffff:") for address in listening} == {"127.0.0.1"}
        assert stat.S_IMODE((data / "cluster").stat().st_mode) == 0o700
        assert not any("password" in (data / "cluster" / "logs" / f"{each}-1.log").read_text() for each in SERVICES)

        [cache] = children(launcher, "redis-server")
        [port] = [each.laddr.port for each in cache.net_connections() if each.status == "LISTEN"]
        with pytest.raises(redis.AuthenticationError), redis.Redis.from_url(f"redis://127.0.0.1:{port}") as client:
            client.ping()
        cache.kill()
        until(lambda: set(children(launcher, "redis-server")) - {cache})

        second = subprocess.run(line(data), capture_output=True, text=True)
        assert (second.returncode, "another server is using" in second.stderr) == (1, True)

        subscription = operator.subscribe(sailing)
        operator.publish({"read": boat})
        cursor = patiently(lambda: operator.page(subscription))["cursor"]
        operator.publish({"unread": boat})
        family = children(launcher)
        children(launcher, "run gateway")[0].suspend()
        launcher.kill()
        until(lambda: all(map(is_gone, family)))

    with launched(data) as (launcher, operator):
        assert patiently(lambda: operator.documents(subscription, cursor)) == ["unread"]
        family = children(launcher)
        launcher.terminate()
        assert launcher.wait() == 0
        assert all(map(is_gone, family))
        assert not (data / "url").exists()

    other = subprocess.run(line(data, "--brokers", "3"), capture_output=True, text=True)
    assert (other.returncode, "made with --brokers 1" in other.stderr) == (1, True)


async def ask_for_settings(port, password=None):
    login = {"security_protocol": "SASL_PLAINTEXT", "sasl_mechanism": "PLAIN", "sasl_plain_username": "likewire"}
    options = login | {"sasl_plain_password": password} if password else {}
    connection = await create_conn(servers.LOOPBACK, port, **options)
    try:
        return await connection.send(DescribeConfigsRequest([(2, "likewire.tokens", None)]))
    finally:
        connection.close()


@pytest.mark.server
async def test_a_folder_whose_kafka_was_open_keeps_its_records_behind_a_password(tmp_path, monkeypatch):
    need_kafka()
    needs.program("redis-server")
    settings = Settings(data=tmp_path, port=0, partitions=1)
    with monkeypatch.context() as released:
        released.setattr(servers, "authentication", lambda *_: {})
        with planned(settings) as cluster:
            cluster.start("kafka-1")
            async with open_kafka(cluster.settings.model_copy(update={"kafka_security": "PLAINTEXT"})) as logs:
                await logs[TOKENS].append(b"kept", key=b"k")
    file = tmp_path / "cluster" / "kafka-password"
    file.unlink()

    with planned(settings) as cluster:
        cluster.start("kafka-1")
        async with open_kafka(cluster.settings) as logs:
            assert [entry.value for entry in await read(logs[TOKENS])] == [b"kept"]
        password = file.read_text().strip()
        [broker] = cluster.brokers
        for port in (broker.port, broker.controller_port):
            assert (await ask_for_settings(port, password)).resources
            with pytest.raises(KafkaConnectionError):
                await ask_for_settings(port)
            with pytest.raises(SaslAuthenticationFailed):
                await ask_for_settings(port, "wrong")
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert not any(password in word for program in cluster.programs.values() for word in program.command)
        assert password not in cluster.supervisor.log("kafka-1").read_text()


def test_children_are_still_guarded_after_the_guard_is_killed(tmp_path):
    before = set(psutil.Process().children())
    with closing(Supervisor(tmp_path, print)) as supervisor:
        [guard] = set(psutil.Process().children()) - before
        supervisor.start(Program("parent", ["/bin/sh", "-c", "sleep 600 & wait"], tmp_path))
        [grandchild] = until(psutil.Process(supervisor.pid("parent")).children)
        guard.send_signal(signal.SIGKILL)
        until(lambda: len(set(psutil.Process().children()) - before - {guard}) == 2)
    until(lambda: is_gone(grandchild))


def test_a_port_that_one_cluster_has_chosen_but_not_yet_bound_is_given_to_no_other(monkeypatch):
    monkeypatch.setattr(servers, "_PORTS", [next(servers.free_ports())])
    assert list(servers.free_ports()) == []


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """A machine with no programs and no jars; returns a way to add a stand-in program."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def install(name, script=""):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o700)

    return install


def test_missing_programs_are_named_with_what_to_install(bare):
    with pytest.raises(InputError, match="apt install default-jre-headless maven redis-server"):
        programs.check_programs()
    bare("java", """echo 'openjdk version "11.0.2"' >&2""")
    bare("mvn")
    with pytest.raises(InputError, match="`apt install redis-server`"):
        programs.check_programs()
    bare("redis-server")
    with pytest.raises(InputError, match=r"Java 17 or later.*11\.0\.2"):
        programs.check_programs()


def test_a_failed_download_leaves_no_jars_and_a_good_one_is_not_repeated(tmp_path, request):
    mkdir, bare = shutil.which("mkdir"), request.getfixturevalue("bare")
    bare("mvn", f"{mkdir} jars; echo no network; exit 1")
    with pytest.raises(InputError, match="no network"):
        programs.kafka_jars(print)
    assert not any((tmp_path / "cache" / "likewire").iterdir())
    bare("mvn", f"{mkdir} jars")
    folder = programs.kafka_jars(print)
    bare("mvn", "exit 1")
    assert programs.kafka_jars(print) == folder


@pytest.mark.parametrize("replicas", ["notifier", "notifier=0", "notifier=two", "mailer=2"])
def test_a_wrong_count_of_replicas_is_refused(tmp_path, replicas):
    with pytest.raises(SystemExit, match="SERVICE=N"):
        main(["cluster", "--data", str(tmp_path), "--replicas", replicas])


@pytest.mark.server
def test_a_port_in_use_is_named_before_anything_starts(tmp_path):
    need_kafka()
    with socket.create_server((servers.LOOPBACK, 0)) as taken:
        port = str(taken.getsockname()[1])
        refused = subprocess.run(line(tmp_path, port=port), capture_output=True, text=True)
    assert (refused.returncode, f"cannot listen on port {port}" in refused.stderr) == (1, True)
    assert not (tmp_path / "cluster").exists()
