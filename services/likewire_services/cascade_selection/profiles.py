"""Subscriptions' profiles, bound to whichever model a code was made with."""

from collections import OrderedDict

import structlog

from likewire.errors import InputError
from likewire.matching.profile import Profile
from likewire.messages.control import Subscription
from likewire_services.runtime.models import Models
from likewire_services.runtime.table import Table

log = structlog.get_logger()
_KEPT = 1024  # enough for those who are paging; a listener's profile lives on in its matcher


class Profiles:
    def __init__(self, subscriptions: Table[Subscription], models: Models) -> None:
        self._subscriptions, self._models = subscriptions, models
        self._bound: OrderedDict[str, dict[str, Profile | None]] = OrderedDict()
        subscriptions.watchers.append(self._forget)

    def _forget(self, id_: str) -> None:
        self._bound.pop(id_, None)

    async def bind(self, id_: str, space: str, model_id: str) -> Profile | None:
        if model_id in self._bound.get(id_, ()):
            self._bound.move_to_end(id_)
            return self._bound[id_][model_id]
        model = await self._models.get(space, model_id)
        if (subscription := self._subscriptions.get(id_)) is None:
            return None
        try:
            profile = Profile.from_dict(subscription.opened_profile(), model)
        except InputError as error:  # a model of another language, say
            log.warning("profile matches nothing of this model", subscription=id_, model=model_id, reason=error.code)
            profile = None
        self._bound.setdefault(id_, {})[model_id] = profile
        if len(self._bound) > _KEPT:
            self._bound.popitem(last=False)
        return profile
