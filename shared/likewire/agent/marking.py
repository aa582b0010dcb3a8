"""Marking a notification that this device got: on the server, or in the state of an agent with no subscription."""

import base64
from contextlib import closing
from pathlib import Path

from likewire.agent.inbox import Inbox
from likewire.agent.marks import add_mark, remove_mark, unsubscribed_agent
from likewire.agent.subscription import by_id_or_name
from likewire.client.asynchronous import AsyncClient
from likewire.errors import InputError
from likewire.matching.marks import Mark
from likewire.messages.pages import Notification


def look_up(states: Path, id: str, subscription: str | None) -> tuple[Notification | None, str]:
    """The notification if this device has it, and whose mark it is: by default its only reader's."""
    with closing(Inbox(states)) as inbox:
        return inbox.find(id), subscription or _only_reader(id, inbox.readers(id))


async def set_mark(
    client: AsyncClient, states: Path, reader: str, id: str, notification: Notification | None, right: bool | None
) -> bool:
    """A `right` of None takes the mark back. Returns whether the server was told."""
    with unsubscribed_agent(states, reader) as agent:
        if agent is None:
            subscription = (await by_id_or_name(client, reader))["id"]
            await (client.unmark(subscription, id) if right is None else client.mark(subscription, id, right))
        elif right is None:
            remove_mark(agent, id)
        elif notification is None:
            raise InputError(f"this device has had no notification {id}", code="not_found")
        else:
            model = await client.model(notification.model)
            add_mark(agent, Mark.of(model, base64.b64decode(notification.code), right, id))
        return agent is None


def _only_reader(id: str, readers: list[str]) -> str:
    if not readers:
        raise InputError(f"this device has had no notification {id}: give its --subscription", code="not_found")
    if len(readers) > 1:
        raise InputError(f"several subscriptions got it: give --subscription with one of {', '.join(readers)}")
    return readers[0]
