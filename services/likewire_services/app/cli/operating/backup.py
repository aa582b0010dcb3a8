from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from likewire.atomic import atomic_write
from likewire.client.asynchronous import AsyncClient
from likewire.messages.backup import read_backup
from likewire_services.app.cli.common import connection, flags, inputs, terminal

app = flags.new_app()


async def _download(client: AsyncClient, path: Path) -> None:
    with path.open("wb") as file:
        async for chunk in client.chunks("/v1/backup"):
            file.write(chunk)


def summary(path: Path) -> str:
    """Reads the whole file, so it also finds any damage."""
    with path.open("rb") as file:
        counts = Counter(name for name, _ in read_backup(file))
    return f"{counts['tokens']:,} tokens, {counts['subscriptions']:,} subscriptions and every model"


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="Where to write it. An earlier one is replaced only by a whole one.")],
    url: connection.Url = None,
    token: connection.Token = None,
) -> None:
    """Save every space's tokens, subscriptions and models. It needs the server's first token."""
    inputs.check_output(file)
    with atomic_write(file, mode=0o600, fsync=True) as draft:
        with connection.connect(url, token) as client:
            client.request("GET", "/v1/whoami")  # the download would wait for an absent server for ever
            client.run(_download(client.asynchronous, draft))
        held = summary(draft)
    terminal.say(f"Saved {held} to {file}")
    terminal.note("To restore webhooks on another install you also need this server's secrets key, which is not in it.")
