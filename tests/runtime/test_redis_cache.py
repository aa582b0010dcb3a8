import asyncio
import os
import signal
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest
from redis import Redis, RedisError

from likewire.errors import InputError
from likewire_services.app.cluster import servers
from likewire_services.app.cluster.supervisor import Supervisor
from likewire_services.runtime.settings import Settings
from likewire_services.storage.redis_cache import open_redis
from support import backends, needs
from support.waits import eventually, until

pytestmark = pytest.mark.server


async def works(cache):
    await cache.put({"probe": b"1"})
    return await cache.get(["probe"]) == [b"1"]


@pytest.fixture
async def redis(tmp_path):
    """A server that speaks only TLS and wants a password."""
    needs.program("redis-server")
    authority, key = backends.certificate(tmp_path, "redis")
    port = next(servers.free_ports())
    tls = {"tls-port": port, "tls-cert-file": authority, "tls-key-file": key, "tls-auth-clients": "no"}

    def opened(**others):
        right = {"redis": f"rediss://127.0.0.1:{port}", "redis_password": "secret", "redis_ca": authority}
        return open_redis(Settings(**right | others))

    with closing(Supervisor(tmp_path / "logs", print)) as supervisor:
        program = servers.redis(tmp_path, 0, "secret", tls)
        supervisor.start(program)
        async with opened() as cache:
            await eventually(lambda: works(cache))
            yield SimpleNamespace(cache=cache, opened=opened, supervisor=supervisor, program=program)


async def test_values_come_back_in_the_order_asked(redis):
    large = os.urandom(2 << 20)
    await redis.cache.put({"a": large, "b": b""})
    await redis.cache.put({})
    assert await redis.cache.get(["b", "absent", "a"]) == [b"", None, large]
    assert await redis.cache.get([]) == []


def answer(node, *command):
    with suppress(RedisError):
        return node.execute_command(*command)


async def test_a_redis_cluster_holds_keys_of_every_slot(tmp_path):
    needs.program("redis-server")
    ports = servers.free_ports()
    places = [(next(ports), next(ports)) for _ in range(2)]
    nodes = [Redis("127.0.0.1", port, password="secret", retry=None) for port, _ in places]
    with closing(Supervisor(tmp_path / "logs", print)) as supervisor:
        for number, (port, bus) in enumerate(places):
            program = servers.redis(
                tmp_path / str(port), port, "secret", {"cluster-enabled": "yes", "cluster-port": bus}
            )
            supervisor.start(program._replace(name=str(port)))
            until(lambda node=nodes[number]: answer(node, "PING"))
            nodes[number].execute_command("CLUSTER", "ADDSLOTS", *range(8192 * number, 8192 * (number + 1)))
        nodes[0].execute_command("CLUSTER", "MEET", "127.0.0.1", *places[1])
        until(lambda: all(node.cluster("INFO")["cluster_state"] == "ok" for node in nodes))

        settings = Settings(redis=f"redis://127.0.0.1:{places[0][0]}", redis_password="secret")
        values = {f"key {number}": b"%d" % number for number in range(50)}
        async with open_redis(settings) as writer, open_redis(settings) as reader:
            await writer.put(values)
            assert await reader.get([*values, "absent"]) == [*values.values(), None]
            assert all(node.dbsize() for node in nodes)
            supervisor.stop(supervisor.names())
            assert await reader.get(list(values)) == [None] * 50


async def test_more_callers_than_connections_are_all_served(redis):
    assert await asyncio.gather(*(redis.cache.get(["probe"]) for _ in range(120))) == [[b"1"]] * 120


async def test_two_prefixes_share_a_server_and_nothing_else(redis):
    async with redis.opened(prefix="other") as other:
        assert await other.get(["probe"]) == [None]
        await other.put({"probe": b"2"})
        assert (await other.get(["probe"]), await redis.cache.get(["probe"])) == ([b"2"], [b"1"])


@pytest.mark.parametrize("wrong", [{"redis_password": "wrong"}, {"redis_password": None}, {"redis_ca": None}])
async def test_a_wrong_password_or_an_untrusted_certificate_is_a_miss(redis, wrong):
    async with redis.opened(**wrong) as cache:
        assert not await works(cache)


@pytest.mark.parametrize("fault", ["frozen", "stopped"])
async def test_a_server_that_is_away_is_a_quick_miss_until_it_is_back(redis, fault):
    if fault == "frozen":
        os.kill(redis.supervisor.pid("redis"), signal.SIGSTOP)
    else:
        redis.supervisor.stop(["redis"])
    async with asyncio.timeout(20):  # the client's own defaults take a minute
        assert not await works(redis.cache)
    redis.supervisor.start(redis.program)
    os.kill(redis.supervisor.pid("redis"), signal.SIGCONT)
    await eventually(lambda: works(redis.cache))


@pytest.mark.parametrize("wrong", [{"redis": "127.0.0.1:6379"}, {"redis_ca": "authority.pem"}])
async def test_settings_that_can_never_work_are_refused(wrong):
    with pytest.raises(InputError, match="LIKEWIRE_REDIS"):
        async with open_redis(Settings(**wrong)):
            pass
