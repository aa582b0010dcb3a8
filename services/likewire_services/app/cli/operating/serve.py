from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from likewire.client.local import TOKEN_FILE
from likewire_services.app import process, wiring
from likewire_services.app.cli.common import flags, inputs, terminal
from likewire_services.runtime.json_logs import log_as_json
from likewire_services.runtime.settings import Settings
from likewire_services.storage import data_folder


def serve(
    data: Annotated[
        Path | None, typer.Option(help="Where everything is kept.", show_default="~/.local/share/likewire")
    ] = None,
    port: Annotated[int | None, typer.Option(help="0 picks a free one.", show_default="8742")] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")] = None,
    model: Annotated[Path | None, typer.Option(help="A model to activate.", show_default="the starter model")] = None,
    language: flags.SpaceLanguages = None,
    private_port: Annotated[int | None, typer.Option(help="The port of /metrics.", show_default="a free one")] = None,
) -> None:
    """Run all seven services in one process, on a SQLite log. Every setting is also a LIKEWIRE_* variable."""
    languages = ",".join(language) if language else None
    settings = Settings.load(
        data=data, port=port, host=host, model=model, languages=languages, private_port=private_port
    )
    inputs.prepare_models(settings.model, settings.languages)
    log_as_json(settings.log_level, "embedded")
    token = "LIKEWIRE_OPERATOR_TOKEN" if settings.operator_token else settings.data / TOKEN_FILE
    with data_folder.locked(settings.data), ExitStack() as stack:

        def announce(url: str | None) -> None:
            stack.enter_context(data_folder.announced(settings.data, url or ""))
            terminal.say(f"likewire is serving at {url}, which is also a web page.\nThe operator's token is in {token}")

        process.run(settings, wiring.embedded(settings), announce)
