"""likewire inbox"""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Annotated

import typer

from likewire import limits
from likewire.agent.inbox import Inbox
from likewire.client.blocking import Client
from likewire.client.local import state_folder
from likewire.messages.pages import InboxItem, InboxPage
from likewire_services.app.cli.common import connection, display, flags, terminal
from likewire_services.app.cli.subscribing.subscriptions import find


def inbox(
    which: Annotated[
        str | None, typer.Argument(metavar="[SUBSCRIPTION]", help="An id or a name.", show_default="all of your own")
    ] = None,
    history: Annotated[bool, typer.Option("--all", help="List what has been read too.")] = False,
    limit: Annotated[int, typer.Option(min=0, help="The most documents to list; 0 for no limit.")] = 20,
    mark_read: Annotated[
        bool, typer.Option("--mark-read", help="Then mark them as read on every device, and all older ones too.")
    ] = False,
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """List your unread documents, newest first, each once with the subscriptions that it matched."""
    with connection.connect(url, token) as client, closing(Inbox(state_folder())) as kept:
        subscription = None if which is None else find(client, which)["id"]
        size = min(limit + 1, limits.PAGE_ITEMS.most) if limit else limits.PAGE_ITEMS.most
        first = client.inbox_page(limit=size, subscription=subscription, unread=not history)
        items = _items(client, first, size, subscription, not history)
        count = 0
        for item in islice(items, limit or None):
            display.event(item, as_json)
            kept.keep_listed(item)
            count += 1
        has_more = next(items, None) is not None
        if mark_read:
            client.mark_read(first.cursor, subscription)
    if not count:
        terminal.note("Nothing has matched." if history else "Nothing is unread. --all lists what has been read.")
    elif mark_read:
        terminal.note("Marked as read, with the older ones. --all lists them." if has_more else "Marked as read.")
    elif has_more:
        terminal.note("There are older ones: --limit 0 lists them all.")


def _items(client: Client, first: InboxPage, size: int, subscription: str | None, unread: bool) -> Iterator[InboxItem]:
    yield from first.items
    if first.next:
        yield from client.inbox(first.next, page_size=size, subscription=subscription, unread=unread)
