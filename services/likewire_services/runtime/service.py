"""What a process asks of each of its services."""

from collections.abc import Callable, Coroutine
from typing import Any, ClassVar, NamedTuple

Task = Callable[[], Coroutine[Any, Any, None]]


class Backlog(NamedTuple):
    """How far a service has come in each partition of its input, and how far there is to go."""

    done: list[int]
    ends: list[int]


class Service:
    name: ClassVar[str]

    def tasks(self) -> list[Task]:
        """They run beside each other. If one raises, the process ends."""
        raise NotImplementedError

    def is_ready(self) -> bool:
        return True

    async def backlog(self) -> Backlog:
        return Backlog([], [])

    def queued(self) -> int:
        """Records that it has read, and is not done with. They count as lag, but a restart would not hasten them."""
        return 0
