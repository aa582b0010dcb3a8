"""Choosing an event loop."""

import asyncio
import sys
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any


def run_with_selector(main: Coroutine[Any, Any, None]) -> None:
    """The MQTT client needs `add_reader`, which the default loop of Windows lacks. Elsewhere this is the default."""
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(main)


def run_server(main: Coroutine[Any, Any, None], *, uses_mqtt: bool) -> None:
    if sys.platform != "win32":
        import resource

        import uvloop

        with suppress(ValueError, OSError):  # each open stream is a file
            most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        uvloop.run(main)
    elif uses_mqtt:
        run_with_selector(main)
    else:
        asyncio.run(main)  # on Windows a selector watches only 512 sockets
