"""likewire subscribe"""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from likewire.agent.inbox import Inbox
from likewire.agent.subscription import default_name, find_subscription, keep_subscribed
from likewire.client.asynchronous import AsyncClient, Json
from likewire.client.local import state_folder
from likewire.errors import InputError
from likewire_services.cli import connection, flags, inputs, showing, terminal

if TYPE_CHECKING:
    from likewire.model.model import Model

app = flags.new_app()

_LEAST_COVERAGE = 0.7  # the starter knows over 0.8 of most English texts' words, and about 0.55 of German ones'
_COVERAGE_SAMPLE = 50


@app.command()
def subscribe(
    paths: Annotated[list[Path] | None, typer.Argument(help="Example files and folders.", show_default=False)] = None,
    query: Annotated[str | None, typer.Option(metavar="TEXT", help="A few words to use as an example.")] = None,
    language: Annotated[str | None, typer.Option("--from", metavar="de|hu", help="Translate the query first.")] = None,
    dictionary: Annotated[Path | None, typer.Option(help="A FreeDict index, if not the one installed.")] = None,
    unlike: Annotated[list[Path] | None, typer.Option(metavar="PATH", help="Examples of what you do not want.")] = None,
    keyword: Annotated[list[str] | None, typer.Option(metavar="WORD", help="Add a keyword to the profile.")] = None,
    disable: Annotated[list[str] | None, typer.Option(metavar="WORD", help="Keep a word out of the profile.")] = None,
    strictness: showing.Strictness = "balanced",
    levels: Annotated[int | None, typer.Option(min=1, help="How many cascade levels may match.")] = None,
    extend: Annotated[bool | None, typer.Option(help="Whether keywords that the server adds count.")] = None,
    name: Annotated[str | None, typer.Option(help="The subscription's name. Alone, it resumes that one.")] = None,
    backfill: showing.Backfill = False,
    once: Annotated[bool, typer.Option("--once", help="Stop when there is nothing more to read.")] = False,
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """Be told when a document like these appears. Their keywords go to the server; their text does not.

    Run again with the same paths or name, it updates the same subscription and goes on where it stopped.
    """
    described = bool(paths or query or keyword)
    if not described and (not name or unlike or disable):
        raise typer.BadParameter("give example files, --query or --keyword; or --name alone, to resume")
    if language and not query:
        raise typer.BadParameter("--from translates --query, which is missing")
    texts = [document.text for document in inputs.stream_documents(paths)] if paths else []
    options: dict[str, Any] = {
        "unlike": [document.text for document in inputs.stream_documents(unlike)] if unlike else [],
        "keywords": keyword or (),
        "disabled": disable or (),
    }
    about = (sorted(path.resolve() for path in paths or ()), query) if paths or query else sorted(keyword or ())
    name = name or default_name("subscribe", about)

    async def run() -> None:
        async with connection.connect_async(url, token) as client:
            if described:
                model = await client.model()
                examples = texts + ([_translated(query, language, model, dictionary)] if query else [])
                profile = model.profile(examples, strictness=strictness, levels=levels, extend=extend, **options)
                _warn_if_foreign(model, examples)
                showing.interests(profile)
                subscription, new = await keep_subscribed(client, name, profile, "earliest" if backfill else "now")
            elif (found := await find_subscription(client, name)) is not None:
                subscription, new = found, False
            else:
                raise InputError(f"you have no subscription named {name!r}", code="not_found")
            terminal.note(f"{'Subscribed as' if new else 'Resuming'} {name} (id {subscription['id']}).")
            if backfill and not new:
                terminal.note("--backfill applies only to a new subscription; give another --name for one.")
            await _follow(client, subscription, once, as_json)

    connection.until_stopped(run())


def _translated(query: str, language: str | None, model: "Model", dictionary: Path | None) -> str:
    if language is None:
        return query
    from likewire.translation.translator import translate_query

    translation = translate_query(query, language, model, dictionary)
    terminal.note(f"Translated as: {translation}")
    return translation


def _warn_if_foreign(model: "Model", texts: list[str]) -> None:
    sample = texts[:: max(1, len(texts) // _COVERAGE_SAMPLE)]
    if sample and (coverage := sum(model.coverage(text[:20_000]) for text in sample) / len(sample)) < _LEAST_COVERAGE:
        terminal.note(
            f"warning: the model knows only {coverage:.0%} of the examples' words, so notifications will be poor. "
            f"Its language is {model.language!r}; `likewire train` makes one from documents like yours."
        )


async def _follow(client: AsyncClient, subscription: Json, once: bool, as_json: bool) -> None:
    if not once:
        terminal.note("Waiting for documents. Ctrl-C stops; what comes meanwhile is kept for the next run.")
    with closing(Inbox(state_folder())) as inbox:
        events = (client.unread if once else client.events)(reader := subscription["id"], inbox.place(reader))
        await inbox.read(reader, events, lambda event: showing.event(event, as_json))
