"""A collection's codes in order of likeness to a profile, as a server that had only these would score them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from likewire.model import Model
from likewire.model_file.stream import Stream
from likewire.profile import Profile


class RankedCode(NamedTuple):
    place: int  # among the codes
    score: float
    match: bool
    interest: str | None  # the one that it matches


def rank_codes(
    model: Model, profile: Profile, codes: Sequence[bytes], top: int | None = None
) -> tuple[list[RankedCode], Stream]:
    """Best first, with the stream of these very codes, to which the profile is bound."""
    stream = model.stream(codes)
    bound = Profile.from_dict(profile.to_dict(), model, stream)
    verdicts = bound.judge(stream.resolve(codes))
    ranked = []
    for place in np.argsort(-verdicts.scores, kind="stable")[:top].tolist():
        score = round(float(verdicts.scores[place]), 4)
        match = bool(verdicts.levels[place])
        interest = bound.interests[verdicts.interests[place]].name if match else None
        ranked.append(RankedCode(place, score, match, interest))
    return ranked, stream
