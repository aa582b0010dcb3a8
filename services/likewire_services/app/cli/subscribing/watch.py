"""likewire watch"""

import asyncio
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from likewire.agent.agent import Agent, AgentOptions, scope_of
from likewire.agent.disclosure import Disclosure, deny_list
from likewire.agent.dry_run import dry_run_of
from likewire.agent.folder import Scope
from likewire.agent.outbox import OutboxEntry
from likewire.client.asynchronous import AsyncClient
from likewire.client.events import Gap
from likewire.client.local import state_folder
from likewire.errors import InputError
from likewire.messages.pages import Notification
from likewire.profile import Profile
from likewire_services.app.cli.common import choices, connection, display, flags, parsing, terminal

_TIMEOUT_SECONDS = 3  # after that, changes are queued and the next scan tries again


def _speed(text: str) -> float:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([km]?)b?(?:/s)?", text.lower())
    if not found or (speed := float(found[1]) * {"": 1, "k": 1e3, "m": 1e6}[found[2]]) < 1:
        raise typer.BadParameter("give bytes a second, such as 5000, 200k or 1.5M")
    return speed


def watch(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(help="Your documents. The profile is made from them.")],
    share: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Publish what is here, and hand it over on request.")
    ] = None,
    titles: display.Titles = False,
    preview: display.Previews = False,
    deny: display.Deny = None,
    deny_file: display.DenyFile = None,
    dry_run: display.DryRun = False,
    local: Annotated[
        bool, typer.Option("--local", help="Match on this device, so the profile never leaves it.")
    ] = False,
    unlike: choices.Unlike = None,
    keyword: choices.Keywords = None,
    require: choices.Require = None,
    forbid: choices.Forbid = None,
    languages: choices.Languages = None,
    strictness: choices.Strictness = None,
    threshold: choices.Threshold = None,
    reset: display.Reset = False,
    backfill: display.Backfill = False,
    transfers: Annotated[int, typer.Option(min=0, help="Files to hand over at once. 0 hands over none.")] = 2,
    speed: Annotated[
        float | None, typer.Option(parser=_speed, metavar="BYTES", help="A second, for all transfers: 200k, 1.5M.")
    ] = None,
    interval: Annotated[float, typer.Option(min=0.05, metavar="SECONDS", help="How often to look for changes.")] = 2,
    once: Annotated[bool, typer.Option("--once", help="Bring everything up to date, and stop.")] = False,
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """Be told of documents like those in a folder, as it changes. Nothing is published unless you --share it."""
    if not share:
        parsing.refuse(context, "--titles --preview --speed", "without --share")
    if not transfers:
        parsing.refuse(context, "--speed", "with --transfers 0")
    elif not share or once or dry_run:
        parsing.refuse(context, "--transfers", "without --share, or with --once or --dry-run")
    if once or dry_run:
        parsing.refuse(context, "--interval --speed", "with --once or --dry-run")
    if dry_run:
        parsing.refuse(context, "--backfill", "with --dry-run, which reads no feed")
    if dry_run and local:
        shaping = "--unlike --keyword --require --forbid --languages --strictness --threshold --reset"
        parsing.refuse(context, shaping, "with --local and --dry-run, which show no profile")
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder", code="unreadable_file")
    if missing := [path for path in share or () if not path.exists()]:
        raise InputError(f"there is no {missing[0]} to share", code="unreadable_file")
    for path in unlike or ():
        if path.resolve().is_relative_to(folder.resolve()) or folder.resolve().is_relative_to(path.resolve()):
            raise InputError(f"{path} overlaps the watched folder, whose files are all examples of what you want")
    chosen = choices.given(strictness, threshold, unlike, languages, keywords=keyword, require=require, forbid=forbid)
    scope = scope_of(folder, share or (), deny_file)
    disclosure = Disclosure(titles, preview, deny_list(deny or (), deny_file))
    options = AgentOptions(disclosure, chosen, local, backfill, interval, transfers, speed, reset=reset)

    async def run() -> None:
        async with connection.connect_async(url, token, _TIMEOUT_SECONDS, quiet=True) as client:
            with Agent(client, scope, state_folder(), options, _Printer(client, as_json)) as agent:
                terminal.note(f"Watching {scope.folder}; sharing {', '.join(map(str, scope.shared)) or 'nothing'}.")
                try:
                    await (agent.run_once() if once else agent.run())
                finally:
                    if queued := len(agent.outbox.waiting()):
                        terminal.note(f"{display.counted(queued, 'change')} queued for the next run.")
                    terminal.note(f"Used {display.traffic(client.traffic)}.")

    if dry_run:
        asyncio.run(_dry_run(scope, options, url, token, as_json))
    else:
        connection.until_stopped(run())


class _Printer:
    def __init__(self, client: AsyncClient, as_json: bool) -> None:
        self._client = client
        self._as_json = as_json
        self._interests: list[str] = []

    def note(self, text: str) -> None:
        terminal.note(text)

    def profiled(self, profile: Profile) -> None:
        if (names := [interest.name for interest in profile.interests]) != self._interests:
            display.interests(profile)
            self._interests = names

    def sent(self, entries: list[OutboxEntry]) -> None:
        withdrawn = sum(entry.code is None for entry in entries)
        counts = {"published": len(entries) - withdrawn, "withdrew": withdrawn}
        done = " and ".join(f"{verb} {display.counted(count, 'document')}" for verb, count in counts.items() if count)
        terminal.note(f"{done.capitalize()}. So far {display.traffic(self._client.traffic)}.")

    def notified(self, event: Notification | Gap) -> None:
        display.event(event, self._as_json)


async def _dry_run(scope: Scope, options: AgentOptions, url: str | None, token: str | None, as_json: bool) -> None:
    found = await dry_run_of(scope, options, lambda: connection.connect_async(url, token, 0), terminal.note)
    public = sum(entry.code is not None for entry in found.entries)
    terminal.note(f"{display.counted(public, 'document')} would be public:")
    for entry, held in found.explained_entries():
        display.disclosed(entry, as_json, held)
    profile = found.profile
    if profile is None or options.local:
        terminal.note("No profile would leave this device.")
    elif as_json:
        terminal.say_json({"profile": profile.to_dict()})
    else:
        terminal.note("The server would get this profile (--json shows it byte for byte):")
        _show_profile(profile)


def _show_profile(profile: Profile) -> None:
    readable = profile.model.vocabulary.readable
    for interest in profile.interests:
        # Only under a trained model are the weighted words sent.
        words = [readable[word] for word in interest.words.tolist()] if profile.model.trained else interest.keywords
        terminal.say(display.heading(interest))
        terminal.say(f"    keywords  {', '.join(words)}")
        for example in interest.sample:
            terminal.say(f"    example   {_example_line(example)}")
    lines = [("unlike", _example_line(example)) for example in profile.unlike]
    lines += [("added", ", ".join(profile.options.keywords)), ("disabled", ", ".join(profile.options.disabled))]
    lines += [("required", ", ".join(profile.options.require)), ("forbidden", ", ".join(profile.options.forbid))]
    lines += [("languages", ", ".join(profile.options.languages))]
    lines += [("right" if mark.right else "wrong", ", ".join(mark.keywords)) for mark in profile.marks]
    for label, text in lines:
        if text:
            terminal.say(f"{label:<14}{text}")


def _example_line(example: Mapping[str, Any]) -> str:
    return ": ".join(", ".join(names) for names in (example.get("topics"), example["keywords"]) if names)
