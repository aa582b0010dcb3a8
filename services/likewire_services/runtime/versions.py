"""Writing the versions of subscriptions' profiles. A version is written before the subscription that shows it."""

import secrets

from likewire.messages.control import Subscription
from likewire.messages.cursor import Positions
from likewire.messages.matches import VersionEntry
from likewire_services.runtime.submissions import SubmissionLog
from likewire_services.storage.log import VERSIONS, Logs


class VersionWriter:
    def __init__(self, logs: Logs, submissions: SubmissionLog) -> None:
        self._log = logs[VERSIONS]
        self._submissions = submissions

    async def _append(self, space: str, subscription: str, position: Positions | None = None, **fields: object) -> None:
        named = {"space": space, "subscription": subscription, "nonce": secrets.token_hex(6)}
        entry = VersionEntry.checked({**named, "position": position or await self._submissions.ends(), **fields})
        await self._log.append(entry.to_bytes(), key=entry.key.encode())

    async def begin(self, subscription: Subscription, *, backfills: bool = False) -> None:
        """Its profile judges nothing that was acknowledged before this call, and all that is published after it."""
        named = subscription.space, subscription.id
        await self._append(*named, kind="profile", profile=subscription.profile, backfills=backfills)

    async def end_backfill(self, space: str, subscription: str, version: int, before: Positions) -> None:
        await self._append(space, subscription, before, kind="backfill", of=version)

    async def end(self, space: str, subscription: str) -> None:
        await self._append(space, subscription, kind="end")
