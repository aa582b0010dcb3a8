"""likewire token"""

from typing import Annotated, get_args

import typer

from likewire.client.transport import Refused
from likewire.errors import InputError
from likewire.messages.schema import Role
from likewire_services.app.cli.common import connection, display, flags, terminal

app = flags.new_app("Create, list and revoke tokens. Each needs an operator's token.")


@app.command()
def create(
    principal: Annotated[str, typer.Argument(help="Who it is for. Documents and subscriptions belong to this name.")],
    role: Annotated[
        list[str] | None,
        typer.Option(help="publisher, subscriber or operator. Repeat it for several.", show_default="the first two"),
    ] = None,
    space: Annotated[str | None, typer.Option(help="Another space, new or not. Only the first token may.")] = None,
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """Print a new token. The server keeps only its hash, so it cannot be shown again."""
    roles = [one.strip() for listed in role or ["publisher,subscriber"] for one in listed.split(",")]
    if unknown := [one for one in roles if one not in get_args(Role)]:
        raise InputError(f"{unknown[0]!r} is no role: choose from {', '.join(get_args(Role))}")
    with connection.connect(url, token) as client:
        try:
            made = client.create_token(principal, roles, space, new_principal=True)
        except Refused as refusal:
            if refusal.code != "name_in_use":
                raise
            made = client.create_token(principal, roles, space)
            terminal.warn(f"{principal} exists already, and this token shares their subscriptions and documents")
    if as_json:
        terminal.say_json(made)
    else:
        terminal.note(f"Made token {made['id']} for {principal} ({', '.join(made['roles'])}) in space {made['space']}:")
        terminal.say(made["token"])


@app.command("list")
def list_(
    space: Annotated[str | None, typer.Option(help="Another space. Only the first token may.")] = None,
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """List the tokens' ids, principals and roles."""
    with connection.connect(url, token) as client:
        display.table(client.tokens(space), ["id", "principal", "roles", "space", "created_at"], as_json)


@app.command()
def revoke(
    id: Annotated[str, typer.Argument(help="The token's id, as `list` shows it.")],
    url: connection.Url = None,
    token: connection.Token = None,
) -> None:
    """Revoke a token, and end its open streams. Its principal's documents and subscriptions stay."""
    with connection.connect(url, token) as client:
        client.revoke_token(id)
    terminal.note(f"Revoked {id}.")
