"""The gateway, and what its routes work with."""

from dataclasses import dataclass
from functools import partial

from fastapi import Request

from likewire.messages.control import DeadLetter, Subscription
from likewire.messages.selection import Selection
from likewire_services.gateway.clear_secrets import remove_clear_secrets
from likewire_services.gateway.relay import TransferRelay
from likewire_services.http.access import Access
from likewire_services.runtime.encryption import for_the_log
from likewire_services.runtime.health import ReplicaRegistry
from likewire_services.runtime.models import ModelRegistry
from likewire_services.runtime.service import Service, Task
from likewire_services.runtime.settings import Settings
from likewire_services.runtime.submissions import SubmissionLog
from likewire_services.runtime.webfeeds import WebFeeds
from likewire_services.storage.table import Table


@dataclass
class Gateway(Service):
    name = "gateway"

    settings: Settings
    submissions: SubmissionLog
    access: Access
    models: ModelRegistry
    subscriptions: Table[Subscription]
    dead_letters: Table[DeadLetter]
    selection: Selection
    replicas: ReplicaRegistry
    relay: TransferRelay
    webfeeds: WebFeeds

    def tasks(self) -> list[Task]:
        return [partial(remove_clear_secrets, self.subscriptions, self.settings.secrets_key), self.relay.run]

    async def save(self, subscription: Subscription) -> None:
        await self.subscriptions.put(for_the_log(self.settings.secrets_key, subscription))


def gateway_of(request: Request) -> Gateway:
    gateway: Gateway = request.app.state.gateway
    return gateway
