from typing import Annotated, Any
from urllib.parse import quote

import typer

from likewire.client.blocking import Client
from likewire.errors import InputError
from likewire_services.app.cli.common import connection, flags, terminal

app = flags.new_app("List, replay and discard the records that could not be processed. Alone, it lists them.")
app.info.no_args_is_help = False

Ids = Annotated[list[str] | None, typer.Argument(help="As `list` shows them.")]
Every = Annotated[bool, typer.Option("--all", help="All of them.")]


def _letters(client: Client) -> list[dict[str, Any]]:
    letters: list[dict[str, Any]] = client.request("GET", "/v1/dead-letters").json()["items"]
    return letters


def _chosen(ids: list[str] | None, every: bool, letters: list[dict[str, Any]]) -> list[str]:
    if bool(ids) == every:
        raise InputError("name the dead letters, or pass --all")
    return ids or [letter["id"] for letter in letters]


@app.callback(invoke_without_command=True)
def alone(
    context: typer.Context, url: connection.Url = None, token: connection.Token = None, as_json: flags.AsJson = False
) -> None:
    if context.invoked_subcommand is None:
        list_letters(url, token, as_json)
    else:  # options given before the subcommand's name are its own too
        context.default_map = {context.invoked_subcommand: {"url": url, "token": token, "as_json": as_json}}


@app.command("list")
def list_letters(url: connection.Url = None, token: connection.Token = None, as_json: flags.AsJson = False) -> None:
    """Show each one with its reason."""
    with connection.connect(url, token) as client:
        letters = _letters(client)
    for letter in letters:
        if as_json:
            terminal.say_json(letter)
        else:
            content = f"{letter['items']} items of {letter['publisher']}" if letter["replayable"] else "not replayable"
            terminal.say(f"{letter['id']}  {letter['noted_at']}  {letter['service']}  {content}: {letter['reason']}")
    if not letters:
        terminal.note("There are no dead letters.")


@app.command()
def replay(ids: Ids = None, every: Every = False, url: connection.Url = None, token: connection.Token = None) -> None:
    """Send them through again, once the cause is mended. None undoes a later revision or withdrawal."""
    with connection.connect(url, token) as client:
        for id_ in _chosen(ids, every, [letter for letter in _letters(client) if letter["replayable"]]):
            accepted = client.request("POST", f"/v1/dead-letters/{quote(id_, safe='')}/replay").json()["accepted"]
            terminal.say(f"Replayed {id_}: {accepted} items")


@app.command()
def discard(ids: Ids = None, every: Every = False, url: connection.Url = None, token: connection.Token = None) -> None:
    """Delete them for good."""
    with connection.connect(url, token) as client:
        for id_ in _chosen(ids, every, _letters(client)):
            client.request("DELETE", f"/v1/dead-letters/{quote(id_, safe='')}")
            terminal.say(f"Discarded {id_}")
