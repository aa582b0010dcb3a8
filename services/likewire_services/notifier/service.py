"""The notifier, and what its routes work with."""

import asyncio

from starlette.requests import HTTPConnection

from likewire.messages.control import Checkpoint, Subscription
from likewire.messages.selection import Selection
from likewire_services.http.access import Access
from likewire_services.notifier.atom.newest import Newest
from likewire_services.notifier.feeds import Feeds
from likewire_services.notifier.pushing.dispatcher import Dispatcher
from likewire_services.runtime.service import Service, Task
from likewire_services.runtime.settings import Settings
from likewire_services.runtime.submissions import SubmissionLog
from likewire_services.storage.log import Logs
from likewire_services.storage.table import Table


class Notifier(Service):
    name = "notifier"

    def __init__(
        self,
        settings: Settings,
        logs: Logs,
        submissions: SubmissionLog,
        access: Access,
        subscriptions: Table[Subscription],
        checkpoints: Table[Checkpoint],
        selection: Selection,
        stopping: asyncio.Event,
    ) -> None:
        self.settings = settings
        self.submissions = submissions
        self.access = access
        self.subscriptions = subscriptions
        self.feeds = Feeds(settings, submissions, access, selection, stopping)
        self.newest = Newest(self.feeds)
        self.dispatcher = Dispatcher(settings, logs, access, subscriptions, checkpoints, self.feeds)

    def tasks(self) -> list[Task]:
        return [self.feeds.hubs.run, self.feeds.send_heartbeats, self.feeds.end_streams_at_stop, self.dispatcher.run]


def notifier_of(connection: HTTPConnection) -> Notifier:
    notifier: Notifier = connection.app.state.notifier
    return notifier
