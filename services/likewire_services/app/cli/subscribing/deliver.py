"""likewire deliver"""

from typing import Annotated, Any

import typer

from likewire.client.asynchronous import Json
from likewire_services.app.cli.common import connection, flags, terminal
from likewire_services.app.cli.subscribing.subscriptions import Which, find


def deliver(
    which: Which,
    webhook: Annotated[str | None, typer.Option(metavar="URL", help="Post each notification here, signed.")] = None,
    mqtt: Annotated[bool, typer.Option("--mqtt", help="Publish to the server's MQTT broker.")] = False,
    kafka: Annotated[bool, typer.Option("--kafka", help="Write to your topic in the server's Kafka.")] = False,
    topic: Annotated[str | None, typer.Option(help="The end of the MQTT topic.", show_default="the id")] = None,
    digest: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Gather a burst into one message. 0 ends that.")
    ] = None,
    stop: Annotated[bool, typer.Option("--stop", help="Stop pushing. The subscription stays.")] = False,
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """Have the server push a subscription's notifications. With no option, show how that is going."""
    kinds = [kind for kind, chosen in (("webhook", webhook is not None), ("mqtt", mqtt), ("kafka", kafka)) if chosen]
    if len(kinds) + stop > 1 or (not kinds and (topic, digest) != (None, None)):
        raise typer.BadParameter("give one of --webhook, --mqtt, --kafka and --stop")
    with connection.connect(url, token) as client:
        subscription = find(client, which)
        route = f"/v1/subscriptions/{subscription['id']}"
        if kinds or stop:
            target = _target(kinds[0], webhook, topic, digest) if kinds else None
            # Not sent twice, since only the first answer holds the secret.
            changed = client.request("PATCH", route, json={"deliver": target}, repeatable=False).json()
            shown: Json = changed.get("deliver", {})
        elif not subscription.get("deliver"):
            shown = {}
        else:
            progress = client.request("GET", f"{route}/delivery").json()
            shown = subscription.get("deliver", {}) | progress
    if as_json:
        terminal.say_json(shown)
    elif stop:
        terminal.note("Stopped pushing.")
    elif not shown:
        terminal.note("It is not pushed anywhere. To start, give --webhook URL, --mqtt or --kafka.")
    else:
        _say(shown)


def _target(kind: str, webhook: str | None, topic: str | None, digest: float | None) -> Json:
    """Only what was given, since the server keeps the rest."""
    target: Json = {"to": kind, "url": webhook}
    if topic is not None:
        target["topic"] = topic
    if digest is not None:
        target["digest_seconds"] = digest or None
    return target


def _say(fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        if value is not None:
            terminal.say(f"{name.replace('_', ' '):<16}{value}")
    if "secret" in fields:
        terminal.note("Give the secret to the receiver now: it is not shown again.")
