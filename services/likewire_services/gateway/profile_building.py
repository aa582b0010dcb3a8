"""The long part of a request about a profile. It may run in a worker process, and so imports no web server."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from likewire.model import Model
from likewire.profile import Profile
from likewire_services.gateway.summaries import subject_of, summarised


class BuiltProfile(NamedTuple):
    fields: dict[str, Any]  # of a subscription
    shown: dict[str, Any]  # the answer, where nothing is stored


def built(model: Model, make: Callable[..., Profile], *arguments: Any) -> BuiltProfile:
    profile = make(model, *arguments)
    stored = profile.to_dict()
    summary = summarised(profile)
    interests = [{"name": each.name, "keywords": list(each.keywords), "size": each.size} for each in profile.interests]
    return BuiltProfile(
        {"profile": stored, "model": model.id, "interests": summary, "languages": stored["languages"]},
        {"profile": stored, "interests": interests, "subject": subject_of(summary)},
    )


def opened_profile(model: Model, data: Mapping[str, Any]) -> Profile:
    return Profile.from_dict(data, model)
