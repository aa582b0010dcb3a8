"""Who may still be pushed to. A subscription outlives its token, but not all of its principal's tokens."""

from collections import Counter

from likewire.messages.control import Subscription
from likewire_services.http.access import FIRST, Access, may


class Principals:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._tokens = access.tokens
        self._owners: dict[str, tuple[str, str]] = {}  # by token
        self._held = Counter([(FIRST.space, FIRST.principal)])
        self._tokens.watchers.append(self._changed)  # a table in memory starts empty, so this sees every token

    def _changed(self, id_: str) -> None:
        if owner := self._owners.pop(id_, None):
            self._held[owner] -= 1
        if (token := self._tokens.get(id_)) and may(token, "subscriber"):
            owner = self._owners[id_] = token.space, token.principal
            self._held[owner] += 1

    def may_read(self, subscription: Subscription) -> bool:
        return self._held[subscription.space, subscription.principal] > 0

    def is_cleared(self, subscription: Subscription) -> bool:
        """The same, on a replica that would have heard of a revocation."""
        return self.may_read(subscription) and self._access.is_fresh()

    async def cleared(self, subscription: Subscription) -> None:
        await self._tokens.changes.until(lambda: self.is_cleared(subscription))
