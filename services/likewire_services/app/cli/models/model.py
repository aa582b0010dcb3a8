"""likewire model"""

from pathlib import Path
from typing import Annotated

import typer

from likewire import limits
from likewire.client.blocking import Client
from likewire.errors import InputError
from likewire.maintenance.diff import diff as diff_of
from likewire.model import Model
from likewire_services.app.cli.common import connection, display, flags, inputs, parsing, terminal

app = flags.new_app("Push, activate, compare and retire a server's models. Several can be live at once.")

Id = Annotated[str, typer.Argument(help="The model's id, or enough of its beginning.")]


@app.command()
def push(
    context: typer.Context,
    model: Annotated[Path, typer.Argument(help="A file that `likewire train` wrote, or `starter`.")],
    activate: Annotated[bool, typer.Option("--activate", help="Make it the active model at once.")] = False,
    budget: Annotated[
        int, typer.Option(metavar="BYTES", help="For `starter`: the most bytes in a code; 11 fits any LoRaWAN.")
    ] = limits.CODE_BYTES.most,
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """Store a model on the server, and print its id."""
    if inputs.names_starter(model):
        loaded = Model.starter(budget=budget)
    else:
        parsing.refuse(context, "--budget", "on a model's file, which has its own")
        loaded = Model.load(model)
    with connection.connect(url, token) as client:
        pushed = client.push_model(loaded)
        if activate:
            client.activate_model(loaded.id)
            pushed["state"] = "active"
    if as_json:
        terminal.say_json(pushed)
        return
    terminal.say(loaded.id)
    terminal.note("It is active." if pushed["state"] == "active" else f"To use it: likewire model activate {loaded.id}")


@app.command()
def activate(id: Id, url: connection.Url = None, token: connection.Token = None) -> None:
    """Have clients switch to this model. To roll back, activate the earlier one."""
    with connection.connect(url, token) as client:
        client.activate_model(id := _whole_id(client, id))
    terminal.note(f"{id} is active. Codes of the other live models are still taken.")


@app.command("list")
def list_(url: connection.Url = None, token: connection.Token = None, as_json: flags.AsJson = False) -> None:
    """List the space's models."""
    with connection.connect(url, token) as client:
        columns = ["id", "state", "method", "language", "budget", "topics", "bytes", "parent", "pushed_at"]
        display.table(client.models(), columns, as_json)


@app.command()
def diff(
    old: Annotated[str, typer.Argument(help="A model's file, its id on the server, or `starter`.")],
    new: Annotated[str, typer.Argument(help="The same. `current` is the active model.")] = "current",
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """Show how two models' topics and keyword lists differ, and what a device must fetch to switch."""

    def load(name: str) -> Model:
        if Path(name).is_file() or inputs.names_starter(Path(name)):
            return inputs.load_model(Path(name))
        with connection.connect(url, token) as client:
            return client.model(None if name == "current" else _whole_id(client, name))

    difference = diff_of(load(old), load(new))
    if as_json:
        terminal.say_json(difference.to_dict())
    else:
        terminal.say("\n".join(difference.lines()))


@app.command()
def retire(id: Id, url: connection.Url = None, token: connection.Token = None) -> None:
    """Refuse new codes of this model. Those that are stored stay readable until they expire."""
    with connection.connect(url, token) as client:
        client.retire_model(id := _whole_id(client, id))
    terminal.note(f"{id} is retired.")


def _whole_id(client: Client, beginning: str) -> str:
    found: list[str] = [model["id"] for model in client.models() if model["id"].startswith(beginning)]
    if len(found) != 1:
        how_many = "more than one model" if found else "no model"
        raise InputError(f"the server has {how_many} whose id begins with {beginning!r}", code="unknown_model")
    return found[0]
