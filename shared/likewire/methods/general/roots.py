"""Which words are forms of one another. Roots, for denying words, err on the side of more; lemmas, for rules, of fewer.

The rules come with the model, since they are its language's. They need no list, so they hold for unlisted words too.
"""

import re
from collections.abc import Callable, Mapping, Sequence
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
        found = {plain, *self.irregular.get(plain, ()), *self._bases(plain)}
        for _ in range(_DERIVING_STEPS):
            for form in [form for form in found if form.endswith(self.suffixes)]:
                for suffix in filter(form.endswith, self.suffixes):
                    if len(root := form.removesuffix(suffix)) >= SHORTEST_ROOT:
                        found |= _undoubled(root)
        return found

    def lemmas(self, token: str, stem: Callable[[str], str]) -> set[str]:
        """Endings alone would make `rates` a form of `rat`, and stems alone `university` one of `universe`."""
        plain = unaccented(token)
        own = stem(plain)
        regular = (base for base in self._bases(plain) if own in (base, stem(base)) or base.endswith("man"))
        return {plain, *self.irregular.get(plain, ()), *regular}

    def inflected(self, lemma: str) -> set[str]:
        """Every spelling that an ending could make of it."""
        forms = {lemma}
        for ending, replacement in self.inflections:
            if lemma.endswith(replacement):
                forms.add(lemma.removesuffix(replacement) + ending)
            if not replacement:
                forms.add(lemma + lemma[-1] + ending)
        return forms

    def _bases(self, token: str) -> set[str]:
        found: set[str] = set()
        for ending, replacement in self.inflections:
            if token.endswith(ending) and len(base := token.removesuffix(ending)) >= SHORTEST_BASE:
                found |= {base + replacement} if replacement else _undoubled(base)
        return found


def unaccented(token: str) -> str:
    return token if token.isascii() else _ACCENTS.sub("", normalize("NFD", token))


def _undoubled(base: str) -> set[str]:
    return {base, base[:-1]} if len(base) >= SHORTEST_ROOT and base[-1] == base[-2] else {base}
