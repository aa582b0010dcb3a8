"""likewire published"""

from itertools import islice
from typing import Annotated

import typer

from likewire.messages.batch import Item
from likewire_services.app.cli.common import connection, display, flags, terminal

app = flags.new_app("List and withdraw what you have published, from any device.")


@app.command("list")
def list_(
    limit: Annotated[int | None, typer.Option(min=1, help="Only this many of the newest.")] = None,
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """List your documents that are in the feeds, newest first."""
    with connection.connect(url, token) as client:
        rows = [document.model_dump(exclude_none=True) for document in islice(client.published(), limit)]
    display.table(rows, ["document", "published_at", "source", "title", "url", "keywords"], as_json)


@app.command()
def withdraw(
    documents: Annotated[list[str], typer.Argument(help="Their ids, as `list` shows them.")],
    source: Annotated[str | None, typer.Option(help="Their source, if they have one.")] = None,
    url: connection.Url = None,
    token: connection.Token = None,
) -> None:
    """Take documents out of the feeds."""
    with connection.connect(url, token) as client:
        missing = set(documents)
        for document in client.published():
            if document.source == source:
                missing.discard(document.document)
            if not missing:
                break
        else:
            raise typer.BadParameter(f"you have published no document {min(missing)!r} with that source")
        client.withdraw([Item(id, source=source) for id in documents])
    terminal.note(f"Withdrew {display.counted(len(set(documents)), 'document')}.")
