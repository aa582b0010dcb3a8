"""likewire deliver"""

from typing import Annotated, Any

import typer
import tzlocal

from likewire.client.asynchronous import Json
from likewire.client.blocking import Client
from likewire_services.app.cli.common import connection, flags, parsing, terminal
from likewire_services.app.cli.subscribing.subscriptions import Which, find

_KINDS = "a URL such as ntfy://TOPIC, --webhook, --mqtt or --kafka"


def deliver(
    context: typer.Context,
    which: Which,
    to: Annotated[
        str | None,
        typer.Argument(
            metavar="[URL]",
            help="ntfy://TOPIC, or an Apprise URL for mail, Slack, Discord, Telegram or Matrix. It is sent a test.",
            show_default=False,
        ),
    ] = None,
    webhook: Annotated[str | None, typer.Option(metavar="URL", help="Post each notification here, signed.")] = None,
    header: Annotated[
        list[str] | None,
        typer.Option(metavar="'NAME: VALUE'", help="A header for the webhook. `none` drops all."),
    ] = None,
    mqtt: Annotated[bool, typer.Option("--mqtt", help="Publish to the server's MQTT broker.")] = False,
    kafka: Annotated[bool, typer.Option("--kafka", help="Write to your topic in the server's Kafka.")] = False,
    topic: Annotated[str | None, typer.Option(help="The end of the MQTT topic.", show_default="the id")] = None,
    digest: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Gather a burst into one message. 0 ends any digest.")
    ] = None,
    daily: Annotated[str | None, typer.Option(metavar="HH:MM", help="Send one digest a day, best first.")] = None,
    zone: Annotated[
        str | None, typer.Option(help="The time zone of --daily, such as Europe/Berlin.", show_default="this device's")
    ] = None,
    test: Annotated[bool, typer.Option("--test", help="Send a test message.")] = False,
    atom: Annotated[bool | None, typer.Option(help="Print the secret address of its Atom feed, or end that.")] = None,
    stop: Annotated[bool, typer.Option("--stop", help="Stop pushing. The subscription stays.")] = False,
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """Have the server push a subscription's notifications. With no option, show how that is going."""
    chosen = {"apprise": to is not None, "webhook": webhook is not None, "mqtt": mqtt, "kafka": kafka}
    kinds = [kind for kind in chosen if chosen[kind]]
    if len(kinds) + stop + (atom is not None) > 1:
        raise typer.BadParameter(f"give one of --stop, --atom and {_KINDS}")
    if stop or atom is not None:
        parsing.refuse(context, "--header --topic --digest --daily --test", "with --stop or --atom")
    if daily:
        parsing.refuse(context, "--digest", "with --daily")
    else:
        parsing.refuse(context, "--zone", "without --daily")
    options = _options(header, topic, digest, daily, zone)
    with connection.connect(url, token) as client:
        subscription = find(client, which)
        id_ = subscription["id"]
        old = subscription.get("deliver", {})
        if atom is not None:
            _atom(client, id_, atom, as_json)
            return
        if stop:
            shown = client.deliver(id_, None)
        elif kinds or (old and options):
            shown = client.deliver(id_, {"to": kinds[0] if kinds else old["to"], "url": webhook or to, **options})
        elif old:
            shown = old | client.delivery(id_)
        elif options or test:
            raise typer.BadParameter(f"it is not pushed anywhere yet: give {_KINDS}")
        else:
            shown = {}
        _say(shown, stop, as_json)
        if test or to:
            client.test_delivery(id_)
            terminal.note("A test message was delivered.")


def _options(
    headers: list[str] | None, topic: str | None, digest: float | None, daily: str | None, zone: str | None
) -> Json:
    """Only what was given, since the server keeps the rest."""
    options: Json = {}
    if headers:
        options["headers"] = None if headers == ["none"] else _parsed(headers)
    if topic is not None:
        options["topic"] = topic
    if digest is not None:
        options |= {"digest_seconds": digest or None, "digest_time": None}
    if daily:
        options |= {"digest_time": daily, "zone": zone or _own_zone()}
    return options


def _own_zone() -> str:
    try:
        return str(tzlocal.get_localzone())
    except (LookupError, ValueError):
        raise typer.BadParameter("this device's time zone is unknown: give --zone") from None


def _parsed(lines: list[str]) -> dict[str, str]:
    parts = (line.partition(":") for line in lines)
    headers = {name.strip(): value.strip() for name, colon, value in parts if colon}
    if len(headers) < len(lines):
        raise typer.BadParameter("each --header is 'NAME: VALUE', with a name of its own")
    return headers


def _atom(client: Client, id_: str, wanted: bool, as_json: bool) -> None:
    if not wanted:
        client.end_atom(id_)
        terminal.note("The Atom feed's address no longer works.")
    elif as_json:
        terminal.say_json({"url": client.atom(id_)})
    else:
        terminal.say(client.atom(id_))
        terminal.note("Anyone who has this address can read the feed. --no-atom ends it.")


def _say(fields: dict[str, Any], stopped: bool, as_json: bool) -> None:
    if as_json:
        terminal.say_json(fields)
    elif not fields:
        terminal.note("Stopped pushing." if stopped else f"It is not pushed anywhere. To start, give {_KINDS}.")
    else:
        for name, value in fields.items():
            if value is not None:
                terminal.say(f"{name.replace('_', ' '):<16}{', '.join(value) if isinstance(value, list) else value}")
        if "secret" in fields:
            terminal.note("Give the secret to the receiver now: it is not shown again.")
