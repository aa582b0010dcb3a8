"""The device's agent: keeps a folder's profile current, publishes its shared part, and reads the feed."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable, Coroutine
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self

from likewire.agent.disclosure import Disclosure
from likewire.agent.folder import Folder, Scan, Scope, Waits
from likewire.agent.handover import Handover
from likewire.agent.inbox import Inbox
from likewire.agent.outbox import Entry, Outbox
from likewire.agent.private import PrivateMatcher
from likewire.agent.state import State, fingerprint, only_one
from likewire.agent.subscription import default_name, find_subscription, keep_subscribed
from likewire.client.asynchronous import AsyncClient, Json, Since
from likewire.client.events import Event, Gap
from likewire.client.transport import Refused, Unreachable
from likewire.errors import InputError
from likewire.messages.pages import Notification

if TYPE_CHECKING:
    from likewire.matching.profile import Profile
    from likewire.model.model import Model

_SETTLING_SCANS = 4


@dataclass(frozen=True)
class Options:
    disclosure: Disclosure = field(default_factory=Disclosure)
    strictness: str = "balanced"
    local: bool = False  # match here, and keep the profile from the server
    backfill: bool = False
    interval: float = 2  # seconds between scans
    transfers: int = 2
    speed: float | None = None  # bytes a second, for all transfers together
    waits: Waits = field(default_factory=Waits)


class Listener(Protocol):
    def note(self, text: str) -> None: ...
    def profiled(self, profile: "Profile") -> None: ...
    def sent(self, entries: list[Entry]) -> None: ...
    def notified(self, event: Notification | Gap) -> None: ...


def state_path(states: Path, folder: Path) -> Path:
    return states / f"watch-{fingerprint(folder)[:16]}.db"


def build_profile(folder: Folder, model: "Model", options: Options) -> "Profile | None":
    """None if the folder holds no word that the model knows."""
    try:
        return model.profile(folder.examples(), strictness=options.strictness, disabled=options.disclosure.deny)
    except InputError as error:
        if error.code != "no_known_words":
            raise
        return None


async def settled_scan(folder: Folder, model: "Model", waits: Waits) -> Scan:
    """Scan until no file is in the middle of a change, within reason."""
    total = Scan()
    for _ in range(_SETTLING_SCANS):
        scan = await folder.scan(model)
        total = Scan(total.read + scan.read, total.removed + scan.removed, scan.unsettled)
        if not scan.unsettled:
            break
        await asyncio.sleep(waits.settle)
    return total


class Agent:
    """Use it in a `with`. Every step can be cut short at any point, and the next `sync` goes on from the disk."""

    def __init__(self, client: AsyncClient, scope: Scope, states: Path, options: Options, listener: Listener) -> None:
        self._client, self._options, self._listener = client, options, listener
        path = state_path(states, scope.folder)
        with ExitStack() as opened:
            opened.enter_context(only_one(path.with_suffix(".lock"), f"another agent is watching {scope.folder}"))
            self._state = opened.enter_context(closing(State(path)))
            self._inbox = opened.enter_context(closing(Inbox(states)))
            self.outbox = Outbox(self._state, options.disclosure)
            self.folder = Folder(scope, self._state, self.outbox, options.waits, listener.note)
            self._opened = opened.pop_all()
        self._reader = path.stem
        if (name := self._state.get("name")) is None:
            self._state.set("name", name := default_name("watch", scope.folder))
        self._name = name
        self._me: Json | None = None
        self._profiled_with: str | None = None  # the model of the profile, if that is current
        self._events: Callable[[str | None, bool], AsyncGenerator[Event, None]] | None = None
        self._private: PrivateMatcher | None = None
        self._subscribed = asyncio.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    async def run(self) -> None:
        work = [self._keep_syncing(), self._keep_reading()]
        if self.folder.scope.shared and self._options.transfers:
            handover = Handover(
                self._client,
                self.folder,
                self.outbox,
                self._listener.note,
                self._options.transfers,
                self._options.speed,
            )
            work.append(handover.run())
        await _until_one_ends(work)

    async def run_once(self) -> None:
        """Sync, and read the feed to its end."""
        await self.sync()
        while self._subscribed.is_set() and not await self._read(once=True):
            await self.sync()

    async def sync(self) -> None:
        """Bring the server up to date with the folder. Offline, the changes are queued and `Unreachable` is raised."""
        offline = None
        try:
            await self._introduce()
            model = await self._client.model()
            self._state.set("model", model.id)
        except Unreachable as error:
            if (last := self._state.get("model")) is None:
                raise
            offline, model = error, await self._client.model(last)
        scan = await settled_scan(self.folder, model, self._options.waits)
        if scan.read or scan.removed:
            self._profiled_with = None
        if offline:
            raise offline
        if self._profiled_with != model.id:
            await self._update_profile(model)
            self._profiled_with = model.id
        if await self._send():
            if (await self.folder.scan(await self._client.model())).read:
                self._profiled_with = None
            await self._send()

    async def _send(self) -> list[Entry]:
        waiting = self.outbox.waiting()
        stale = await self.outbox.send(self._client, waiting)
        unsent = {entry.id for entry in stale}
        if sent := [entry for entry in waiting if entry.id not in unsent]:
            self._listener.sent(sent)
        return stale

    async def _introduce(self) -> None:
        if self._me is not None:
            return
        self._me = await self._client.whoami()
        if self.outbox.address(self._server()):
            self._doubt_subscription()

    def _server(self) -> str:
        assert self._me is not None
        return fingerprint(self._client.url, self._me["space"], self._me["principal"])

    def _doubt_subscription(self) -> None:
        self._state.set("subscription", None)
        self._profiled_with = None

    async def _update_profile(self, model: "Model") -> None:
        assert self._me is not None
        if not {"subscriber", "operator"} & set(self._me["roles"]) and self.folder.scope.shared:
            self._listener.note("this token may only publish, so there will be no notifications")
            return
        profile = await asyncio.to_thread(build_profile, self.folder, model, self._options)
        if (profile is None or self._options.local) and self._state.get("subscription") != "":
            if old := await find_subscription(self._client, self._name):
                await self._client.unsubscribe(old["id"])
            self._state.set("subscription", "")
        if profile is None:
            if self._private:
                self._private.use(None)
            self._listener.note(f"{self.folder.scope.folder} holds no words that the model knows; waiting for some")
            return
        await (self._match_here(profile, self._me["space"]) if self._options.local else self._subscribe(profile))
        self._subscribed.set()
        self._listener.profiled(profile)

    async def _match_here(self, profile: "Profile", space: str) -> None:
        if self._inbox.place(self._reader) is None and not self._options.backfill:
            self._inbox.set_place(self._reader, (await self._client.codes("now")).cursor)
        if self._private is None:
            self._private = PrivateMatcher(self._client, space, profile, pause=self._options.interval)
        self._private.use(profile)
        self._events = self._private.events

    async def _subscribe(self, profile: "Profile") -> None:
        id, digest = self._state.get("subscription"), fingerprint(profile.to_dict())
        if not id or self._state.get("profile") != digest:
            resuming = self._inbox.place(self._reader) is not None
            since: Since = "earliest" if resuming or self._options.backfill else "now"
            self._state.set("subscription", None)  # unknown, until the server answers
            subscription, _ = await keep_subscribed(self._client, self._name, profile, since)
            self._state.set("profile", digest)
            self._state.set("subscription", id := subscription["id"])
        self._events = lambda after, once: (self._client.unread if once else self._client.events)(id, after)

    async def _read(self, once: bool = False) -> bool:
        """False if the server has lost the subscription or is another one, which the next sync puts right."""
        assert self._events is not None
        try:
            await self._inbox.read(self._reader, self._events(self._inbox.place(self._reader), once), self._show)
        except Refused as refusal:
            if refusal.code not in ("not_found", "foreign_cursor"):
                raise
            if refusal.code == "foreign_cursor":
                self._inbox.forget(self._reader)
                self._listener.notified(Gap())
                self._state.set("server", "replaced")
                self.outbox.address(self._server())
            self._doubt_subscription()
            self._subscribed.clear()
            return False
        return True

    def _show(self, event: Notification | Gap) -> None:
        assert self._me is not None
        mine = isinstance(event, Notification) and (event.publisher, event.source) == (self._me["principal"], None)
        if not (isinstance(event, Notification) and mine and self.outbox.entry(event.document)):
            self._listener.notified(event)

    async def _keep_reading(self) -> None:
        while await self._subscribed.wait():
            await self._read()

    async def _keep_syncing(self) -> None:
        offline = False
        while True:
            started, pause = time.process_time(), self._options.interval
            try:
                await self.sync()
                if offline:
                    self._listener.note("the server is back")
                offline = False
            except Unreachable as error:
                if not offline:
                    self._listener.note(f"{error}; changes are queued until it is back")
                offline, pause = True, max(pause, error.retry_after)
            # A large folder is scanned less often, so that watching it stays cheap.
            await asyncio.sleep(max(pause, min(10 * (time.process_time() - started), 15 * pause)))


async def _until_one_ends(work: list[Coroutine[Any, Any, None]]) -> None:
    tasks = [asyncio.create_task(one) for one in work]
    try:
        await next(asyncio.as_completed(tasks))
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
