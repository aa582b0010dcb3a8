"""Marking a notification that this device got: on the server, or in the state of an agent with no subscription."""

import base64
from contextlib import closing
from pathlib import Path

from likewire.agent.inbox import Inbox
from likewire.agent.marks import NO_SUBSCRIPTION, remember_marks, remembered_marks
from likewire.agent.state import State
from likewire.agent.subscription import by_id_or_name
from likewire.client.asynchronous import AsyncClient
from likewire.errors import InputError
from likewire.matching.marks import Mark, merged
from likewire.messages.pages import Notification


def look_up(states: Path, id: str, subscription: str | None) -> tuple[Notification | None, str]:
    """The notification if this device has it, and whose mark it is: by default its only reader's."""
    with closing(Inbox(states)) as inbox:
        return inbox.find(id), subscription or _only_reader(id, inbox.readers(id))


async def set_mark(
    client: AsyncClient, states: Path, reader: str, id: str, notification: Notification | None, right: bool | None
) -> bool:
    """A `right` of None takes the mark back. Returns whether the server was told."""
    for path in states.glob("watch-*.db"):
        with closing(State(path)) as agent:
            if agent.get("name") == reader and agent.get("subscription") == NO_SUBSCRIPTION:
                await _mark_here(client, agent, id, notification, right)
                return False
    subscription = (await by_id_or_name(client, reader))["id"]
    await (client.unmark(subscription, id) if right is None else client.mark(subscription, id, right))
    return True


async def _mark_here(
    client: AsyncClient, agent: State, id: str, notification: Notification | None, right: bool | None
) -> None:
    if right is None:
        remember_marks(agent, (mark for mark in remembered_marks(agent) if mark.get("notification") != id))
    elif notification is None:
        raise InputError(f"this device has had no notification {id}", code="not_found")
    else:
        new = Mark.of(await client.model(notification.model), base64.b64decode(notification.code), right, id)
        remember_marks(agent, map(Mark.to_dict, merged([*map(Mark.from_dict, remembered_marks(agent)), new])))


def _only_reader(id: str, readers: list[str]) -> str:
    if not readers:
        raise InputError(f"this device has had no notification {id}: give its --subscription", code="not_found")
    if len(readers) > 1:
        raise InputError(f"several subscriptions got it: give --subscription with one of {', '.join(readers)}")
    return readers[0]
