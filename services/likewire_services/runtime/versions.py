"""Writing the versions of subscriptions' profiles. A version is written before the subscription that shows it."""

import secrets

from likewire.messages.control import Subscription
from likewire.messages.matches import VersionEntry
from likewire_services.runtime.submissions import SubmissionLog
from likewire_services.storage.log import VERSIONS, Logs


class VersionWriter:
    def __init__(self, logs: Logs, submissions: SubmissionLog) -> None:
        self._log = logs[VERSIONS]
        self._submissions = submissions

    async def _append(self, space: str, subscription: str, **fields: object) -> None:
        named = {"space": space, "subscription": subscription, "nonce": secrets.token_hex(6)}
        entry = VersionEntry.checked({**named, "position": await self._submissions.ends(), **fields})
        await self._log.append(entry.to_bytes(), key=entry.key.encode())

    async def begin(self, subscription: Subscription, *, backfills: bool = False) -> None:
        """Its profile judges nothing that was acknowledged before this call, and all that is published after it."""
        fields = {"kind": "profile", "profile": subscription.profile, "backfills": backfills}
        await self._append(subscription.space, subscription.id, **fields)

    async def end_backfill(self, space: str, subscription: str, version: int) -> None:
        """The version is in the log by now, so whatever is published from here on meets it as it arrives."""
        await self._append(space, subscription, kind="backfill", of=version)

    async def end(self, space: str, subscription: str) -> None:
        await self._append(space, subscription, kind="end")
