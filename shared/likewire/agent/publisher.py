"""Publishing through an outbox in one go, as `likewire publish` does: it may be run again at any time, at no cost."""

import asyncio
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from likewire.agent.continuity import carried_over
from likewire.agent.disclosure import Disclosure
from likewire.agent.outbox import Outbox, OutboxEntry
from likewire.agent.state import State, fingerprint
from likewire.client.asynchronous import AsyncClient
from likewire.client.encoders import Encoder, encoders_for
from likewire.client.publishing import Publication, batches, publication_bytes
from likewire.client.thin import ThinModel
from likewire.model_file.codec import EMPTY_CODE
from likewire.model_file.vocabulary import Vocabulary
from likewire.text.document import Document

SENT_AS_TEXT = "text"  # in place of a digest


class Offer(NamedTuple):
    place: str
    document: Document
    url: str | None = None
    file: Sequence[Document] = ()  # with the first offer of a file, all its documents
    language: str = ""  # as its web feed declares


def is_refused(entry: OutboxEntry) -> bool:
    """One with no word would match nothing. It is sent only to take the place of a code that had some."""
    return entry.code == EMPTY_CODE and not entry.disclosed


class _NoModel(NamedTuple):
    """For texts that the server encodes."""

    language: str
    id: str = ""
    vocabulary: Vocabulary = Vocabulary(b"")

    def encode_many(self, texts: Iterable[str], deny: Iterable[str] = ()) -> list[bytes]:
        return [b"" for _ in texts]


async def state_path(client: AsyncClient, states: Path, source: str | None) -> Path:
    """Documents belong to a space, a principal and a source, so each of those has an outbox of its own."""
    me = await client.whoami()
    return states / f"publish-{fingerprint(me['space'], me['principal'], source)[:16]}.db"


class Publisher:
    def __init__(
        self,
        client: AsyncClient,
        state: State,
        disclosure: Disclosure,
        source: str | None = None,
        thin: bool = False,
        language: str | None = None,
    ) -> None:
        """With `thin`, only those parts of a model are fetched that the texts need. `language` spares detection."""
        self._client = client
        self._db = state.db
        self._thin = thin
        self._thin_encoders: dict[str, Encoder] = {}
        self._language = language
        self._set_aside: set[tuple[str, str]] = set()
        self._set_aside_by_server = 0
        self.deny = disclosure.deny
        self.outbox = Outbox(state, disclosure, source)
        self.outbox.set_server(client.url)

    def take_set_aside(self) -> int:
        """How many were surely in a language that the space lacks, since the last call."""
        count = len(self._set_aside) + self._set_aside_by_server
        self._set_aside.clear()
        self._set_aside_by_server = 0
        return count

    async def _encoder(self, id: str) -> Encoder:
        if not self._thin:
            return await self._client.model(id)
        loop = asyncio.get_running_loop()

        def get(route: str) -> bytes:  # called only from the threads that encode
            return asyncio.run_coroutine_threadsafe(self._client.request("GET", route), loop).result().content

        if id not in self._thin_encoders:
            self._thin_encoders[id] = await asyncio.to_thread(ThinModel, id, get)
        return self._thin_encoders[id]

    async def prepare(self, offers: Sequence[Offer]) -> list[OutboxEntry]:
        """What would be sent."""
        space = await (await self._client.space_models()).only(self._language)
        ids = await space.ids_for([offer.document.text for offer in offers], [offer.language for offer in offers])
        self._set_aside |= {(offer.place, offer.document.id) for offer, id in zip(offers, ids, strict=True) if not id}
        encoders = await encoders_for(ids, space.active, self._encoder)
        return await asyncio.to_thread(list, map(self._entry_for, offers, encoders))

    def _entry_for(self, offer: Offer, model: Encoder) -> OutboxEntry:
        if offer.file and (carried := carried_over(self.outbox, offer.place, offer.file, model, offer.url)):
            self._put(carried)
        return self.outbox.prepare(offer.place, offer.document, model, offer.url)

    async def publish(self, offers: Sequence[Offer], *, resend: bool = True) -> list[OutboxEntry]:
        """Each offer's entry, as it was before it was sent. `resend` repeats what the server should have."""
        entries = await self.prepare(offers)
        due = list({entry.id: entry for entry in entries if resend or entry.status != "sent"}.values())
        while due := [entry for entry in due if not (resend and is_refused(entry))]:
            self._put(due)
            stale = {entry.id for entry in await self.outbox.send(self._client, due)}
            places = [place for place, entry in enumerate(entries) if entry.id in stale]
            due = await self.prepare([offers[place] for place in places]) if places else []
            for place, entry in zip(places, due, strict=True):
                entries[place] = entry
        return entries

    async def publish_texts(self, offers: Sequence[Offer]) -> list[OutboxEntry]:
        """Send the texts themselves. The server knows one that it has had, so only the ids need remembering."""
        language = (await self._client.describe_model())["language"]
        prepared = await asyncio.to_thread(list, (self._entry_for(offer, _NoModel(language)) for offer in offers))
        entries = [
            entry._replace(status="stale", model=None, code=b"", digest=SENT_AS_TEXT, disclosed=True)
            for entry in prepared
        ]
        # A record has another part's entry while its file's stands for it.
        due = [(offer, entry) for offer, entry in zip(offers, entries, strict=True) if entry.part == offer.document.id]
        self._put(entry for _, entry in due)
        publications = (
            Publication(entry.id, offer.document.text, self.outbox.source, None, entry.title, entry.url, entry.preview)
            for offer, entry in due
        )
        for batch in batches(publications, publication_bytes):
            self._set_aside_by_server += await self._client.publish_texts(batch)
        return entries

    async def withdraw(self, paths: Sequence[Path], *, dry_run: bool = False) -> list[OutboxEntry]:
        """Withdraw what was published from these files and folders, which need no longer exist."""
        places = [place for place in self.outbox.places() if any(map(Path(place).is_relative_to, paths))]
        with self._db:
            entries = [entry for place in places for entry in self.outbox.withdraw(place)]
        if not dry_run:
            await self.outbox.send(self._client, entries)
        return entries

    def _put(self, entries: Iterable[OutboxEntry]) -> None:
        with self._db:
            self.outbox.put(entries)
