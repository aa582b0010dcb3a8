"""How the client commands show notifications, profiles, what is disclosed, and the bytes that it all cost."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from likewire.agent.outbox import OutboxEntry
from likewire.client.events import Gap
from likewire.client.transport import ByteCounts
from likewire.explaining import hashes_line
from likewire.matching.interest import Interest
from likewire.messages.pages import KEYWORDS_SHOWN, InboxItem, Notification
from likewire.profile import Profile
from likewire.space_models import set_aside_note
from likewire_services.app.cli.common import terminal
from likewire_services.app.cli.common.tables import say_table

Reset = Annotated[bool, typer.Option("--reset", help="Drop the options that the subscription has kept.")]
Backfill = Annotated[bool, typer.Option("--backfill", help="Begin with the documents that the server already has.")]
Titles = Annotated[bool, typer.Option("--titles", help="Disclose each document's title, or else its file's name.")]
Previews = Annotated[bool, typer.Option("--preview", help="Disclose each document's key sentence.")]
Deny = Annotated[list[str] | None, typer.Option(metavar="WORD", help="Never disclose this word, in any of its forms.")]
DenyFile = Annotated[Path | None, typer.Option(metavar="FILE", help="A file of such words.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would be disclosed, and disclose nothing.")]


def line(text: str) -> str:
    """Someone else's text, unable to pass for further lines of ours."""
    return " ".join(text.split())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def table(rows: Sequence[dict[str, Any]], columns: Sequence[str], as_json: bool) -> None:
    if as_json:
        for row in rows:
            terminal.say_json(row)
        return
    say_table([name.replace("_", " ") for name in columns], ([_cell(row.get(n)) for n in columns] for row in rows))


def webfeeds(feeds: Sequence[dict[str, Any]], as_json: bool) -> None:
    table(feeds, ["id", "title", "state", "count", "last_success", "url", "last_error"], as_json)
    for feed in feeds:
        if feed["set_aside"]:
            terminal.note(line(f"{feed['title']}: {set_aside_note(feed['set_aside'])}"))


def _cell(value: str | int | list[str] | None) -> str | int:
    return ",".join(value) if isinstance(value, list) else "-" if value is None else value


def event(shown: Notification | Gap, as_json: bool) -> None:
    if isinstance(shown, Gap):
        terminal.warn("some documents expired before they were read; going on from the oldest that is kept")
        if as_json:
            terminal.say_json({"gap": True})
    elif as_json:
        terminal.say_json(shown.model_dump(exclude_none=True))
    else:
        by = "/".join(filter(None, (shown.publisher, shown.source)))
        when = f"{shown.published_at[:10]} {shown.published_at[11:19]}Z"
        terminal.say(line(f"{when} {shown.title or shown.document} (from {by}{shown.language_note})"))
        details = {"like": shown.interest, "why": shown.reason, "says": shown.preview}
        if isinstance(shown, InboxItem):
            names = "; ".join(match.name or match.subject for match in shown.subscriptions)
            details["for"] = names if shown.unread else f"{names} (read)"
        details["get"] = shown.url or f"likewire fetch {shown.id}"
        details["mark"] = f"likewire mark {shown.id} right|wrong"
        for label, text in details.items():
            if text:
                terminal.say(f"    {label:<6}{line(text)}")


def interests(profile: Profile) -> None:
    terminal.note(f"Found {counted(len(profile.interests), 'interest')}:")
    for interest in profile.interests:
        keywords = ", ".join(interest.keywords[:KEYWORDS_SHOWN])
        terminal.note(f"    {heading(interest)}: {keywords}")


def heading(interest: Interest) -> str:
    return f"{interest.name} ({counted(interest.size, 'example') if interest.size else 'added keywords'})"


def disclosed(entry: OutboxEntry, as_json: bool, held: dict[str, Any] | None = None) -> None:
    fields = entry.described(held)
    if as_json:
        terminal.say_json(fields)
        return
    terminal.say(line(fields.pop("path")))
    if "hashed" in fields:
        fields["hashed"] = hashes_line(fields["hashed"])
    for name, value in fields.items():
        if value:
            terminal.say(f"    {name:<10}{line(', '.join(value) if isinstance(value, list) else str(value))}")


def traffic(used: ByteCounts) -> str:
    return f"{used.sent:,} bytes sent and {used.received:,} received"


def largest_topics(stream: dict[str, Any]) -> list[dict[str, Any]]:
    """Those of a described stream that have any codes, the largest first."""
    return sorted((topic for topic in stream["topics"] if topic["share"]), key=lambda topic: -topic["share"])
