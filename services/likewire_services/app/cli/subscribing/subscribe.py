"""likewire subscribe"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from likewire.agent.inbox import Inbox
from likewire.agent.subscription import default_name, find_subscription, revised_profile, update_subscription
from likewire.client.asynchronous import AsyncClient, Json, Since
from likewire.client.local import state_folder
from likewire.errors import InputError
from likewire.profile import Profile
from likewire.space_models import SpaceModels
from likewire.text.language import coverage_warning
from likewire_services.app.cli.common import choices, connection, display, flags, inputs, parsing, terminal


def subscribe(
    context: typer.Context,
    paths: Annotated[list[Path] | None, typer.Argument(help="Example files and folders.", show_default=False)] = None,
    query: Annotated[str | None, typer.Option(metavar="TEXT", help="A few words to use as an example.")] = None,
    source: Annotated[str | None, typer.Option("--from", metavar="de|hu", help="Translate the query first.")] = None,
    dictionary: Annotated[Path | None, typer.Option(help="A FreeDict index, if not the one installed.")] = None,
    unlike: choices.Unlike = None,
    keyword: choices.Keywords = None,
    disable: Annotated[list[str] | None, typer.Option(metavar="WORD", help="Keep a word out of the profile.")] = None,
    require: choices.Require = None,
    forbid: choices.Forbid = None,
    language: flags.TextLanguage = None,
    languages: choices.Languages = None,
    strictness: choices.Strictness = None,
    threshold: choices.Threshold = None,
    levels: Annotated[int | None, typer.Option(min=1, help="A trained model's cascade levels that may match.")] = None,
    extend: Annotated[bool | None, typer.Option(help="Whether a trained model's added words count.")] = None,
    name: Annotated[str | None, typer.Option(help="The subscription's name. Alone, it resumes that one.")] = None,
    to: Annotated[
        str | None, typer.Option(metavar="URL", help="Have alerts sent to ntfy://TOPIC, mail or a chat, and exit.")
    ] = None,
    reset: display.Reset = False,
    backfill: display.Backfill = False,
    once: Annotated[bool, typer.Option("--once", help="Stop when there is nothing more to read.")] = False,
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """Be told when a document like these appears. Their keywords go to the server; their text does not.

    Run again with the same paths or name, it updates the same subscription, which keeps whatever is left out,
    and goes on where it stopped.
    """
    if not (paths or query or keyword or name):
        raise typer.BadParameter("give example files, --query or --keyword; or --name alone, to resume")
    if not query:
        parsing.refuse(context, "--from", "without --query")
    if to:
        parsing.refuse(context, "--once", "with --to")
    if not source:
        parsing.refuse(context, "--dictionary", "without --from")
    texts = inputs.load_texts(paths)
    changes = choices.given(
        strictness,
        threshold,
        unlike,
        languages,
        keywords=keyword,
        disabled=disable,
        require=require,
        forbid=forbid,
        levels=levels,
        extend=extend,
    )
    about = (sorted(path.resolve() for path in paths or ()), query) if paths or query else sorted(keyword or ())
    name = name or default_name("subscribe", about)

    async def new_profile(client: AsyncClient, existing: Json | None) -> Profile:
        space = await (await client.space_models()).only(language)
        stored = (await client.subscription(existing["id"]))["profile"] if existing else {}
        given = texts + ([await _translated(query, source, space, dictionary)] if query else [])
        model, examples, chosen = await space.recipe(given, changes, language=None if given else stored.get("language"))
        profile = revised_profile(model, examples, stored, chosen, reset)
        terminal.warn(coverage_warning(model, examples))
        display.interests(profile)
        return profile

    async def run(inbox: Inbox) -> None:
        async with connection.connect_async(url, token) as client:
            existing = await find_subscription(client, name)
            if existing:
                profile = await new_profile(client, existing) if texts or query or changes or reset else None
                subscription = await update_subscription(client, inbox, existing, profile, backfill)
                if to:
                    await client.deliver(subscription["id"], to)
            elif texts or query or keyword:
                profile = await new_profile(client, None)
                since: Since | None = "earliest" if backfill else None
                subscription = await client.subscribe(profile, name=name, since=since, deliver=to)
            else:
                raise InputError(f"you have no subscription named {name!r}", code="not_found")
            terminal.note(f"{'Resuming' if existing else 'Subscribed as'} {name} (id {subscription['id']}).")
            if to:
                await _confirm_delivery(client, subscription["id"], as_json)
            else:
                await _follow(client, inbox, subscription["id"], once, as_json)

    with closing(Inbox(state_folder())) as inbox:
        connection.until_stopped(run(inbox))


async def _translated(query: str, language: str | None, space: SpaceModels, dictionary: Path | None) -> str:
    if language is None:
        return query
    from likewire.translation.translator import translate_query

    translation = translate_query(query, language, await space.of_language("en"), dictionary)
    terminal.note(f"Translated as: {translation}")
    return translation


async def _confirm_delivery(client: AsyncClient, id: str, as_json: bool) -> None:
    await client.test_delivery(id)
    if as_json:
        terminal.say_json({"id": id})
    terminal.note("A test message was delivered. The server sends the alerts, so nothing need run here.")


async def _follow(client: AsyncClient, inbox: Inbox, id: str, once: bool, as_json: bool) -> None:
    if not once:
        terminal.note("Waiting for documents. Ctrl-C stops; what comes meanwhile is kept for the next run.")
    events = (client.unread if once else client.events)(id, inbox.cursor(id))
    await inbox.read(id, events, lambda event: display.event(event, as_json))
