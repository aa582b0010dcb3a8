"""Which model serves each language of a space. It follows from the catalogue, so every replica agrees."""

from functools import cached_property
from hashlib import sha256
from typing import Self

from likewire.messages.control import ModelEntry
from likewire.text.stems import usual_tag
from likewire_services.storage.table import Table

CURRENT = "current"


class LanguageIds(dict[str, str]):
    """Models' ids by language, the active model first. Empty while none is active."""

    @cached_property
    def headers(self) -> list[tuple[bytes, bytes]]:
        """They tell a client when to ask again."""
        ids = [id.encode() for id in self.values()]
        headers = [(b"likewire-model", id) for id in ids[:1]]
        if len(ids) > 1:
            headers.append((b"likewire-languages", sha256(b"".join(ids)).hexdigest()[:8].encode()))
        return headers

    @classmethod
    def of(cls, active: ModelEntry | None, entries: list[ModelEntry]) -> Self:
        """The active model, and for each other language the live general one that was pushed last."""
        if active is None:
            return cls()
        own = usual_tag(active.language)
        if active.method != "general" and own != "en":  # its profiles bind to no other language
            return cls({own: active.id})
        live = [each for each in entries if each.name == each.id and not each.retired and each.method == "general"]
        others = {usual_tag(each.language): each.id for each in sorted(live, key=lambda each: each.pushed_at)}
        others.pop(own, None)
        return cls({own: active.id} | others)


class SpaceLanguages:
    def __init__(self, catalogue: Table[ModelEntry]) -> None:
        self.catalogue = catalogue
        self._known: dict[str, LanguageIds] = {}
        catalogue.watchers.append(lambda _: self._known.clear())

    def of(self, space: str) -> LanguageIds:
        if space not in self._known:
            active = self.catalogue.get(f"{space}/{CURRENT}")
            self._known[space] = LanguageIds.of(active, list(self.catalogue.within(f"{space}/")))
        return self._known[space]
