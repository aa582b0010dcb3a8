from pathlib import Path
from typing import Annotated

import typer

from likewire.client.backups import restore_backup, summary
from likewire.errors import InputError
from likewire_services.app.cli.common import connection, terminal
from likewire_services.storage.data_folder import read_secret


def restore(
    file: Annotated[Path, typer.Argument(help="Made by `likewire backup`, on either runtime.")],
    key_file: Annotated[
        Path | None, typer.Option(help="The secrets key of the server that made it, if this server has another.")
    ] = None,
    without_key: Annotated[
        bool, typer.Option("--without-key", help="The key is lost. Webhooks wait until they are set again.")
    ] = False,
    url: connection.Url = None,
    token: connection.Token = None,
) -> None:
    """Load a backup into a running server. It is safe to run again. It needs the server's first token."""
    if key_file and without_key:
        raise InputError("pass either --key-file or --without-key")
    key = read_secret(key_file) if key_file else None
    held = summary(file)
    with connection.connect(url, token) as client, terminal.showing_progress() as progress:
        restore_backup(client, file, key, check_key=not without_key, progress=progress)
    terminal.say(f"Restored {held}")
