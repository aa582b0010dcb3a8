"""likewire publish"""

import asyncio
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from likewire.agent.disclosure import Disclosure, deny_list
from likewire.agent.offers import as_sent_before, check_link, offers_of, place_of
from likewire.agent.outbox import OutboxEntry
from likewire.agent.publisher import Offer, Publisher, is_refused, state_path
from likewire.agent.state import State
from likewire.client.asynchronous import AsyncClient
from likewire.client.local import state_folder
from likewire.client.publishing import batches
from likewire.errors import InputError
from likewire.explaining import explained
from likewire.model_file.codec import EMPTY_CODE
from likewire.space_models import set_aside_note
from likewire_services.app.cli.common import connection, display, flags, inputs, parsing, terminal

_TIMEOUT_SECONDS = 60


def publish(
    context: typer.Context,
    paths: Annotated[list[Path] | None, typer.Argument(help="Files and folders.", show_default=False)] = None,
    titles: display.Titles = False,
    preview: display.Previews = False,
    link: Annotated[
        str | None, typer.Option(metavar="URL", help="Where each PATH is on the web. Notifications lead there.")
    ] = None,
    keep_links: Annotated[
        bool, typer.Option("--keep-links", help="A document that gets no link now keeps the one that it has.")
    ] = False,
    deny: display.Deny = None,
    deny_file: display.DenyFile = None,
    send_text: Annotated[
        bool, typer.Option("--send-text", help="Send the whole text, for the server to encode.")
    ] = False,
    thin: Annotated[
        bool,
        typer.Option("--thin", help="Fetch only the keyword lists needed. A pks code may then name another topic."),
    ] = False,
    language: flags.TextLanguage = None,
    source: Annotated[str | None, typer.Option(help="The device that these documents come from.")] = None,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Take these documents out of the feeds.")] = False,
    dry_run: display.DryRun = False,
    feed: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="Follow a web feed, with its titles and links. May be repeated."),
    ] = None,
    every: Annotated[float, typer.Option(min=0.1, metavar="SECONDS", help="How often to look at the feeds.")] = 900,
    once: Annotated[bool, typer.Option("--once", help="Look at the feeds once.")] = False,
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """Encode documents here and publish their codes, under ids that name nothing.

    Running it again notifies no one of what has not changed.
    """
    if bool(paths) == bool(feed):
        raise typer.BadParameter("give either files and folders, or --feed URL")
    if feed:
        parsing.refuse(context, "--withdraw --link", "with --feed: it is for files")
    else:
        parsing.refuse(context, "--every --once", "without --feed")
    if once or dry_run:
        parsing.refuse(context, "--every", "with --once or --dry-run")
    if withdraw:
        parsing.refuse(
            context,
            "--titles --preview --link --keep-links --deny --deny-file --send-text --thin --language",
            "with --withdraw",
        )
    if send_text:
        parsing.refuse(context, "--thin --language", "with --send-text, which needs no model")
    check_link(link)
    if send_text and (deny or deny_file or dry_run):
        raise typer.BadParameter("--send-text discloses every word, so it cannot go with a deny-list or --dry-run")
    disclosure = Disclosure(titles or bool(feed), preview, deny_list(deny or (), deny_file))

    async def run() -> None:
        async with connection.connect_async(url, token, _TIMEOUT_SECONDS) as client:
            client.keep_links = keep_links
            kept = await state_path(client, state_folder(), source)
            with closing(State(kept, scratch=dry_run)) as state:
                publisher = Publisher(client, state, disclosure, source, thin, language)
                job = _Job(client, publisher, send_text, dry_run, as_json)
                if feed:
                    await job.follow(state, feed, None if once or dry_run else every)
                elif withdraw:
                    await job.withdraw(paths or [])
                else:
                    offers = offers_of(inputs.stream_documents(paths or []), paths or [], link, deny_file)
                    await job.publish(as_sent_before(offers, state) if send_text else offers)

    (connection.until_stopped if feed and not once else asyncio.run)(run())


@dataclass
class _Job:
    client: AsyncClient
    publisher: Publisher
    send_text: bool
    dry_run: bool
    as_json: bool

    async def _send(self, offers: list[Offer], resend: bool = True) -> list[OutboxEntry]:
        if self.dry_run:
            entries = await self.publisher.prepare(offers)
        elif self.send_text:
            entries = await self.publisher.publish_texts(offers)
        else:
            entries = await self.publisher.publish(offers, resend=resend)
        for offer, entry in zip(offers, entries, strict=True):
            if self.dry_run:
                model = await self.client.model(entry.model)
                held = explained(model, entry.code, offer.document.text, self.publisher.deny) if entry.code else None
                display.disclosed(entry, self.as_json, held)
            elif self.as_json and (resend or entry.status != "sent"):
                display.disclosed(entry, as_json=True)
        return entries

    async def publish(self, offers: Iterator[Offer]) -> None:
        count = 0
        unchanged = 0
        blank = 0
        text_bytes = 0
        code_bytes = 0
        with terminal.showing_progress() as progress:
            for batch in batches(offers, lambda offer: len(offer.document.text) // 4):
                entries = await self._send(batch)
                count += sum(not is_refused(entry) for entry in entries)
                unchanged += sum(entry.status == "sent" for entry in entries)
                blank += sum(entry.code == EMPTY_CODE for entry in entries)
                text_bytes += sum(len(offer.document.text.encode(errors="replace")) for offer in batch)
                code_bytes += sum(len(entry.code or b"") for entry in entries)
                progress("Publishing", count, 0)
        if set_aside := self.publisher.take_set_aside():
            if not count and not self.dry_run:
                raise InputError(f"nothing was published: {set_aside_note(set_aside)}", code="wrong_language")
            terminal.warn(set_aside_note(set_aside))
        if self.send_text:
            count -= set_aside
        elif blank := max(blank - set_aside, 0):
            wordless = f"no word of {display.counted(blank, 'document')} is known to the model and not denied"
            if not count and not self.dry_run:
                raise InputError(f"{wordless}, so nothing was published", code="no_known_words")
            terminal.warn(f"{wordless}. Such a document matches nothing, and a new one is not published")
        if not self.dry_run:
            same = f" ({unchanged:,} unchanged)" if unchanged else ""
            codes = "" if self.send_text else f" as {code_bytes:,} bytes of codes"
            terminal.note(f"Published {display.counted(count, 'document')}{same}: {text_bytes:,} bytes of text{codes}.")
            terminal.note(f"Used {display.traffic(self.client.traffic)}.")

    async def withdraw(self, paths: list[Path]) -> None:
        entries = await self.publisher.withdraw([place_of(path) for path in paths], dry_run=self.dry_run)
        if not entries:
            raise InputError("nothing from there is published, as far as this device knows", code="not_published")
        for entry in entries if self.dry_run or self.as_json else ():
            display.disclosed(entry, self.as_json)
        if not self.dry_run:
            terminal.note(f"Withdrew {display.counted(len(entries), 'document')}.")

    async def follow(self, state: State, urls: list[str], every: float | None) -> None:
        from likewire.agent.web_feeds import FeedPublisher, poll

        async def send(offers: list[Offer]) -> None:
            if offers:
                await self._send(offers, resend=False)

        def report(feed: str, published: int, held: int) -> None:
            set_aside = self.publisher.take_set_aside()
            if not self.dry_run:
                terminal.note(f"Published {published - set_aside:,} of the {display.counted(held, 'item')} in {feed}")
            if set_aside:
                terminal.warn(set_aside_note(set_aside))

        with closing(FeedPublisher(state, self.publisher.outbox, send, everything=self.dry_run)) as publisher:
            await poll(urls, every, publisher, report, terminal.note)
