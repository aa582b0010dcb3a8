import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from likewire.client.local import TOKEN_FILE
from likewire.errors import InputError
from likewire_services.app.cli.common import flags, inputs, terminal
from likewire_services.app.cluster.launcher import Cluster, planned
from likewire_services.app.cluster.servers import KAFKA_PASSWORD_FILE, KAFKA_USER
from likewire_services.runtime.settings import SERVICES, Settings
from likewire_services.runtime.signals import interrupt, on_stop
from likewire_services.storage.data_folder import announced

_MOST_REPLICAS = 16


def _counts(replicas: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for service, _, count in (each.partition("=") for each in replicas):
        if service not in SERVICES or count not in map(str, range(1, _MOST_REPLICAS + 1)):
            message = f"--replicas takes SERVICE=N, with N from 1 to {_MOST_REPLICAS} and one of: {', '.join(SERVICES)}"
            raise InputError(message, code="invalid_setting")
        if counts.setdefault(service, int(count)) != int(count):
            raise InputError(f"--replicas gives two counts for {service}", code="invalid_setting")
    return counts


def _report(text: str) -> None:
    with suppress(OSError):  # the terminal may be gone
        terminal.note(text)


def _describe(launched: Cluster, token: Path | str) -> None:
    terminal.say(
        f"likewire is serving at {launched.url}, which is also a web page.\nThe operator's token is in {token}"
    )
    password = launched.folder / KAFKA_PASSWORD_FILE
    terminal.say(f"Kafka is at {launched.settings.kafka}, for the user {KAFKA_USER} with the password in {password}")
    terminal.say(f"Every process has a log in {launched.folder / 'logs'}")
    for replica in launched.replicas.values():
        more = f"  also serving at {replica.url}" if replica.service == "gateway" and replica.number > 1 else ""
        terminal.say(f"  {replica.name:<24}{replica.private_url}/metrics{more}")


def cluster(
    data: Annotated[Path | None, typer.Option(help="The data folder.")] = None,
    host: Annotated[str | None, typer.Option(help="The public address's host. All else stays on loopback.")] = None,
    port: Annotated[int | None, typer.Option(help="The public address's port; 0 picks one.")] = None,
    model: Annotated[Path | None, typer.Option(help="A model to activate.")] = None,
    language: flags.SpaceLanguages = None,
    replicas: Annotated[list[str] | None, typer.Option(metavar="SERVICE=N", help="May be repeated.")] = None,
    brokers: Annotated[int, typer.Option(min=1, max=5, help="Kafka brokers; fixed at the first start.")] = 1,
) -> None:
    """Run Kafka, Redis and the seven services on this machine, behind one address."""
    languages = ",".join(language) if language else None
    settings = Settings.load(data=data, host=host, port=port, model=model, languages=languages)
    counts = _counts(replicas or [])
    inputs.prepare_models(settings.model, settings.languages)
    with on_stop(interrupt), suppress(KeyboardInterrupt), planned(settings, counts, brokers, _report) as launched:
        _report("Starting Kafka, Redis and the services ...")
        launched.start(*launched.programs)
        launched.wait_until_ready()
        with announced(settings.data, launched.url):
            _describe(launched, "LIKEWIRE_OPERATOR_TOKEN" if settings.operator_token else settings.data / TOKEN_FILE)
            while True:
                time.sleep(3600)
