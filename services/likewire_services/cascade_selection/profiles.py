"""Subscriptions' profiles, bound to whichever model a code was made with."""

import asyncio
from collections import OrderedDict

import structlog

from likewire.errors import InputError
from likewire.matching.profile import Profile
from likewire.messages.control import Subscription
from likewire.model.model import Model
from likewire_services.runtime.models import Models
from likewire_services.runtime.table import Table

log = structlog.get_logger()
_KEPT = 1024  # enough for those who are paging; a listener's profile lives on in its matcher


def _opened(subscription: Subscription, model: Model) -> Profile | None:
    about = {"subscription": subscription.id, "model": model.id}
    try:
        return Profile.from_dict(subscription.opened_profile(), model)
    except InputError as error:  # a model of another language, say
        log.warning("profile matches nothing of this model", **about, reason=error.code)
    except Exception:  # it would fail the same way at every try, and with it the pass that everyone shares
        log.exception("profile cannot be bound to this model", **about)
    return None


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
        # Gone from `_bound` if the subscription changes meanwhile, so that an old profile is never kept.
        by_model = self._bound.setdefault(id_, {})
        if len(self._bound) > _KEPT:
            self._bound.popitem(last=False)
        if subscription.model == model_id:
            by_model[model_id] = _opened(subscription, model)
        else:  # it is made again from its sample, which can take a second
            by_model[model_id] = await asyncio.to_thread(_opened, subscription, model)
        return by_model[model_id]
