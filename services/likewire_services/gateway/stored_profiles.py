"""A profile as a subscription stores it."""

import json
import zlib
from collections.abc import Sequence
from typing import Any

from likewire import limits
from likewire.matching.marks import Mark, merged, stored_marks
from likewire.messages.control import Subscription


def packed(profile: dict[str, Any]) -> bytes:
    data = zlib.compress(json.dumps(profile, separators=(",", ":")).encode())
    limits.PROFILE_BYTES.check(len(data))
    return data


def packed_with_marks(profile: dict[str, Any], marks: Sequence[Mark]) -> bytes:
    changed = profile | {"marks": [mark.to_dict() for mark in marks]}
    if not marks and profile["format"] == 1:  # it was stored with no such field
        del changed["marks"]
    return packed(changed)


def packed_keeping_marks(profile: dict[str, Any], old: Subscription) -> bytes:
    """On a notification the stored mark counts, since the profile may have been fetched before it was turned."""
    stored = stored_marks(old.opened_profile())
    known = {*stored, *(mark.notification for mark in stored if mark.notification)}
    added = [mark for mark in stored_marks(profile) if mark not in known and mark.notification not in known]
    return packed_with_marks(profile, merged([*stored, *added]))
