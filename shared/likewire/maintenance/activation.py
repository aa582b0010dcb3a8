"""The reasons not to activate a retrained model."""

from collections.abc import Mapping
from typing import Any

from likewire.maintenance.diff import successors_of
from likewire.maintenance.renewal import RenewalResult
from likewire.model import Model


def objections_to(old: Model, renewal: RenewalResult, tolerance: float, drop_topics: bool) -> list[str]:
    """A figure that fell by more than `tolerance`, or a lost topic: half a corpus can score well on that half."""
    objections = renewal.comparison.objections(tolerance)
    lost = [] if drop_topics else [topic for topic, became in successors_of(old, renewal.model).items() if not became]
    if lost and old.id != Model.starter(version=1).id:
        objections.append(
            f"the corpus lacks {len(lost):,} of the old topics, such as {lost[0]!r} (--drop-topics allows that)"
        )
    return objections


def operator_objections(old: str, pushed: Mapping[str, Any], active: str) -> list[str]:
    """What an operator did by hand stands. `pushed` is the server's answer to the new model, and the rest are ids."""
    if active == pushed["id"]:
        return []
    if active != old:
        return [f"model {active} was activated in the meantime"]
    if pushed["state"] == "retired" or pushed["was_active"]:
        return ["an operator has rolled back or retired this very model"]
    return []
