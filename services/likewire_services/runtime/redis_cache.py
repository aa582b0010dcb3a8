"""The cache of the production runtime, in Redis. Whatever goes wrong with it is a miss."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import structlog
from redis import RedisError
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from likewire.errors import InputError
from likewire_services.runtime.settings import Settings

log = structlog.get_logger()

_DEADLINE_SECONDS = 1.5
_LIFETIME_SECONDS = 30 * 86_400  # retired models' lists leave a shared server by themselves


@contextmanager
def _ignoring_faults() -> Iterator[None]:
    try:
        yield
    except (RedisError, OSError) as error:
        log.warning("going on without Redis", reason=repr(error)[:200])


class RedisCache:
    def __init__(self, redis: Redis, prefix: str) -> None:
        self._redis, self._prefix = redis, prefix

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        if keys:
            with _ignoring_faults():
                async with asyncio.timeout(_DEADLINE_SECONDS):
                    found = await self._redis.mget([f"{self._prefix}:{key}" for key in keys])
                return [value if isinstance(value, bytes) else None for value in found]
        return [None] * len(keys)

    async def put(self, values: Mapping[str, bytes]) -> None:
        with _ignoring_faults():
            async with asyncio.timeout(_DEADLINE_SECONDS), self._redis.pipeline(transaction=False) as writes:
                for key, value in values.items():
                    writes.set(f"{self._prefix}:{key}", value, ex=_LIFETIME_SECONDS)
                await writes.execute()


@asynccontextmanager
async def open_redis(settings: Settings) -> AsyncIterator[RedisCache]:
    """It connects at first use, so a service starts without Redis too."""
    # By default the client retries ten times, for a minute in all. Once is enough for a connection gone stale.
    options: dict[str, Any] = {"max_connections": 8, "timeout": _DEADLINE_SECONDS, "retry": Retry(NoBackoff(), 1)}
    if settings.redis_password is not None:
        options["password"] = settings.redis_password.get_secret_value()
    if settings.redis_ca is not None:
        if not settings.redis.startswith("rediss://"):
            raise InputError("LIKEWIRE_REDIS_CA is set, but LIKEWIRE_REDIS is not rediss://", code="invalid_setting")
        options["ssl_ca_certs"] = str(settings.redis_ca)
    try:
        pool = BlockingConnectionPool.from_url(settings.redis, **options)
    except ValueError:
        raise InputError(
            "LIKEWIRE_REDIS must be redis://HOST:PORT or rediss://HOST:PORT", code="invalid_setting"
        ) from None
    try:
        yield RedisCache(Redis(connection_pool=pool), settings.prefix)
    finally:
        with _ignoring_faults():
            async with asyncio.timeout(_DEADLINE_SECONDS):
                await pool.disconnect()
