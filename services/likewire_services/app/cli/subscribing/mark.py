"""likewire mark"""

from typing import Annotated, Literal

import typer

from likewire.agent.marking import look_up, set_mark
from likewire.client.local import state_folder
from likewire_services.app.cli.common import connection, terminal

_DONE = {
    "right": "Marked as right. Documents like it are now likelier to match.",
    "wrong": "Marked as wrong. Documents like it are now less likely to match.",
    "undo": "It has no mark now.",
}


def mark(
    id: Annotated[str, typer.Argument(help="A notification's id.")],
    verdict: Annotated[Literal["right", "wrong", "undo"], typer.Argument(help="`undo` takes the mark back.")],
    subscription: Annotated[
        str | None, typer.Option(metavar="ID", help="Its id or name.", show_default="the one that got it here")
    ] = None,
    url: connection.Url = None,
    token: connection.Token = None,
) -> None:
    """Say that a notification was right or wrong. Its subscription learns from that."""
    notification, reader = look_up(state_folder(), id, subscription)
    right = None if verdict == "undo" else verdict == "right"
    with connection.connect(url, token) as client:
        sent = client.run(set_mark(client.asynchronous, state_folder(), reader, id, notification, right))
    terminal.note(_DONE[verdict] + ("" if sent else " The server was not told."))
