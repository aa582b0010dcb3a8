"""What `likewire demo` does with its server: subscribe, publish, mark, and publish again. It shows what comes."""

import tomllib
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from likewire.client.asynchronous import AsyncClient
from likewire.client.publishing import Publication
from likewire.messages.pages import Notification
from likewire_services.app.cli.common.display import counted, heading
from likewire_services.app.cli.common.terminal import say

_SHOWN_KEYWORDS = 6


class DemoDocument(NamedTuple):
    kind: str
    title: str
    text: str
    wanted: bool = False

    @property
    def whole(self) -> str:
        return f"{self.title}\n\n{self.text}"

    @property
    def line(self) -> str:
        return f"{self.kind:<10}{self.title}"


async def tour(url: str, token: str, cache: Path, timeout: float) -> None:
    samples = tomllib.loads(resources.files(__package__).joinpath("demo.toml").read_text("utf-8"))
    notes, first, later = ([DemoDocument(**fields) for fields in samples[name]] for name in ("notes", "first", "later"))
    async with AsyncClient(url, token, patience=timeout) as operator:
        await operator.request("GET", "/readyz")
        tokens = [await operator.create_token(role, [role]) for role in ("subscriber", "publisher")]
    async with (
        AsyncClient(url, tokens[0]["token"], cache=cache) as subscriber,
        AsyncClient(url, tokens[1]["token"], cache=cache) as publisher,
    ):
        steps = _Steps(subscriber, publisher)
        await steps.subscribe(notes, samples["typed"], samples["meaning"])
        await steps.show_codes(first)
        await steps.publish(first)
        say("4. The subscriber is notified, and told why:")
        found = await steps.read(first)
        if found:
            await steps.mark(found)
            say(f"6. The publisher sends {len(later)} more:")
            await steps.publish(later)
            await steps.compare(await steps.read(later), later)
        steps.show_cost()


class _Steps:
    def __init__(self, subscriber: AsyncClient, publisher: AsyncClient) -> None:
        self._subscriber = subscriber
        self._publisher = publisher
        self._subscription = ""
        self._unmarked = ""  # a second subscription with the same profile, to tell what the mark changes
        self._published: dict[str, DemoDocument] = {}
        self._cursor: str | None = None
        self._sent_bytes = 0

    async def subscribe(self, notes: Sequence[DemoDocument], typed: str, meaning: str) -> None:
        say(f'2. A subscriber has {len(notes)} documents, and also types "{typed}", meaning {meaning}:')
        for note in notes:
            say(f"     {note.line}")
        profile = (await self._subscriber.model()).profile([note.whole for note in notes], keywords=[typed])
        say(f"   Their device finds {counted(len(profile.interests), 'interest')}, and sends only keywords:")
        for interest in profile.interests:
            say(f"     {heading(interest)}")
        say()
        self._subscription = (await self._subscriber.subscribe(profile))["id"]
        self._unmarked = (await self._subscriber.subscribe(profile))["id"]

    async def show_codes(self, samples: Sequence[DemoDocument]) -> None:
        model = await self._publisher.model()
        say(f"3. A publisher has {len(samples)} documents. Of each it sends an id and a code: not even a title.")
        for sample in samples:
            say(f"     {model.encode(sample.whole).hex():<{2 * model.budget}}  {sample.line}")
        say()

    async def publish(self, samples: Sequence[DemoDocument]) -> None:
        new = {f"doc-{number:04}": sample for number, sample in enumerate(samples, len(self._published) + 1)}
        self._published |= new
        before = self._publisher.traffic.sent
        await self._publisher.publish(Publication(id, sample.whole) for id, sample in new.items())
        self._sent_bytes += self._publisher.traffic.sent - before

    async def read(self, samples: Sequence[DemoDocument]) -> list[Notification]:
        """The notifications of these documents, which were just published."""
        page = await self._subscriber.feed(self._subscription, self._cursor)
        self._cursor = page.cursor
        for notification in page.items:
            sample = self._published[notification.document]
            say(f"     {'right' if sample.wanted else 'WRONG':<8}{sample.line}")
            say(f"{'':<13}like      {notification.interest}")
            say(f"{'':<13}why       {', '.join(notification.keywords[:_SHOWN_KEYWORDS])}")
        notified = self._samples_of(page.items)
        for sample in samples:
            if sample.wanted and sample not in notified:
                say(f"     {'missed':<8}{sample.line}")
        right = sum(sample.wanted for sample in notified)
        wanted = sum(sample.wanted for sample in samples)
        say(f"   {counted(len(notified), 'notification')}, {right} right. Of {len(samples)}, {wanted} were wanted.\n")
        return page.items

    async def mark(self, found: Sequence[Notification]) -> None:
        """A wrong one if there is any, and else the weakest."""
        chosen = min(found, key=lambda each: (self._published[each.document].wanted, each.score))
        sample = self._published[chosen.document]
        await self._subscriber.mark(self._subscription, chosen.id, sample.wanted)
        say(f'5. The subscriber marks "{sample.title}" as {"right" if sample.wanted else "wrong"}.\n')

    async def compare(self, found: Sequence[Notification], samples: Sequence[DemoDocument]) -> None:
        marked = self._samples_of(found)
        unmarked = self._samples_of((await self._subscriber.feed(self._unmarked)).items)
        changed = [sample for sample in samples if (sample in marked) != (sample in unmarked)]
        say(f"   Beside the same subscription without the mark, it changed {counted(len(changed), 'outcome')}.")
        for sample in changed:
            say(f"     {'let in' if sample in marked else 'stopped':<8}{sample.line}")
        say()

    def show_cost(self) -> None:
        text_bytes = sum(len(sample.whole.encode()) for sample in self._published.values())
        say(f"The publisher sent {self._sent_bytes:,} bytes, HTTP headers included, for {text_bytes:,} bytes of text.")

    def _samples_of(self, notifications: Sequence[Notification]) -> list[DemoDocument]:
        return [self._published[notification.document] for notification in notifications]
