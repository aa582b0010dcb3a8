"""The gateway, and what its routes work with."""

from dataclasses import dataclass
from functools import partial

from fastapi import Request

from likewire.messages.control import DeadLetter, Subscription
from likewire.messages.matches import VersionEntry
from likewire.messages.selection import Selection
from likewire_services.gateway.clear_secrets import remove_clear_secrets
from likewire_services.gateway.coalescing import Coalescer
from likewire_services.gateway.read_positions import ReadPositions
from likewire_services.gateway.relay import TransferRelay
from likewire_services.gateway.shared_logs import SharedLogs
from likewire_services.gateway.subscription_quota import SubscriptionQuota
from likewire_services.http.access import Access
from likewire_services.runtime.allowances import Allowances
from likewire_services.runtime.encryption import for_the_log
from likewire_services.runtime.health import ReplicaRegistry
from likewire_services.runtime.models import ModelRegistry
from likewire_services.runtime.service import Service, Task
from likewire_services.runtime.settings import Settings
from likewire_services.runtime.submissions import SubmissionLog
from likewire_services.runtime.versions import VersionWriter
from likewire_services.runtime.webfeeds import WebFeeds
from likewire_services.runtime.workers import Workers
from likewire_services.storage.table import Table


@dataclass
class Gateway(Service):
    name = "gateway"

    settings: Settings
    submissions: SubmissionLog
    access: Access
    models: ModelRegistry
    subscriptions: Table[Subscription]
    versions: VersionWriter
    version_entries: Table[VersionEntry]
    dead_letters: Table[DeadLetter]
    selection: Selection
    replicas: ReplicaRegistry
    relay: TransferRelay
    shared_logs: SharedLogs
    webfeeds: WebFeeds
    read_positions: ReadPositions

    def __post_init__(self) -> None:
        settings = self.settings
        self.coalescer = Coalescer(self.submissions, self.shared_logs)
        self.workers = Workers(settings.workers)
        self.queued_text = Allowances(settings.queued_text_bytes, settings.queued_text_bytes / 2)
        self._quota = SubscriptionQuota(settings, self.subscriptions)

    def tasks(self) -> list[Task]:
        remove_secrets = partial(remove_clear_secrets, self.subscriptions, self.settings.secrets_key)
        return [remove_secrets, self.relay.run, self.workers.run, self.shared_logs.run]

    async def save(self, subscription: Subscription, old: Subscription | None, *, backfills: bool = False) -> None:
        record = for_the_log(self.settings.secrets_key, subscription)
        with self._quota.changing(record, len(record.to_bytes())):
            if backfills or old is None or old.profile != subscription.profile:
                if old and not backfills:
                    await self._keep_past_feed(old)
                await self.versions.begin(subscription, backfills=backfills)
            await self.subscriptions.put(record)

    async def _keep_past_feed(self, old: Subscription) -> None:
        """One from an earlier release or a backup has no version at first, and its feed must not begin at the edit."""
        scope = f"{old.space}/{old.id}/"
        if not self.version_entries.count(scope):
            await self.version_entries.confirm()
        if not self.version_entries.count(scope):
            await self.versions.begin(old, backfills=True)

    async def delete(self, subscription: Subscription) -> None:
        with self._quota.changing(subscription, 0):
            await self.subscriptions.delete(subscription.key)
        await self.versions.end(subscription.space, subscription.id)
        await self.read_positions.forget(subscription)


def gateway_of(request: Request) -> Gateway:
    gateway: Gateway = request.app.state.gateway
    return gateway
