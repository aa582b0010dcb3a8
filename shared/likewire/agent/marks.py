"""An agent's marks. They mirror its subscription's, and are the only ones while it has none, as under `--local`."""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from likewire.agent.state import State
from likewire.matching.marks import Mark, merged

NO_SUBSCRIPTION = ""  # the state's "subscription" when there is known to be none; it is absent when that is not known


def remembered_marks(state: State) -> list[dict[str, Any]]:
    """As a stored profile has them."""
    marks: list[dict[str, Any]] = json.loads(state.get("marks") or "[]")
    return marks


def remember_marks(state: State, marks: Iterable[dict[str, Any]]) -> None:
    state.set("marks", json.dumps(list(marks)))


def add_mark(state: State, mark: Mark) -> None:
    remember_marks(state, map(Mark.to_dict, merged([*map(Mark.from_dict, remembered_marks(state)), mark])))


def remove_mark(state: State, notification: str) -> None:
    remember_marks(state, (mark for mark in remembered_marks(state) if mark.get("notification") != notification))


@contextmanager
def unsubscribed_agent(states: Path, name: str) -> Iterator[State | None]:
    """The state of this device's agent of that name, if it has no subscription to hold its marks."""
    for path in states.glob("watch-*.db"):
        with closing(State(path)) as state:
            if state.get("name") == name and state.get("subscription") == NO_SUBSCRIPTION:
                yield state
                return
    yield None
