"""likewire subscriptions"""

from typing import Annotated

import typer

from likewire.agent.subscription import by_id_or_name
from likewire.client.asynchronous import Json
from likewire.client.blocking import Client
from likewire.matching.options import RULES
from likewire_services.app.cli.common import connection, display, flags, terminal

app = flags.new_app("List, show, rename and delete subscriptions: your own or, for an operator, all in the space.")

Which = Annotated[str, typer.Argument(metavar="ID", help="Its id, or the name of one of your own.")]


@app.command("list")
def list_(url: connection.Url = None, token: connection.Token = None, as_json: flags.AsJson = False) -> None:
    """List subscriptions, with how many documents are unread in each."""
    with connection.connect(url, token) as client:
        rows = list(client.subscriptions(unread=True))
    if not as_json:
        for row in rows:
            row["name"] = row["name"] or row.get("subject")
            row["interests"] = "; ".join(interest["name"] for interest in row["interests"])
    display.table(rows, ["id", "name", "principal", "unread", "created_at", "interests"], as_json)


@app.command()
def show(
    which: Which, url: connection.Url = None, token: connection.Token = None, as_json: flags.AsJson = False
) -> None:
    """Show a subscription's interests, rules and marks. With --json, all that the server knows of it."""
    with connection.connect(url, token) as client:
        subscription = client.subscription(find(client, which)["id"], unread=True)
    if as_json:
        terminal.say_json(subscription)
        return
    display.table([subscription], ["id", "name", "principal", "unread", "created_at", "model"], as_json)
    for interest in subscription["interests"]:
        terminal.say("    " + display.line(f"{interest['name']}: {', '.join(interest['keywords'])}"))
    for rule in RULES:
        if words := subscription["profile"].get(rule):
            terminal.say("    " + display.line(f"{rule}: {', '.join(words)}"))
    for mark in subscription["profile"].get("marks", []):
        verdict = "right" if mark["right"] else "wrong"
        terminal.say("    " + display.line(f"{verdict} {mark['notification'] or '-'}: {', '.join(mark['keywords'])}"))


@app.command()
def rename(
    which: Which,
    name: Annotated[str, typer.Argument(help="Its new name.")],
    url: connection.Url = None,
    token: connection.Token = None,
) -> None:
    """Give a subscription another name. Its profile and its feed stay as they are."""
    with connection.connect(url, token) as client:
        client.edit_subscription(id := find(client, which)["id"], name=name)
    terminal.note(f"Renamed {id}.")


@app.command()
def delete(which: Which, url: connection.Url = None, token: connection.Token = None) -> None:
    """Delete a subscription and its profile."""
    with connection.connect(url, token) as client:
        client.unsubscribe(id := find(client, which)["id"])
    terminal.note(f"Deleted {id}.")


def find(client: Client, which: str) -> Json:
    return client.run(by_id_or_name(client.asynchronous, which))
