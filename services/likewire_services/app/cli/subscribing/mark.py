"""likewire mark"""

import base64
from contextlib import closing
from typing import Annotated, Literal

import typer

from likewire.agent.inbox import Inbox
from likewire.agent.marks import add_mark, remove_mark, unsubscribed_agent
from likewire.client.local import state_folder
from likewire.errors import InputError
from likewire_services.app.cli.common import connection, flags, terminal
from likewire_services.app.cli.subscribing.subscriptions import find

app = flags.new_app()

_DONE = {
    "right": "Marked as right. Documents like it are now likelier to match.",
    "wrong": "Marked as wrong. Documents like it are now less likely to match.",
    "undo": "It has no mark now.",
}


@app.command()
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
    with closing(Inbox(state_folder())) as inbox:
        notification = inbox.find(id)
        reader = subscription or _only_reader(id, inbox.readers(id))
    with connection.connect(url, token) as client, unsubscribed_agent(state_folder(), reader) as agent:
        if agent is None and verdict == "undo":
            client.unmark(find(client, reader)["id"], id)
        elif agent is None:
            client.mark(find(client, reader)["id"], id, verdict == "right")
        elif verdict == "undo":
            remove_mark(agent, id)
        elif notification is None:
            raise InputError(f"this device has had no notification {id}", code="not_found")
        else:
            from likewire.matching.marks import Mark

            model = client.model(notification.model)
            add_mark(agent, Mark.of(model, base64.b64decode(notification.code), verdict == "right", id))
    terminal.note(_DONE[verdict] + (" The server was not told." if agent else ""))


def _only_reader(id: str, readers: list[str]) -> str:
    if not readers:
        raise InputError(f"this device has had no notification {id}: give its --subscription", code="not_found")
    if len(readers) > 1:
        raise InputError(f"several subscriptions got it: give --subscription with one of {', '.join(readers)}")
    return readers[0]
