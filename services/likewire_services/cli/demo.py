"""likewire demo"""

import asyncio
import os
import secrets
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator
from contextlib import aclosing, contextmanager
from importlib import resources
from pathlib import Path

from likewire.client.asynchronous import AsyncClient
from likewire.client.local import URL_FILE
from likewire.client.publishing import Publication
from likewire.errors import Unavailable
from likewire.messages.pages import Notification
from likewire_services.cli import flags, showing
from likewire_services.cli.terminal import say
from likewire_services.runtime.signals import interrupt, on_stop

app = flags.new_app()

_PATIENCE_SECONDS = 120

_NEXT = """
With your own documents:
    likewire serve                    in one terminal
    likewire subscribe MY_FOLDER      in another
    likewire publish OTHER_FOLDER     in a third"""


@app.command(no_args_is_help=False)
def demo() -> None:
    """Start a server, subscribe with a few documents, publish others, and show what arrives. Nothing is kept."""
    samples = tomllib.loads(resources.files(__package__).joinpath("demo.toml").read_text("utf-8"))
    notes, published = (
        {s["title"]: f"{s['title']}\n\n{s['text']}" for s in samples[k]} for k in ("notes", "published")
    )
    token = secrets.token_urlsafe(32)
    say("likewire tells you when a document like yours appears, though no document leaves its owner.\n")
    with (
        on_stop(interrupt),  # so that the server is stopped too
        tempfile.TemporaryDirectory(prefix="likewire-demo-") as folder,
        _server(Path(folder), token) as url,
    ):
        say(f"1. A server is running at {url}, with the starter model.\n")
        asyncio.run(_show(url, token, Path(folder, "cache"), notes, published))
    say(_NEXT)


@contextmanager
def _server(folder: Path, token: str) -> Iterator[str]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LIKEWIRE_")}
    command = [sys.executable, "-P", "-m", "likewire_services", "serve", "--data", str(folder / "data"), "--port", "0"]
    log, address = folder / "log", folder / "data" / URL_FILE
    with log.open("wb") as output:
        server = subprocess.Popen(
            command, env=environment | {"LIKEWIRE_OPERATOR_TOKEN": token}, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (url := address.read_text().strip() if address.exists() else ""):
            if server.poll() is not None or time.monotonic() > deadline:
                raise Unavailable(f"the server did not start:\n{log.read_text(errors='replace')[-2000:]}")
            time.sleep(0.05)
        yield url
    finally:
        server.kill()  # its data is about to be deleted
        server.wait()


async def _show(url: str, token: str, cache: Path, notes: dict[str, str], published: dict[str, str]) -> None:
    async with AsyncClient(url, token, patience=_PATIENCE_SECONDS) as operator:
        await operator.request("GET", "/readyz")
        tokens = [await operator.create_token(role, [role]) for role in ("subscriber", "publisher")]
    async with (
        AsyncClient(url, tokens[0]["token"], cache=cache) as subscriber,
        AsyncClient(url, tokens[1]["token"], cache=cache) as publisher,
    ):
        subscription = await _subscribe(subscriber, notes)
        documents = {f"doc-{number:04}": title for number, title in enumerate(published, 1)}
        async with aclosing(subscriber.events(subscription)) as stream:
            await anext(stream)  # a heartbeat: the stream is open, and up to date
            sent = await _publish(publisher, {id: (title, published[title]) for id, title in documents.items()})
            say("4. The subscriber's stream brings the matches, each with its reason.")
            due = {notification.document for notification in (await subscriber.feed(subscription)).items}
            count = len(due)
            while due:
                if isinstance(event := await anext(stream), Notification):
                    due.discard(event.document)
                    say(f"     {event.document}  {documents[event.document]}")
                    say(f"               like  {event.interest}\n               why   {showing.reason(event)}")
    text_bytes = sum(len(text.encode()) for text in published.values())
    say(f"\n{showing.counted(count, 'notification')} for {len(published)} documents.")
    say(f"The publisher sent {sent:,} bytes, HTTP headers included, for {text_bytes:,} bytes of text.")


async def _subscribe(client: AsyncClient, notes: dict[str, str]) -> str:
    say(f"2. A subscriber has {len(notes)} notes:")
    for title in notes:
        say(f"     {title}")
    profile = (await client.model()).profile(list(notes.values()))
    say(f"   Their device finds {showing.counted(len(profile.interests), 'interest')}, and sends only keywords:")
    for interest in profile.interests:
        say(f"     {', '.join(interest.keywords[:8])}")
    before, subscription = client.traffic.sent, await client.subscribe(profile)
    say(f"   That profile took {client.traffic.sent - before:,} bytes, once.\n")
    return str(subscription["id"])


async def _publish(client: AsyncClient, documents: dict[str, tuple[str, str]]) -> int:
    """The bytes that it took."""
    model = await client.model()
    say(f"3. A publisher has {len(documents)} documents. Of each it sends an id and a code: no text, not even a title.")
    for id, (title, text) in documents.items():
        say(f"     {id}  {model.encode(text).hex():<{2 * model.budget}}  {title}")
    say()
    before = client.traffic.sent
    await client.publish(Publication(id, text) for id, (_, text) in documents.items())
    return client.traffic.sent - before
