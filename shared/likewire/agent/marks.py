"""An agent's marks. They mirror its subscription's, and are the only ones while it has none, as under `--local`."""

import json
from collections.abc import Iterable
from typing import Any

from likewire.agent.state import State

NO_SUBSCRIPTION = ""  # the state's "subscription" when there is known to be none; it is absent when that is not known


def remembered_marks(state: State) -> list[dict[str, Any]]:
    """As a stored profile has them."""
    marks: list[dict[str, Any]] = json.loads(state.get("marks") or "[]")
    return marks


def remember_marks(state: State, marks: Iterable[dict[str, Any]]) -> None:
    state.set("marks", json.dumps(list(marks)))
