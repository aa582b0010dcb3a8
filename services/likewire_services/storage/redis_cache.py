"""The cache of the production runtime, in Redis. Whatever goes wrong with it is a miss."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager, contextmanager
from functools import partial
from typing import Any

import structlog
from redis import RedisError
from redis.asyncio import Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import MovedError, RedisClusterException

from likewire.errors import InputError
from likewire_services.storage.settings import RedisSettings

log = structlog.get_logger()

_DEADLINE_SECONDS = 1.5
_CONNECTIONS = 8
_LIFETIME_SECONDS = 30 * 86_400  # retired models' lists leave a shared server by themselves


@contextmanager
def _ignoring_faults() -> Iterator[None]:
    try:
        yield
    except (RedisError, RedisClusterException, OSError) as error:
        log.warning("going on without Redis", reason=repr(error)[:200])


class RedisCache:
    """Each command names one key, since a Redis Cluster refuses one whose keys lie in several slots."""

    def __init__(self, url: str, options: dict[str, Any], prefix: str) -> None:
        self._redis: Redis | RedisCluster = Redis.from_url(url, **options)
        self._new_cluster_client = partial(RedisCluster.from_url, url, **options)
        self._clients: list[Redis | RedisCluster] = [self._redis]
        self._prefix = prefix
        self._turns = asyncio.Semaphore(_CONNECTIONS)

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        with _ignoring_faults():
            found = await self._run([("GET", f"{self._prefix}:{key}") for key in keys])
            return [value if isinstance(value, bytes) else None for value in found]
        return [None] * len(keys)

    async def put(self, values: Mapping[str, bytes]) -> None:
        with _ignoring_faults():
            await self._run(
                [("SET", f"{self._prefix}:{key}", value, "EX", _LIFETIME_SECONDS) for key, value in values.items()]
            )

    async def _run(self, commands: Sequence[tuple[Any, ...]]) -> list[Any]:
        async with asyncio.timeout(_DEADLINE_SECONDS), self._turns:
            try:
                return await self._pipeline(commands)
            except MovedError:  # the address is that of one node of a cluster
                if isinstance(self._redis, Redis):
                    self._redis = self._new_cluster_client()
                    self._clients.append(self._redis)
                return await self._pipeline(commands)

    async def _pipeline(self, commands: Sequence[tuple[Any, ...]]) -> list[Any]:
        if not commands:
            return []
        async with self._redis.pipeline(transaction=False) as pipeline:
            for command in commands:
                pipeline.execute_command(*command)
            answers: list[Any] = await pipeline.execute()
            return answers

    async def aclose(self) -> None:
        for client in self._clients:
            with _ignoring_faults():
                async with asyncio.timeout(_DEADLINE_SECONDS):
                    await client.aclose()


@asynccontextmanager
async def open_redis(settings: RedisSettings) -> AsyncIterator[RedisCache]:
    """It connects at first use, so a service starts without Redis too."""
    # By default the client retries ten times, for a minute in all. Once is enough for a connection gone stale.
    options: dict[str, Any] = {"retry": Retry(NoBackoff(), 1)}
    if settings.redis_password is not None:
        options["password"] = settings.redis_password.get_secret_value()
    if settings.redis_ca is not None:
        if not settings.redis.startswith("rediss://"):
            raise InputError("LIKEWIRE_REDIS_CA is set, but LIKEWIRE_REDIS is not rediss://", code="invalid_setting")
        options["ssl_ca_certs"] = str(settings.redis_ca)
    try:
        cache = RedisCache(settings.redis, options, settings.prefix)
    except ValueError:
        raise InputError(
            "LIKEWIRE_REDIS must be redis://HOST:PORT or rediss://HOST:PORT", code="invalid_setting"
        ) from None
    async with aclosing(cache):
        yield cache
