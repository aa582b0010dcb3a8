"""`likewire search`: the documents most like some examples, on the server or in files of codes."""

import asyncio
import shlex
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Annotated, Any

import typer

from likewire import limits
from likewire.errors import InputError
from likewire.model import Model
from likewire.profile import Profile
from likewire.search.files import is_code_file, load_collection, search_collections
from likewire.space_models import SpaceModels
from likewire.text.language import coverage_warning
from likewire.webfeeds.addresses import is_web_address
from likewire_services.app.cli.common import choices, connection, display, flags, inputs, parsing, terminal
from likewire_services.app.cli.common.tables import say_table

_SHOWN_KEYWORDS = 6


def search(
    context: typer.Context,
    given: Annotated[list[str] | None, typer.Argument(metavar="EXAMPLES...", help="Files, or folders of them.")] = None,
    query: Annotated[str | None, typer.Option(metavar="WORDS", help="A few words, as one more example.")] = None,
    sources: Annotated[
        list[str] | None,
        typer.Option(
            "--in",
            metavar="FILE_OR_URL",
            help="What `likewire encode -o` wrote. May be repeated.",
            show_default="the server",
        ),
    ] = None,
    unlike: Annotated[list[Path] | None, typer.Option(metavar="PATH", help="Examples of what is not wanted.")] = None,
    require: choices.Require = None,
    forbid: choices.Forbid = None,
    language: flags.TextLanguage = None,
    languages: choices.Languages = None,
    top: Annotated[int, typer.Option(min=1, max=limits.PAGE_ITEMS.most, metavar="N", help="How many to show.")] = 20,
    model_files: Annotated[
        list[Path] | None, typer.Option("--model", "-m", metavar="FILE", help="A model that such a file was made with.")
    ] = None,
    subscribe: Annotated[str | None, typer.Option(metavar="NAME", help="Also subscribe to more like them.")] = None,
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """Find the documents most like the examples, best first, and say why. With --in, nothing leaves this machine."""
    paths = []
    for name in given or ():
        if sources and (is_web_address(name) or is_code_file(Path(name))):  # as after `--in *.codes`
            sources.append(name)
        else:
            paths.append(Path(name))
    texts = [*inputs.load_texts(paths), *([query] if query else [])]
    if not texts:
        raise InputError("give files as examples, or a few words with --query")
    chosen = choices.given(None, None, unlike, languages, require=require, forbid=forbid)

    async def profile_in(space: SpaceModels) -> Profile:
        model, examples, options = await (await space.only(language)).recipe(texts, chosen)
        profile = model.profile(examples, **options)
        terminal.warn(coverage_warning(model, examples))
        return profile

    if sources:
        parsing.refuse(context, "--subscribe --url --token", "with --in")
        collections = {source: load_collection(source) for source in sources}
        models = list(map(inputs.load_model, model_files or ()))

        def profile_for(model: Model) -> Profile:
            others = [] if model.trained else [each for each in (*models, Model.starter()) if not each.trained]
            return asyncio.run(profile_in(SpaceModels.of(model, *others)))

        found = search_collections(collections, models, profile_for, top)
    else:
        parsing.refuse(context, "--model", "without --in")
        found = _on_server(url, token, profile_in, top, subscribe)
    _show(found, as_json, has_rules=bool(require or forbid))


def _on_server(
    url: str | None,
    token: str | None,
    profile_in: Callable[[SpaceModels], Coroutine[Any, Any, Profile]],
    top: int,
    name: str | None,
) -> list[dict[str, Any]]:
    with connection.connect(url, token) as client:
        profile = client.run(profile_in(client.space_models()))
        if name and any(each["name"] == name for each in client.subscriptions()):
            raise InputError(f"you already have a subscription named {name!r}")
        found = client.search(profile, limit=top)
        if name:
            client.subscribe(profile, name=name, since="now")
            terminal.note(f"Subscribed. To read its alerts: likewire subscribe --name {shlex.quote(name)}")
    return [{"title": None} | hit for hit in found]


def _show(found: list[dict[str, Any]], as_json: bool, *, has_rules: bool) -> None:
    if as_json:
        for hit in found:
            terminal.say_json(hit)
    elif not found:
        terminal.note(choices.NONE_PASSES if has_rules else "There is no document to search.")
    else:
        say_table(("Score", "Match", "Document", "Why", "Where"), map(_row, found))


def _row(hit: dict[str, Any]) -> tuple[float, str, str, str, str]:
    name = hit["title"] or hit.get("document") or f"number {hit['number']}"
    where = hit.get("url") or hit.get("collection") or f"likewire fetch {hit['id']}"
    why = ", ".join(hit["keywords"][:_SHOWN_KEYWORDS])
    return hit["score"], "yes" if hit["match"] else "", display.line(name), why, display.line(where)
