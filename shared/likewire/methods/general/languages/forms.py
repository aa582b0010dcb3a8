"""Which endings make forms of one word, learned from the words' spelling and meaning alone."""

from collections import Counter
from itertools import combinations
from typing import Any

import numpy as np

from likewire.methods.general.roots import unaccented
from likewire.methods.general.vocabulary import singulars
from likewire.model_file.ragged import Array

ALIKE = 0.7  # forms less alike than this stay words of their own
_STUDIED = 30_000
_SHORTEST_STEM = 4
_LONGEST_ENDING = 4
_LARGEST_FAMILY = 24
_MOST_RULES = 64
_FEWEST_PAIRS = 15

Rule = tuple[str, str]  # an ending, and what takes its place


def learn_rules(forms: list[str], meanings: Array) -> list[Rule]:
    """From the rarer form to the commoner, the most used first. The forms come the commonest first."""
    families: dict[str, list[int]] = {}
    for number, form in enumerate(forms[:_STUDIED]):
        for size in range(max(len(form) - _LONGEST_ENDING, _SHORTEST_STEM), len(form) + 1):
            families.setdefault(form[:size], []).append(number)
    alike: Counter[Rule] = Counter()
    unlike: Counter[Rule] = Counter()
    for stem, members in families.items():
        for commoner, rarer in combinations(members[:_LARGEST_FAMILY], 2):
            ending = forms[rarer].removeprefix(stem)
            replacement = forms[commoner].removeprefix(stem)
            if ending and ending[:1] != replacement[:1]:
                (alike if meanings[rarer] @ meanings[commoner] >= ALIKE else unlike)[ending, replacement] += 1
    return [rule for rule, count in alike.most_common() if count >= max(_FEWEST_PAIRS, 2 * unlike[rule])][:_MOST_RULES]


def fold(forms: list[str], meanings: Array, rules: list[Rule], counting: Array) -> Array:
    """The form that each counts as: a commoner one that the rules lead to and that means the same, or else itself."""
    listed: dict[str, int] = {}
    heads = np.arange(len(forms))
    for number, form in enumerate(forms):
        head = next((listed[other] for other in singulars(form, rules) if other in listed), None)
        if head is not None and counting[number] and meanings[number] @ meanings[head] >= ALIKE:
            heads[number] = head
        elif counting[number]:
            listed[form] = number
    return heads


def ending_settings(rules: list[Rule]) -> dict[str, Any]:
    """Denying a word strips every ending that any rule names, since it errs on the side of denying more."""
    endings = sorted({unaccented(ending) for rule in rules for ending in rule} - {""})
    return {
        "plurals": [list(rule) for rule in rules],
        "inflections": [[one, ""] for one in endings],
        "suffixes": endings,
    }
