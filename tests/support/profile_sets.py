"""A `ProfileSet` with no server behind it."""

from likewire_services.cascade_selection.binding import ProfileSet
from likewire_services.cascade_selection.versions import Version
from likewire_services.runtime.scheduler import Scheduler


class OneByOneBinder:
    """Binds one version a turn, to the profile that `bind(number, model)` gives."""

    def __init__(self, bind):
        self.scheduler = Scheduler()
        self._bind = bind

    def most_bases(self, space):
        return 6

    async def stream(self, space, basis):
        return basis.model

    async def under_kept_streams(self, space, batches):
        return batches

    async def bind_some(self, share, model, bound, versions):
        bound.set_profile(versions[0].number, await self._bind(versions[0].number, model))
        return 1


def version(number):
    return Version(number, f"s/{number}/nonce", b"", (0,))


def profile_set(bind, numbers):
    profiles = ProfileSet(OneByOneBinder(bind), ("s",))
    for number in numbers:
        profiles.add(version(number))
    return profiles
