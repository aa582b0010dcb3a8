"""likewire fetch"""

import asyncio
import mimetypes
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import IO, Annotated

import typer

from likewire.agent.inbox import Inbox
from likewire.client.fetching import create_file, download
from likewire.client.local import state_folder
from likewire.errors import InputError
from likewire_services.app.cli.common import connection, parsing, terminal

_TIMEOUT_SECONDS = 300  # the owner may be busy with other transfers


def fetch(
    context: typer.Context,
    id: Annotated[str, typer.Argument(help="A notification's id or, with --from, a document's.")],
    publisher: Annotated[str | None, typer.Option("--from", help="The document's publisher.")] = None,
    source: Annotated[str | None, typer.Option(help="With --from: the document's source, if it has one.")] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A file, a folder to put it in, or - for standard output.")
    ] = Path(),
    wait: Annotated[float, typer.Option(min=0, max=50, help="Seconds for the owner's agent to answer.")] = 15,
    url: connection.Url = None,
    token: connection.Token = None,
) -> None:
    """Get a document: from the address that its publisher gave, or else from its owner's `likewire watch`."""
    document = id
    link = None
    title = None
    if publisher is None:
        parsing.refuse(context, "--source", "without --from")
        with closing(Inbox(state_folder())) as inbox:
            if (found := inbox.find(id)) is None:
                advice = "give the document's id and --from PUBLISHER"
                raise InputError(f"this device has had no notification {id}: {advice}", code="not_found")
        publisher = found.publisher
        document = found.document
        source = found.source
        link = found.url
        title = found.title
    with tempfile.TemporaryFile() as body:  # nothing appears at `output` until all has come, and has been checked
        if link:
            terminal.note(f"Getting {link}")
            kind = asyncio.run(download(link, body)).headers.get("Content-Type", "")
            ending = mimetypes.guess_extension(kind.partition(";")[0].strip()) or ""
        else:
            with connection.connect(url, token, _TIMEOUT_SECONDS) as client, terminal.showing_progress() as progress:
                ending = client.fetch(publisher, document, body, source=source, wait=wait, progress=progress)
        body.seek(0)
        _save(body, output, title or document, ending)


def _save(body: IO[bytes], output: Path, name: str, ending: str) -> None:
    if str(output) == "-":
        shutil.copyfileobj(body, sys.stdout.buffer)
        return
    with create_file(output, name, ending) if output.is_dir() else output.open("wb") as file:
        shutil.copyfileobj(body, file)
    terminal.say(file.name)
