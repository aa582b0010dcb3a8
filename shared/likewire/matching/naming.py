"""Names for interests, made of their keywords."""

from collections import Counter
from collections.abc import Sequence

NAME_WORDS = 3
_LEADING = 8  # a word among this many of an earlier interest's first keywords says little about a later one


def distinct_names(keywords: Sequence[Sequence[str]]) -> list[str]:
    """A name for each interest, given its keywords, weightiest first. No two names are the same."""
    names: list[str] = []
    used: Counter[str] = Counter()
    for own in keywords:
        words = [word for word in own if not any(map(str.isdigit, word))] or list(own)
        # A piece of a longer keyword, as an n-gram often is, adds nothing to it.
        whole = [word for word in words if not any(word != other and word in other for other in words[:_LEADING])]
        chosen = sorted((whole or words)[:_LEADING], key=lambda word: used[word] > 1)[:NAME_WORDS]
        used.update(chosen)
        name = plain = ", ".join(chosen) or "interest"
        repeats = 1
        while name in names:
            repeats += 1
            name = f"{plain} ({repeats})"
        names.append(name)
    return names
