"""Running several coroutines for as long as they all go on."""

import asyncio
from collections.abc import Coroutine
from typing import Any


async def until_one_ends(*work: Coroutine[Any, Any, object]) -> None:
    """The others are cancelled and waited for. Its error is raised as it is, where a task group would wrap it."""
    tasks = list(map(asyncio.create_task, work))
    try:
        for ended in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
            ended.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
