"""likewire follow"""

import time
from typing import Annotated

import typer

from likewire.client.asynchronous import Json
from likewire.client.blocking import Client
from likewire.client.transport import Refused
from likewire.errors import InputError
from likewire.webfeeds.addresses import redacted
from likewire.webfeeds.sources import opml_of
from likewire_services.app.cli.common import connection, display, flags, terminal

_WAIT_SECONDS = 20


def follow(
    sources: Annotated[
        list[str], typer.Argument(metavar="URL_OR_OPML...", help="Feeds, pages that name theirs, and OPML files.")
    ],
    url: connection.Url = None,
    token: connection.Token = None,
    as_json: flags.AsJson = False,
) -> None:
    """Have the server follow web feeds, and publish their entries in your space. See also `likewire webfeeds`."""
    ids: set[str] = set()
    refusals = []
    with connection.connect(url, token) as client:
        for source in sources:
            try:
                ids.update(feed["id"] for feed in _add(client, source))
            except InputError as error:
                refusals.append(error)
        feeds = _after_first_look(client, ids) if ids else []
    if feeds:
        display.webfeeds(feeds, as_json)
        stories = display.counted(sum(feed["count"] for feed in feeds), "item")
        terminal.note(f"Following {display.counted(len(feeds), 'web feed')}, with {stories} so far.")
        terminal.note(
            "`likewire subscribe FILES` alerts you to those like your own; `likewire webfeeds list` has more."
        )
    if refusals:
        raise InputError("; ".join(map(str, refusals)), code=refusals[0].code)


def _add(client: Client, source: str) -> list[Json]:
    opml = client.run(opml_of(source))
    try:
        if opml is None:
            return [client.follow(source)]
        answer = client.follow_opml(opml)
    except Refused as refusal:
        if refusal.status not in (413, 422):
            raise
        raise InputError(f"{redacted(source) if '://' in source else source}: {refusal}", code=refusal.code) from None
    for skipped in answer["skipped"]:
        terminal.note(display.line(f"skipped feed {skipped['index'] + 1} ({skipped['title']}): {skipped['detail']}"))
    return list(answer["items"])


def _after_first_look(client: Client, ids: set[str]) -> list[Json]:
    """So that a wrong address shows now, and a subscription that comes next finds the entries."""
    deadline = time.monotonic() + _WAIT_SECONDS
    with terminal.showing_progress() as progress:
        while True:
            feeds = [feed for feed in client.webfeeds() if feed["id"] in ids]
            waiting = sum(feed["state"] == "waiting" for feed in feeds)
            if not waiting or time.monotonic() > deadline:
                return feeds
            progress("Reading the feeds", len(feeds) - waiting, len(feeds))
            time.sleep(0.2 + len(feeds) / 500)
