"""likewire webfeeds"""

from pathlib import Path
from typing import Annotated

import typer

from likewire.atomic import atomic_write
from likewire.client.blocking import Client
from likewire.errors import InputError
from likewire.webfeeds.addresses import checked_address, without_secrets
from likewire_services.app.cli.common import connection, display, flags, inputs, terminal

app = flags.new_app(
    "List, pause, remove and export the web feeds that the server follows. `likewire follow` adds them."
)

Which = Annotated[list[str], typer.Argument(metavar="FEED...", help="Each one's id, address or title.")]


@app.command("list")
def list_(url: connection.Url = None, token: connection.Token = None, as_json: flags.AsJson = False) -> None:
    """List the space's web feeds, each with its last success, last error and count of published entries."""
    with connection.connect(url, token) as client:
        display.webfeeds(client.webfeeds(), as_json)


@app.command()
def pause(which: Which, url: connection.Url = None, token: connection.Token = None) -> None:
    """Stop looking at feeds for now."""
    with connection.connect(url, token) as client:
        for id in _ids(client, which):
            client.pause_webfeed(id)
            terminal.note(f"Paused {id}.")


@app.command()
def resume(which: Which, url: connection.Url = None, token: connection.Token = None) -> None:
    """Look at paused, failing or gone feeds at once, and go on from there."""
    with connection.connect(url, token) as client:
        for id in _ids(client, which):
            client.pause_webfeed(id, paused=False)
            terminal.note(f"Resumed {id}.")


@app.command()
def remove(which: Which, url: connection.Url = None, token: connection.Token = None) -> None:
    """Stop following feeds. What they published stays until it expires."""
    with connection.connect(url, token) as client:
        for id in _ids(client, which):
            client.unfollow(id)
            terminal.note(f"Removed {id}.")


@app.command()
def export(
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Else it is printed.")] = None,
    url: connection.Url = None,
    token: connection.Token = None,
) -> None:
    """Write your feeds as OPML; an operator's are the whole space's. Passwords and keys are left out."""
    if output:
        inputs.check_output(output)
    with connection.connect(url, token) as client:
        text = client.webfeeds_opml()
    if output is None:
        typer.echo(text.encode(), nl=False)
        return
    with atomic_write(output) as draft:
        draft.write_bytes(text.encode())


def _ids(client: Client, names: list[str]) -> list[str]:
    """All are found before any is changed."""
    feeds = client.webfeeds()
    ids = []
    for name in names:
        shown = without_secrets(checked_address(name)) if "://" in name else name
        found = [feed["id"] for feed in feeds if shown in (feed["id"], feed["url"], feed["title"])]
        if len(found) != 1:
            problem = f"{len(found)} web feeds go by {shown!r}" if found else f"no web feed goes by {shown!r}"
            raise InputError(f"{problem}: give an id from `likewire webfeeds list`", code="not_found")
        ids += found
    return list(dict.fromkeys(ids))
