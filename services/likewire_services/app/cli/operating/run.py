from pathlib import Path
from typing import Annotated

import typer

from likewire.errors import InputError
from likewire_services.app import process, wiring
from likewire_services.runtime.json_logs import log_as_json
from likewire_services.runtime.settings import SERVICES, Settings
from likewire_services.storage import data_folder


def run(
    service: Annotated[str, typer.Argument(help=", ".join(SERVICES))],
    data: Annotated[Path | None, typer.Option(help="This replica's own folder.")] = None,
    port: Annotated[int | None, typer.Option(help="The port of the /v1 routes.")] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on.")] = None,
    private_port: Annotated[int | None, typer.Option(help="The port for metrics, probes and other services.")] = None,
) -> None:
    """Run one replica of one service, on Kafka and Redis. Every setting is also a LIKEWIRE_* variable."""
    if service not in SERVICES:
        raise InputError(f"there is no service {service!r}; choose one of {', '.join(SERVICES)}")
    settings = Settings.load(data=data, port=port, host=host, private_port=private_port)
    if settings.operator_token is None:
        raise InputError("set LIKEWIRE_OPERATOR_TOKEN to 32 characters or more, the same for every service")
    if settings.secrets_key is None:
        raise InputError("set LIKEWIRE_SECRETS_KEY to 32 random characters or more, the same for every service")
    if "data" not in settings.model_fields_set:
        settings = settings.model_copy(update={"data": settings.data / service})
    log_as_json(settings.log_level, service)
    with data_folder.locked(settings.data):
        process.run(settings, wiring.clustered(settings, service))
