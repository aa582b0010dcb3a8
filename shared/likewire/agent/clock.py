"""The time by which an agent waits, which no setting of the system's clock moves on."""

import json
import time

from likewire.agent.state import State


def running_time(state: State) -> float:
    """Seconds that grow only while the machine runs, whether or not the agent does. They begin at the time of day.

    The monotonic clock is the whole machine's. It starts again at a boot, which can only make a step look shorter.
    """
    monotonic = time.monotonic()
    wall = time.time()
    now = wall
    if saved := state.get("clock"):
        before, monotonic_before, wall_before = json.loads(saved)
        ran = monotonic - monotonic_before if monotonic >= monotonic_before else monotonic
        now = before + max(0, min(ran, wall - wall_before))
    state.set("clock", json.dumps([now, monotonic, wall]))
    return now
