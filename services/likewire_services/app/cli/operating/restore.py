from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from likewire.errors import InputError
from likewire.messages.backup import read_backup
from likewire.messages.control import Subscription
from likewire.messages.packing import MSGPACK, pack
from likewire_services.app.cli.common import connection, flags, terminal
from likewire_services.app.cli.operating.backup import summary
from likewire_services.storage.data_folder import read_secret

app = flags.new_app()
_REQUEST_BYTES = 2 << 20
_REQUEST_RECORDS = 500


def _requests(records: Iterable[tuple[str, bytes]]) -> Iterator[list[tuple[str, bytes]]]:
    gathered = []
    size = 0
    for record in records:
        gathered.append(record)
        size += len(record[1])
        if size >= _REQUEST_BYTES or len(gathered) == _REQUEST_RECORDS:
            yield gathered
            gathered = []
            size = 0
    yield gathered


def _with_secrets(records: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    for name, value in records:
        if name == "subscriptions" and (target := Subscription.from_bytes(value).deliver) and target.encrypted:
            yield name, value


@app.command()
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
    key = {"key": read_secret(key_file)} if key_file else {}
    held = summary(file)
    with connection.connect(url, token) as client, file.open("rb") as source, terminal.showing_progress() as progress:

        def send(**body: object) -> None:
            client.request("POST", "/v1/restore", content=pack(body | key), headers={"Content-Type": MSGPACK})

        if not without_key:
            for records in filter(None, _requests(_with_secrets(read_backup(source)))):
                send(records=records, check_only=True)
            source.seek(0)
        for records in _requests(read_backup(source)):
            send(records=records)
            progress("Restoring", source.tell(), file.stat().st_size)
    terminal.say(f"Restored {held}")
