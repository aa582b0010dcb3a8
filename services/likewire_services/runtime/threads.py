"""Threads for long work that a caller asks for, so that no queue of it stands before a document."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

T = TypeVar("T")
P = ParamSpec("P")
_REQUEST_THREADS = ThreadPoolExecutor(2, "request")


async def for_request(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    return await asyncio.get_running_loop().run_in_executor(_REQUEST_THREADS, partial(work, *args, **kwargs))
