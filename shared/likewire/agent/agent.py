"""The device's agent: keeps a folder's profile current, publishes its shared part, and reads the feed."""

import asyncio
import json
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, Self

from likewire.agent.disclosure import Disclosure
from likewire.agent.feed_reader import FeedReader
from likewire.agent.file_server import FileServer
from likewire.agent.folder import Folder, FolderScan, Scope, Waits
from likewire.agent.inbox import Inbox
from likewire.agent.outbox import Outbox, OutboxEntry
from likewire.agent.private import PrivateMatcher
from likewire.agent.state import State, fingerprint, only_one
from likewire.agent.subscription import default_name
from likewire.client.asynchronous import AsyncClient, Json
from likewire.client.events import Gap
from likewire.client.local import state_folder
from likewire.client.transport import Refused, Unreachable
from likewire.errors import InputError
from likewire.messages.pages import Notification
from likewire.profile import Profile
from likewire.profile_updates import updated_profile
from likewire.space_models import SpaceModels
from likewire.tasks import until_one_ends
from likewire.text.template import own_examples
from likewire.user_folders import cache_folder

_SETTLING_SCANS = 4
_SHARE_OF_TIME = 0.05  # spent on looking for changes, at most
# A folder that never rests costs no more than this, on average, in rebuilding its profile and sending it.
_EXAMPLES_A_SECOND = 50
_PROFILE_BYTES_A_SECOND = 10_000


@dataclass(frozen=True)
class AgentOptions:
    disclosure: Disclosure = field(default_factory=Disclosure)
    choices: Json = field(default_factory=dict)  # a profile's options; those left out stay the subscription's
    local: bool = False  # match here, and keep the profile from the server
    backfill: bool = False
    interval: float = 2  # seconds between scans
    transfers: int = 2
    speed: float | None = None  # bytes a second, for all transfers together
    waits: Waits = field(default_factory=Waits)
    reset: bool = False  # drop the options that the subscription has kept


class Listener(Protocol):
    def note(self, text: str) -> None: ...
    def profiled(self, profile: Profile) -> None: ...
    def sent(self, entries: list[OutboxEntry]) -> None: ...
    def notified(self, event: Notification | Gap) -> None: ...


def state_path(states: Path, folder: Path) -> Path:
    return states / f"watch-{fingerprint(folder)[:16]}.db"


def scope_of(folder: Path, shared: Iterable[Path], deny_file: Path | None) -> Scope:
    """The deny-list and likewire's own folders are never read or shared."""
    ignored = [state_folder(), cache_folder()]
    if deny_file:
        ignored.append(deny_file)
    return Scope(folder.resolve(), tuple(sorted(map(Path.resolve, shared))), tuple(sorted(map(Path.resolve, ignored))))


async def build_profile(folder: Folder, space: SpaceModels, options: AgentOptions, kept: Json) -> Profile | None:
    """None if the folder holds no word that the model knows."""
    deny = options.disclosure.deny
    choices = dict(options.choices)
    template = await folder.leave_out_template(space, choices.get("unlike", ()))
    if "unlike" in choices:
        choices["unlike"] = own_examples(choices["unlike"], template)
    model, examples, changes = await space.recipe(await asyncio.to_thread(folder.examples), choices, deny=deny)
    try:
        return await asyncio.to_thread(updated_profile, model, examples, kept, changes, deny)
    except InputError as error:
        if error.code != "no_known_words" or options.choices.get("keywords"):
            raise
        return None


def last_models(state: State) -> dict[str, str] | None:
    """The ids that the server last gave, by language."""
    active = state.get("model")
    ids: dict[str, str] = json.loads(state.get("languages") or "{}")
    return (ids or {"": active}) if active else None


async def settled_scan(folder: Folder, space: SpaceModels, waits: Waits) -> FolderScan:
    """Scan until no file is in the middle of a change, within reason."""
    total = FolderScan()
    for _ in range(_SETTLING_SCANS):
        scan = await folder.scan(space)
        total = FolderScan(total.read + scan.read, total.removed + scan.removed, scan.unsettled, scan.listing_seconds)
        if not scan.unsettled:
            break
        await asyncio.sleep(waits.settle)
    return total


class Agent:
    """Use it in a `with`. Every step can be cut short at any point, and the next `sync` goes on from the disk."""

    def __init__(
        self, client: AsyncClient, scope: Scope, states: Path, options: AgentOptions, listener: Listener
    ) -> None:
        self._client = client
        self._options = options
        self._listener = listener
        path = state_path(states, scope.folder)
        with ExitStack() as opened:
            opened.enter_context(only_one(path.with_suffix(".lock"), f"another agent is watching {scope.folder}"))
            self._state = opened.enter_context(closing(State(path)))
            inbox = opened.enter_context(closing(Inbox(states)))
            self.outbox = Outbox(self._state, options.disclosure)
            self.folder = Folder(scope, self._state, self.outbox, options.waits, listener.note)
            self._opened = opened.pop_all()
        self._state.set("name", name := self._state.get("name") or default_name("watch", scope.folder))
        private = PrivateMatcher(client, self._state, pause=options.interval) if options.local else None
        self._reader = FeedReader(client, self._state, inbox, name, options.backfill, private)
        self._me: Json = {}
        self._profiled_with: Mapping[str, str] | None = None  # the space's models, if the profile is current
        self._profile_due = 0.0
        self._resetting = options.reset

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    async def run(self) -> None:
        options = self._options
        work = [self._keep_syncing(), self._keep_reading()]
        if self.folder.scope.shared and options.transfers:
            server = FileServer(
                self._client, self.folder, self.outbox, self._listener.note, options.transfers, options.speed
            )
            work.append(server.run())
        await until_one_ends(*work)

    async def run_once(self) -> None:
        """Sync, and read the feed to its end."""
        await self.sync()
        while self._reader.ready.is_set() and not await self._read(once=True):
            await self.sync()

    async def sync(self, *, throttled: bool = False) -> FolderScan:
        """Bring the server up to date with the folder. Offline, the changes are queued and `Unreachable` is raised.

        With `throttled`, a profile that was costly to build or send is not replaced again so soon.
        """
        offline = None
        try:
            await self._identify()
            space = await self._client.space_models()
            self._state.set("languages", json.dumps(space.ids))
            self._state.set("model", (await space.load(space.active)).id)
        except Unreachable as error:
            if (last := last_models(self._state)) is None:
                raise
            offline = error
            space = SpaceModels(last, self._client.model)
        scan = await self._scan(space)
        if offline:
            raise offline
        if self._profiled_with != space.ids and not (throttled and time.monotonic() < self._profile_due):
            await self._update_profile(space)
        if await self._send():
            await self._scan(await self._client.space_models())
            await self._send()
        return scan

    async def _identify(self) -> None:
        if not self._me:
            self._me = await self._client.whoami()
            if self._set_server():
                self._reader.invalidate()

    def _set_server(self) -> bool:
        return self.outbox.set_server(fingerprint(self._client.url, self._me["space"], self._me["principal"]))

    async def _scan(self, space: SpaceModels) -> FolderScan:
        scan = await settled_scan(self.folder, space, self._options.waits)
        if scan.read or scan.removed:
            self._profiled_with = None
        return scan

    async def _send(self) -> list[OutboxEntry]:
        """Returns what must be encoded again."""
        waiting = self.outbox.waiting()
        stale = await self.outbox.send(self._client, waiting)
        unsent = {entry.id for entry in stale}
        if sent := [entry for entry in waiting if entry.id not in unsent]:
            self._listener.sent(sent)
        return stale

    async def _update_profile(self, space: SpaceModels) -> None:
        if self.folder.scope.shared and self._me["roles"] == ["publisher"]:
            if self._options.choices or self._options.backfill or self._options.reset:
                raise InputError("a profile's options, --backfill and --reset have no effect with a publisher's token")
            return
        # The reader may undo this meanwhile.
        self._profiled_with = space.ids
        bytes_before = self._client.traffic.sent
        try:
            kept = await self._reader.kept(self._resetting)
            profile = await build_profile(self.folder, space, self._options, kept)
            await self._reader.use(profile)
            self._resetting = self._resetting and profile is None
        except BaseException:
            self._profiled_with = None
            raise
        examples = sum(i.size for i in profile.interests) if profile else 0
        sent = self._client.traffic.sent - bytes_before
        self._profile_due = time.monotonic() + max(examples / _EXAMPLES_A_SECOND, sent / _PROFILE_BYTES_A_SECOND)
        if profile:
            self._listener.profiled(profile)
        else:
            self._listener.note(f"{self.folder.scope.folder} holds no words that the model knows; waiting for some")

    async def _read(self, once: bool = False) -> bool:
        """False if the server has lost the subscription or is another one, which the next sync puts right."""
        try:
            await self._reader.read(self._show, once)
        except Refused as refusal:
            if refusal.code not in ("not_found", "foreign_cursor"):
                raise
            self._reader.invalidate(cursor_too=(replaced := refusal.code == "foreign_cursor"))
            self._profiled_with = None
            self._profile_due = 0
            if replaced:
                self._listener.notified(Gap())
                self.outbox.set_server(None)
                self._set_server()
            return False
        return True

    def _show(self, event: Notification | Gap) -> None:
        by_me = isinstance(event, Notification) and (event.publisher, event.source) == (self._me["principal"], None)
        if not (by_me and isinstance(event, Notification) and self.outbox.entry(event.document)):
            self._listener.notified(event)

    async def _keep_reading(self) -> None:
        while await self._reader.ready.wait():
            await self._read()

    async def _keep_syncing(self) -> None:
        offline = False
        while True:
            try:
                pause = (await self.sync(throttled=True)).listing_seconds / _SHARE_OF_TIME
                if offline:
                    self._listener.note("the server is back")
                offline = False
            except Unreachable as error:
                if not offline:
                    self._listener.note(f"{error}; changes are queued until it is back")
                offline = True
                pause = error.retry_after
            await asyncio.sleep(max(pause, self._options.interval))
