"""likewire mqtt"""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from likewire.agent.state import fingerprint, only_one
from likewire.client.local import state_folder
from likewire_services.app.cli.common import connection, flags, terminal
from likewire_services.mqtt.bindings import Bindings
from likewire_services.mqtt.bridge import Bridge
from likewire_services.mqtt.broker import Broker
from likewire_services.mqtt.spool import Spool


def _report(event: dict[str, Any]) -> None:
    match event:
        case {"event": "listening", "filters": filters}:
            terminal.note(f"Listening to {', '.join(filters)}. Ctrl-C stops.")
        case {"event": "published", "count": count}:
            terminal.say(f"Published {count} {'code' if count == 1 else 'codes'}.")
        case {"event": "refused", "source": source, "reason": reason}:
            terminal.note(f"Refused a frame from {source}: {reason}")
        case {"event": "waiting", "reason": reason}:
            terminal.note(f"Waiting: {reason}")


def mqtt(
    broker: Annotated[
        str, typer.Argument(envvar="LIKEWIRE_MQTT_BROKER", help="mqtt://USER:PASSWORD@HOST:PORT, or mqtts:// for TLS.")
    ],
    topic: Annotated[
        list[str] | None, typer.Option(metavar="FILTER=MODEL", help="Messages here are bare codes of this model.")
    ] = None,
    uplinks: Annotated[
        list[str] | None,
        typer.Option(metavar="FILTER", help="Messages here are LoRaWAN uplinks. Or say chirpstack or things-stack."),
    ] = None,
    port: Annotated[
        list[str] | None, typer.Option(metavar="N=MODEL", help="Uplinks on this LoRaWAN port are codes of this model.")
    ] = None,
    ca: Annotated[Path | None, typer.Option(help="A PEM file of authorities to trust for the broker.")] = None,
    certificate: Annotated[Path | None, typer.Option(help="A PEM file with a client certificate and its key.")] = None,
    name: Annotated[
        str, typer.Option(help="Tells apart two bridges to one broker. Each has its own queue.")
    ] = "default",
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """Publish the codes that arrive at an MQTT broker. MODEL is the id of the model that the devices encode with.

    Frames wait on this machine's disk while the server is away, and at the broker while the bridge is.
    """
    bindings = Bindings.parse(topic or (), uplinks or (), port or ())
    source = Broker.parse(broker, ca, certificate)
    folder = state_folder() / "mqtt" / fingerprint(source.host, source.port, source.username, name)

    async def run(spool: Spool) -> None:
        # The bridge does its own waiting, model by model.
        async with connection.connect_async(url, token, timeout=0, quiet=True) as client:
            await Bridge(source, bindings, spool, client, terminal.say_json if as_json else _report).run()

    refusal = "a bridge of this name is already running for this broker: give another --name"
    with only_one(folder / "lock", refusal), closing(Spool(folder / "spool.sqlite")) as spool:
        connection.until_stopped(run(spool))
