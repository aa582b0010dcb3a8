"""Which words are forms of one another, for denying them. It errs on the side of denying more.

The rules come with the model, since they are its language's. They need no list, so they hold for unlisted words too.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from unicodedata import normalize

SHORTEST_BASE = 2
SHORTEST_ROOT = 4
_DERIVING_STEPS = 2
_ACCENTS = re.compile("[\u0300-\u036f]")


class StemmingRules(NamedTuple):
    inflections: Sequence[tuple[str, str]]  # an ending, and what takes its place
    suffixes: tuple[str, ...]
    irregular: Mapping[str, Sequence[str]]

    def roots(self, token: str) -> set[str]:
        """Two tokens are forms of one word if they share a root."""
        plain = unaccented(token)
        found = {plain, *self.irregular.get(plain, ())}
        for ending, replacement in self.inflections:
            if plain.endswith(ending) and len(base := plain.removesuffix(ending)) >= SHORTEST_BASE:
                found |= {base + replacement} if replacement else _undoubled(base)
        for _ in range(_DERIVING_STEPS):
            for form in [form for form in found if form.endswith(self.suffixes)]:
                for suffix in filter(form.endswith, self.suffixes):
                    if len(root := form.removesuffix(suffix)) >= SHORTEST_ROOT:
                        found |= _undoubled(root)
        return found


def unaccented(token: str) -> str:
    return token if token.isascii() else _ACCENTS.sub("", normalize("NFD", token))


def _undoubled(base: str) -> set[str]:
    return {base, base[:-1]} if len(base) >= SHORTEST_ROOT and base[-1] == base[-2] else {base}
