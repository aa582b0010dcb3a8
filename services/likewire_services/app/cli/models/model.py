"""likewire model"""

from pathlib import Path
from typing import Annotated

import typer

from likewire import limits
from likewire.atomic import atomic_write
from likewire.client.blocking import Client
from likewire.errors import InputError
from likewire.export.table import c_header, flat_table
from likewire.maintenance.diff import diff as diff_of
from likewire.model import Model
from likewire_services.app.cli.common import connection, display, flags, inputs, parsing, terminal

app = flags.new_app(
    "Push, activate, compare and retire a server's models, of which several can be live. Export one for C."
)

Id = Annotated[str, typer.Argument(help="The model's id, or enough of its beginning.")]
Budget = Annotated[
    int, typer.Option(metavar="BYTES", help="For `starter`: the most bytes in a code; 11 fits any LoRaWAN.")
]


@app.command()
def push(
    context: typer.Context,
    model: Annotated[Path, typer.Argument(help="A file that `likewire train` wrote, or `starter`.")],
    activate: Annotated[bool, typer.Option("--activate", help="Make it the active model at once.")] = False,
    language: flags.StarterLanguage = None,
    budget: Budget = limits.CODE_BYTES.most,
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """Store a model on the server, and print its id."""
    loaded = _load(context, model, language, budget)
    with connection.connect(url, token) as client:
        pushed = client.push_model(loaded)
        if activate:
            client.activate_model(loaded.id)
            pushed["state"] = "active"
        is_used = loaded.id in client.space_models().ids.values()
    if as_json:
        terminal.say_json(pushed)
        return
    terminal.say(loaded.id)
    if pushed["state"] == "active":
        terminal.note("It is active.")
    elif is_used:
        terminal.note(f"The space now takes the language {loaded.language!r} with it.")
    else:
        terminal.note(f"To use it: likewire model activate {loaded.id}")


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


@app.command()
def export(
    context: typer.Context,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")],
    for_c: Annotated[bool, typer.Option("--c", help="For the encoder in C, as a header.")] = False,
    flat: Annotated[
        bool, typer.Option("--flat", help="As plain bytes, for likewire-encode or a flash partition.")
    ] = False,
    model: flags.ModelFile = None,
    language: flags.StarterLanguage = None,
    budget: Budget = limits.CODE_BYTES.most,
) -> None:
    """Write the table that a microcontroller encodes with, and print the model's id. It needs no server."""
    if not for_c:
        raise InputError("say what to export for: --c")
    inputs.check_output(output, [model] if model else [])
    loaded = _load(context, model, language, budget)
    table = flat_table(loaded)
    with atomic_write(output) as draft:
        draft.write_bytes(table if flat else c_header(table).encode())
    terminal.say(loaded.id)
    terminal.note(f"Wrote {output}. The table takes {len(table):,} bytes of flash.")


def _load(context: typer.Context, model: Path | None, language: str | None, budget: int) -> Model:
    if model is None or inputs.names_starter(model):
        return Model.starter(language or "en", budget=budget)
    parsing.refuse(context, "--budget --language", "on a model's file, which has its own")
    return Model.load(model)


def _whole_id(client: Client, beginning: str) -> str:
    found: list[str] = [model["id"] for model in client.models() if model["id"].startswith(beginning)]
    if len(found) != 1:
        how_many = "more than one model" if found else "no model"
        raise InputError(f"the server has {how_many} whose id begins with {beginning!r}", code="unknown_model")
    return found[0]
