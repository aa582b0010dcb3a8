from pathlib import Path
from typing import Annotated

import typer

from likewire.client.backups import save_backup
from likewire_services.app.cli.common import connection, inputs, terminal


def backup(
    file: Annotated[Path, typer.Argument(help="Where to write it. An earlier one is replaced only by a whole one.")],
    url: connection.Url = None,
    token: connection.Token = None,
) -> None:
    """Save every space's tokens, subscriptions and models. It needs the server's first token."""
    inputs.check_output(file)
    with connection.connect(url, token) as client:
        held = save_backup(client, file)
    terminal.say(f"Saved {held} to {file}")
    terminal.note("To restore webhooks on another install you also need this server's secrets key, which is not in it.")
