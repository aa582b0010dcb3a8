"""The HTTP interface for asyncio. `Client` runs this same class, so every rule lives here once."""

import asyncio
import secrets
import warnings
from collections.abc import AsyncGenerator, Callable, Collection, Iterable, Sequence
from contextlib import aclosing
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO, Any, Literal
from urllib.parse import quote

import httpx

from likewire import limits
from likewire.backoff import Backoff, OnRetry
from likewire.client import local
from likewire.client.events import Event, EventParser, FeedGap, Gap, Heartbeat, interpret
from likewire.client.fetching import fetch_shared
from likewire.client.models import ModelCache, ModelLoader
from likewire.client.publishing import Publication, batches, item_bytes, packed, publication_bytes
from likewire.client.sent import SentCodes
from likewire.client.streams import StreamLoader
from likewire.client.transport import RETRY_HEADER, TIMEOUT_SECONDS, Refused, Transport
from likewire.messages.batch import Item
from likewire.messages.packing import MSGPACK, pack
from likewire.messages.pages import (
    CodePage,
    FeedPage,
    InboxItem,
    InboxPage,
    Notification,
    PublishedDocument,
    PublishedPage,
    WithdrawalPage,
)
from likewire.model import Model
from likewire.model_file.stream import Stream
from likewire.profile import Profile
from likewire.profile_updates import updated_profile
from likewire.progress import Progress, silent
from likewire.space_models import SpaceModels, set_aside_note
from likewire.text.language import coverage_warning
from likewire.user_folders import cache_folder

Json = dict[str, Any]
Since = Literal["now", "earliest"]

_PACKED = {"Content-Type": MSGPACK}


class AsyncClient(Transport):
    """A connection to one server, with one token. Both default to LIKEWIRE_URL and LIKEWIRE_TOKEN, then to `serve`'s.

    A call is retried for `patience` seconds and then raises `Unreachable`. A refusal raises `Refused` at once.
    With `keep_links`, a document that is published again with no url keeps the one that it has.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        patience: float = 60,
        on_retry: OnRetry | None = None,
        cache: Path | None = None,
        keep_links: bool = False,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        super().__init__(*local.locate(url, token), patience, on_retry, transport)
        cache = cache or cache_folder()
        self._models = ModelLoader(self, ModelCache(cache))
        self._streams = StreamLoader(self._download_stream, self._models, cache)
        self._languages: dict[str | None, dict[str, str]] = {}  # by the digest of the latest that were fetched
        self._sent = SentCodes()
        self.keep_links = keep_links

    async def _json(self, method: str, path: str, **options: Any) -> Json:
        answer: Json = (await self.request(method, path, **options)).json()
        return answer

    async def _delete(self, path: str) -> None:
        try:
            await self.request("DELETE", path)
        except Refused as refusal:
            if not (refusal.status == 404 and refusal.retried):
                raise

    # Models

    async def model(self, id: str | None = None) -> Model:
        """A model of the server's; by default the active one."""
        return await self._models.get(id or await self.active_model())

    async def active_model(self) -> str:
        """The id that the server's latest answer gave. Learning of a new model so costs no request."""
        return self._active_model or str((await self.describe_model())["id"])

    async def space_models(self) -> SpaceModels:
        """The space's model for each language. It costs a request only where they are several, and have changed."""
        active = await self.active_model()
        if (digest := self._languages_digest) is None:
            return SpaceModels({"": active}, self.model)
        if digest not in self._languages:
            items = (await self._json("GET", "/v1/languages"))["items"]
            self._languages = {digest: {item["language"]: item["model"] for item in items}}
        return SpaceModels(self._languages[digest], self.model)

    async def describe_model(self, id: str = "current") -> Json:
        return await self._json("GET", _route("models", id), headers={"Accept": "application/json"})

    async def models(self) -> list[Json]:
        return list((await self._json("GET", "/v1/models"))["items"])

    async def push_model(self, model: Model) -> Json:
        headers = {"Content-Type": "application/octet-stream"}
        return await self._json("POST", "/v1/models", content=model.to_bytes(), headers=headers, timeout=300)

    async def activate_model(self, id: str) -> None:
        await self.request("PUT", "/v1/models/current", json={"id": id})
        self._active_model = id

    async def retire_model(self, id: str) -> None:
        await self._delete(_route("models", id))

    # Streams

    async def stream(self, id: str | None = None) -> Stream:
        """The stream that a notification or a batch names; by default the active model's current one."""
        if not id and (model := await self.model()).trained:
            return model.stream()
        return await self._streams.get(None if id == "current" else id)

    async def describe_stream(self, id: str = "current") -> Json:
        """Its `id`, `model`, number of `codes`, and `topics`, each with its `name`, `share` and `keywords`."""
        return await self._json("GET", _route("streams", id), headers={"Accept": "application/json"})

    async def _download_stream(self, id: str) -> bytes:
        return (await self.request("GET", _route("streams", id))).content

    # Publishing

    @property
    def _publishing_headers(self) -> dict[str, str]:
        return _PACKED | ({"Likewire-Keep-Links": "1"} if self.keep_links else {})

    async def publish(
        self, documents: Iterable[Publication], *, deny: Collection[str] = (), send_text: bool = False
    ) -> int:
        """Encode here and send the codes, or with `send_text` the texts. Returns how many the server now has.

        A text that is surely in none of a space's several languages is set aside, with a warning.
        """
        if deny and send_text:
            raise ValueError("words cannot be kept out of a text that is sent whole")
        count = 0
        set_aside = 0
        for batch in batches(documents, publication_bytes):
            set_aside += await (self.publish_texts(batch) if send_text else self._encode_and_send(batch, deny))
            count += len(batch)
        if set_aside:
            warnings.warn(set_aside_note(set_aside), stacklevel=2)
        return count - set_aside

    async def publish_texts(self, batch: Sequence[Publication]) -> int:
        """One request. Returns how many the server set aside."""
        answer = await self._json("POST", "/v1/documents", content=_items(batch), headers=self._publishing_headers)
        return int(answer.get("set_aside", 0))

    async def _encode_and_send(self, batch: list[Publication], deny: Collection[str]) -> int:
        while True:
            space = await self.space_models()
            ids = await space.ids_for([document.text for document in batch])
            plan = []
            for id in dict.fromkeys(ids):
                own = [each for each, its in zip(batch, ids, strict=True) if its == id]
                if id is None:  # the empty code matches nothing, and ends an earlier revision
                    own = [replace(each, text="") for each in own]
                plan += await asyncio.to_thread(self._sent.plan, own, await space.load(id or space.active), deny)
            if not await self._sent.send(self, plan):
                return ids.count(None)

    async def publish_codes(self, items: Iterable[Item], model: str, *, retry: bool = False) -> None:
        """Send codes as they are. `retry` says that an earlier call with the same codes may have landed."""
        headers = self._publishing_headers | ({RETRY_HEADER: "1"} if retry else {})
        for batch in batches(items, item_bytes):
            await self.request("POST", "/v1/codes", content=packed(batch, model), headers=headers)

    async def withdraw(self, documents: Iterable[str | Item]) -> None:
        """Take documents out of the feeds: ids, or items with an id, a source and a version."""
        items = (Item(d) if isinstance(d, str) else Item(d.id, None, d.source, d.version) for d in documents)
        for batch in batches(items, item_bytes):
            await self.request("POST", "/v1/withdrawals", content=_items(batch), headers=_PACKED)

    async def published(self) -> AsyncGenerator[PublishedDocument, None]:
        """The principal's documents that are in the feeds, newest first."""
        after = None
        while True:
            page = PublishedPage.checked(await self._json("GET", "/v1/documents", params={"after": after}))
            for document in page.items:
                yield document
            if (after := page.next) is None:
                return

    # Subscribing

    async def subscribe(
        self,
        profile: Profile | Sequence[str],
        *,
        name: str | None = None,
        since: Since | None = None,
        deliver: str | Json | None = None,
    ) -> Json:
        """Subscribe with a profile, or with example texts, which are reduced to a profile here and never sent."""
        body = {"profile": await self._profile(profile, {})} | ({"name": name} if name else {})
        if since:
            body["since"] = since
        if deliver:
            body["deliver"] = _target(deliver)
        return await self._json(
            "POST", "/v1/subscriptions", json=body, headers={"Idempotency-Key": secrets.token_urlsafe(16)}
        )

    async def change_subscription(
        self, id: str, profile: Profile | Sequence[str], *, name: str | None = None, backfill: bool = False
    ) -> Json:
        """With texts, the subscription keeps its options; a profile brings its own. Either way it keeps its marks."""
        stored = (await self.subscription(id))["profile"] if isinstance(profile, Sequence) else {}
        body: Json = {"profile": await self._profile(profile, stored)} | ({"name": name} if name else {})
        if backfill:
            body["since"] = "earliest"
        return await self._json("PUT", _route("subscriptions", id), json=body)

    async def edit_subscription(self, /, id: str, **changes: Any) -> Json:
        """Change its `name` or options, or `add` and `remove` examples, with no need of the others. All else stays.

        An example is what `Model.example` gives. A text in its place is sent whole.
        """
        return await self._json("PATCH", _route("subscriptions", id), json=changes)

    async def _profile(self, profile: Profile | Sequence[str], stored: Json) -> Json:
        if isinstance(profile, Sequence):
            texts = [profile] if isinstance(profile, str) else list(profile)
            model, examples, _ = await (await self.space_models()).recipe(texts, {})
            profile = await asyncio.to_thread(updated_profile, model, examples, stored, {})
            if warning := await asyncio.to_thread(coverage_warning, model, examples):
                warnings.warn(warning, stacklevel=3)
        return profile.to_dict()

    async def search(self, profile: "Profile | Sequence[str]", *, limit: int = 20) -> list[Json]:
        """The kept documents that are most like a profile or some example texts, best first."""
        body = {"profile": await self._profile(profile, {}), "limit": limit}
        items: list[Json] = (await self._json("POST", "/v1/searches", json=body))["items"]
        return items

    async def subscription(self, id: str, *, unread: bool = False) -> Json:
        """With `unread`, it also has that count and its `read` position."""
        return await self._json("GET", _route("subscriptions", id), params={"unread": unread})

    async def subscriptions(self, *, unread: bool = False) -> AsyncGenerator[Json, None]:
        """The principal's own; for an operator, all in the space."""
        after = None
        while True:
            page = await self._json("GET", "/v1/subscriptions", params={"after": after, "unread": unread})
            for subscription in page["items"]:
                yield subscription
            if (after := page["next"]) is None:
                return

    async def unsubscribe(self, id: str) -> None:
        await self._delete(_route("subscriptions", id))

    async def deliver(self, subscription: str, target: str | Json | None) -> Json:
        """Have the server push it: to an Apprise URL, to a `deliver` object, or nowhere. Returns the target."""
        body = {"deliver": None if target is None else _target(target)}
        # Not sent twice, since only the first answer holds a webhook's secret.
        changed = await self._json("PATCH", _route("subscriptions", subscription), json=body, repeatable=False)
        return dict(changed.get("deliver", {}))

    async def delivery(self, subscription: str) -> Json:
        return await self._json("GET", _route("subscriptions", subscription, "delivery"))

    async def test_delivery(self, subscription: str) -> None:
        """Returns once the target has taken a test message. Otherwise `Refused` says why it has not."""
        await self.request("POST", _route("subscriptions", subscription, "delivery", "test"), repeatable=False)

    async def failing_deliveries(self) -> Json:
        """Their `count`, and the first 1,000 as `items`."""
        return await self._json("GET", "/v1/deliveries/failing")

    async def atom(self, subscription: str) -> str:
        """The secret address of its Atom feed."""
        answer = await self._json("POST", _route("subscriptions", subscription, "atom"))
        return f"{self.url.rstrip('/')}{answer['path']}"

    async def end_atom(self, subscription: str) -> None:
        await self._delete(_route("subscriptions", subscription, "atom"))

    async def mark(self, subscription: str, notification: str, right: bool) -> None:
        """Tell a subscription that the notification with this id was right or wrong. It learns from that."""
        await self.request("PUT", _route("subscriptions", subscription, "marks", notification), json={"right": right})

    async def unmark(self, subscription: str, notification: str) -> None:
        """Take a mark back, so that the profile is as if it had never been made."""
        await self._delete(_route("subscriptions", subscription, "marks", notification))

    async def feed(self, subscription: str, after: str | None = None, limit: int = limits.PAGE_ITEMS.most) -> FeedPage:
        """One page. One with no items means that the reader is up to date."""
        path = _route("subscriptions", subscription, "feed")
        return FeedPage.model_validate(await self._json("GET", path, params={"after": after, "limit": limit}))

    async def unread(self, subscription: str, after: str | None = None) -> AsyncGenerator[Event, None]:
        """As `events`, but it ends, with a heartbeat, once the reader is up to date."""
        while True:
            page = await self.feed(subscription, after)
            if page.gap:
                yield Gap()
            for notification in page.items:
                yield notification
            yield Heartbeat(after := page.cursor)
            if not page.items:
                return

    async def events(self, subscription: str, after: str | None = None) -> AsyncGenerator[Event, None]:
        """Notifications, heartbeats and gaps for ever, each once, however often the connection drops."""
        backoff = Backoff()
        while True:
            parser = EventParser()
            headers = {"Last-Event-ID": after} if after else {}
            async with aclosing(self.chunks(_route("subscriptions", subscription, "events"), headers)) as on:
                async for chunk in on:
                    for event in filter(None, map(interpret, parser.feed(chunk))):
                        after = event.cursor or after
                        backoff.reset()
                        yield event
            await backoff.wait("the stream ended")

    async def notifications(
        self, subscription: str, after: str | None = None, *, on_gap: Callable[[Gap], None] | None = None
    ) -> AsyncGenerator[Notification, None]:
        """The notifications among `events`. A gap raises `FeedGap`, unless `on_gap` takes it."""
        async with aclosing(self.events(subscription, after)) as events:
            async for event in events:
                if isinstance(event, Notification):
                    yield event
                elif isinstance(event, Gap):
                    if on_gap is None:
                        raise FeedGap("documents expired before they were read; pass on_gap to go on past them")
                    on_gap(event)

    async def inbox_page(
        self, before: str | None = None, *, limit: int = 50, subscription: str | None = None, unread: bool = False
    ) -> InboxPage:
        """What the principal's subscriptions have matched, newest first. Pass its `next` as `before` for the rest."""
        params = {"before": before, "limit": limit, "subscription": subscription, "unread": unread}
        return InboxPage.checked(await self._json("GET", "/v1/inbox", params=params))

    async def inbox(
        self, before: str | None = None, *, page_size: int = 200, subscription: str | None = None, unread: bool = False
    ) -> AsyncGenerator[InboxItem, None]:
        """The items of every page."""
        while True:
            page = await self.inbox_page(before, limit=page_size, subscription=subscription, unread=unread)
            for item in page.items:
                yield item
            if (before := page.next) is None:
                return

    async def mark_read(self, cursor: str, subscription: str | None = None) -> None:
        """Everything up to the cursor is read: in that subscription, or else in all of the principal's."""
        path = "/v1/inbox/read" if subscription is None else _route("subscriptions", subscription, "read")
        await self.request("PUT", path, json={"cursor": cursor})

    async def withdrawals(self, after: str | None = None, *, wait: float = 0) -> WithdrawalPage:
        """The space's since a cursor, or from now on. `wait` holds an empty answer back for so long."""
        params = {"after": after, "wait": wait or None}
        answer = await self._json("GET", "/v1/withdrawals", params=params, timeout=TIMEOUT_SECONDS + wait)
        return WithdrawalPage.checked(answer)

    async def codes(
        self, after: str | None = None, *, limit: int = limits.PAGE_ITEMS.most, wait: float = 0
    ) -> CodePage:
        """The space's codes, for matching here. `after` may be "now"; `wait` holds an empty answer back for so long."""
        params = {"after": after, "limit": limit, "wait": wait or None}
        answer = await self.request("GET", "/v1/codes", params=params, timeout=TIMEOUT_SECONDS + wait)
        return CodePage.from_bytes(answer.content)

    async def fetch(
        self, publisher: str, document: str, into: IO[bytes], *, source: str | None = None, wait: float = 15,
        progress: Progress = silent,
    ) -> str:  # fmt: skip
        """Get a shared file from its agent, which has `wait` seconds to answer. Returns its ending, as ".pdf"."""
        return await fetch_shared(self, publisher, document, source, into, wait, progress)

    # Web feeds

    async def follow(self, url: str, *, title: str | None = None) -> Json:
        """Have the server follow a web feed, or the one that a page names. Returns it as `webfeeds` lists it."""
        return await self._json("POST", "/v1/webfeeds", json={"url": url, "title": title})

    async def follow_opml(self, text: str) -> Json:
        """The feeds that are now followed, as `items`, and those that cannot be, as `skipped`."""
        return await self._json("POST", "/v1/webfeeds", json={"opml": text})

    async def webfeeds(self) -> list[Json]:
        return list((await self._json("GET", "/v1/webfeeds"))["items"])

    async def webfeeds_opml(self) -> str:
        return (await self.request("GET", "/v1/webfeeds/opml")).text

    async def pause_webfeed(self, id: str, *, paused: bool = True) -> Json:
        return await self._json("PATCH", _route("webfeeds", id), json={"paused": paused})

    async def unfollow(self, id: str) -> None:
        await self._delete(_route("webfeeds", id))

    # Tokens

    async def whoami(self) -> Json:
        return await self._json("GET", "/v1/whoami")

    async def create_token(
        self, principal: str, roles: Iterable[str], space: str | None = None, *, new_principal: bool = False
    ) -> Json:
        """With `new_principal`, a name that has a token or a subscription is refused."""
        body: Json = {"principal": principal, "roles": list(roles)} | ({"space": space} if space else {})
        if new_principal:
            body["new_principal"] = True
        return await self._json("POST", "/v1/tokens", json=body, repeatable=False)

    async def tokens(self, space: str | None = None) -> list[Json]:
        return list((await self._json("GET", "/v1/tokens", params={"space": space}))["items"])

    async def revoke_token(self, id: str) -> None:
        await self._delete(_route("tokens", id))


def _target(deliver: str | Json) -> Json:
    return {"to": "apprise", "url": deliver} if isinstance(deliver, str) else deliver


def _route(*segments: str) -> str:
    # Dots are escaped too, or an id of ".." would name another route.
    return "/v1/" + "/".join(quote(segment, safe="").replace(".", "%2E") for segment in segments)


def _items(batch: Sequence[Item | Publication]) -> bytes:
    return pack({"items": [{k: v for k, v in asdict(item).items() if v is not None} for item in batch]})
