"""An agent's feed: a subscription on the server, or matching on the device. Either way the cursor is the same."""

import asyncio
import json
from collections.abc import AsyncGenerator, Callable

from likewire.agent.inbox import Inbox
from likewire.agent.marks import NO_SUBSCRIPTION, remember_marks, remembered_marks
from likewire.agent.private import PrivateMatcher
from likewire.agent.state import State, fingerprint
from likewire.agent.subscription import find_subscription
from likewire.client.asynchronous import AsyncClient, Json, Since
from likewire.client.events import Event, Gap
from likewire.client.transport import Refused
from likewire.messages.pages import Notification
from likewire.profile import Profile
from likewire.profile_updates import kept_options


def remembered(state: State, reset: bool) -> Json:
    """The profile's marks and, unless `reset`, its options, as last seen.

    They outlast the subscription, which an empty folder or `--local` ends.
    """
    return ({} if reset else _remembered_options(state)) | {"marks": remembered_marks(state)}


def _remembered_options(state: State) -> Json:
    options: Json = json.loads(state.get("options") or "{}")
    return options


async def fetch_options(client: AsyncClient, state: State) -> None:
    """Remember the options and marks of the subscription, which may have been changed elsewhere."""
    if not (id := state.get("subscription")):
        return
    try:
        stored = (await client.subscription(id))["profile"]
    except Refused as refusal:
        if refusal.code not in ("not_found", "forbidden"):
            raise
        return
    remember_marks(state, stored.get("marks", []))
    if (options := kept_options(stored)) != _remembered_options(state):
        state.set("profile", None)
        state.set("options", json.dumps(options))


class FeedReader:
    def __init__(
        self, client: AsyncClient, state: State, inbox: Inbox, name: str, backfill: bool, private: PrivateMatcher | None
    ) -> None:
        self._client = client
        self._state = state
        self._inbox = inbox
        self._name = name
        self._backfill = backfill
        self._private = private
        self._rewinding = backfill and not state.get("backfilled")  # once, however often the agent is started so
        if self._rewinding:
            inbox.set_cursor(name, None)
        self.ready = asyncio.Event()  # there is a feed to read

    async def kept(self, reset: bool) -> Json:
        if self._state.get("subscription") is None and (found := await find_subscription(self._client, self._name)):
            self._state.set("profile", None)
            self._state.set("subscription", found["id"])
        await fetch_options(self._client, self._state)
        return remembered(self._state, reset)

    async def use(self, profile: Profile | None) -> None:
        if profile is None or self._private:
            await self._unsubscribe()
        if self._private:
            self._private.use(profile)
        if profile is None:
            return
        if not self._private:
            await self._subscribe(profile)
        elif self._inbox.cursor(self._name) is None and not self._backfill:
            self._inbox.set_cursor(self._name, (await self._client.codes("now")).cursor)
        self._state.set("options", json.dumps(kept_options(profile.to_dict())))
        if self._rewinding:
            self._state.set("backfilled", "yes")
            self._rewinding = False
        self.ready.set()

    async def _unsubscribe(self) -> None:
        if self._state.get("subscription") != NO_SUBSCRIPTION:
            if old := await find_subscription(self._client, self._name):
                await self._client.unsubscribe(old["id"])
            self._state.set("subscription", NO_SUBSCRIPTION)

    async def _subscribe(self, profile: Profile) -> None:
        unmarked = profile.with_marks(())  # a subscription keeps its own marks, which may be newer than these
        digest = fingerprint(unmarked.to_dict())
        if self._state.get("subscription") and self._state.get("profile") == digest and not self._rewinding:
            return
        since: Since | None = "earliest" if self._backfill or self._inbox.cursor(self._name) else None
        self._state.set("profile", None)
        self._state.set("subscription", self._state.get("subscription") or None)
        if existing := await find_subscription(self._client, self._name):
            subscription = await self._client.change_subscription(existing["id"], unmarked, backfill=self._rewinding)
        else:
            subscription = await self._client.subscribe(profile, name=self._name, since=since)
        self._state.set("subscription", subscription["id"])
        self._state.set("profile", digest)

    async def read(self, show: Callable[[Notification | Gap], None], once: bool) -> None:
        """Raises `Refused` if the server does not know the subscription or the cursor."""
        await self._inbox.read(self._name, self._events(self._inbox.cursor(self._name), once), show)

    def _events(self, after: str | None, once: bool) -> AsyncGenerator[Event, None]:
        if self._private:
            return self._private.events(after, once)
        return (self._client.unread if once else self._client.events)(self._state.get("subscription") or "gone", after)

    def invalidate(self, *, cursor_too: bool = False) -> None:
        """The server may not have what it was told. There is nothing to read until `use` has told it again."""
        self.ready.clear()
        self._state.set("subscription", None)
        if cursor_too:
            self._inbox.forget(self._name)
