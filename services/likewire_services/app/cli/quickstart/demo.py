"""likewire demo"""

import asyncio
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from likewire.client.local import URL_FILE
from likewire.errors import Unavailable
from likewire_services.app.cli.common.terminal import say
from likewire_services.app.cli.quickstart.demo_tour import tour
from likewire_services.runtime.signals import interrupt, on_stop

_TIMEOUT_SECONDS = 120

_NEXT = """
With your own documents:
    likewire serve                    in one terminal
    likewire subscribe MY_FOLDER      in another
    likewire publish OTHER_FOLDER     in a third"""


def demo() -> None:
    """Start a server, subscribe, publish other documents, show what arrives, and mark it. Nothing is kept."""
    token = secrets.token_urlsafe(32)
    say("likewire tells you when a document like yours appears, though no document leaves its owner.")
    say("The texts of this demo are model-written. All that follows is worked out now, on this machine.\n")
    with (
        on_stop(interrupt),  # so that the server is stopped too
        tempfile.TemporaryDirectory(prefix="likewire-demo-") as folder,
        _server(Path(folder), token) as url,
    ):
        say(f"1. A server is running at {url}, with the starter model. It has seen nothing yet.\n")
        asyncio.run(tour(url, token, Path(folder, "cache"), _TIMEOUT_SECONDS))
    say(_NEXT)


@contextmanager
def _server(folder: Path, token: str) -> Iterator[str]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LIKEWIRE_")}
    command = [sys.executable, "-P", "-m", "likewire_services", "serve", "--data", str(folder / "data"), "--port", "0"]
    log = folder / "log"
    address = folder / "data" / URL_FILE
    with log.open("wb") as output:
        server = subprocess.Popen(
            command, env=environment | {"LIKEWIRE_OPERATOR_TOKEN": token}, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while not (url := address.read_text().strip() if address.exists() else ""):
            if server.poll() is not None or time.monotonic() > deadline:
                raise Unavailable(f"the server did not start:\n{log.read_text(errors='replace')[-2000:]}")
            time.sleep(0.05)
        yield url
    finally:
        server.kill()  # its data is about to be deleted
        server.wait()
