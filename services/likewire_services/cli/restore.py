from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from likewire.messages.backup import read_backup
from likewire.messages.packing import MSGPACK, pack
from likewire_services.cli import connection, flags, terminal
from likewire_services.cli.backup import summary

app = flags.new_app()
_REQUEST_BYTES, _REQUEST_RECORDS = 2 << 20, 500


def _requests(records: Iterable[tuple[str, bytes]]) -> Iterator[list[tuple[str, bytes]]]:
    gathered, size = [], 0
    for record in records:
        gathered.append(record)
        size += len(record[1])
        if size >= _REQUEST_BYTES or len(gathered) == _REQUEST_RECORDS:
            yield gathered
            gathered, size = [], 0
    yield gathered


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="Made by `likewire backup`, on either runtime.")],
    url: connection.Url = None,
    token: connection.Token = None,
) -> None:
    """Load a backup into a running server. It is safe to run again. It needs the server's first token."""
    held = summary(file)
    with connection.connect(url, token) as client, file.open("rb") as source, terminal.showing_progress() as progress:
        for records in _requests(read_backup(source)):
            client.request("POST", "/v1/restore", content=pack({"records": records}), headers={"Content-Type": MSGPACK})
            progress("Restoring", source.tell(), file.stat().st_size)
    terminal.say(f"Restored {held}")
