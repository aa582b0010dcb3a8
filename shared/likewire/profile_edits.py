"""Changing a stored profile for someone who lacks the documents that it was made from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

from likewire.matching.naming import distinct_names
from likewire.matching.options import RULES, Options
from likewire.methods import building
from likewire.methods.glossary import translated_recipe
from likewire.model import Model
from likewire.model_file.examples import check_example
from likewire.profile import Profile
from likewire.profile_updates import updated_profile

Stored = Mapping[str, Any]


def is_only_rules(changes: Stored) -> bool:
    """Such a change leaves the interests as they are."""
    return bool(changes) and changes.keys() <= set(RULES)


def edited_profile(
    model: Model, stored: Stored, changes: Stored, add: Sequence[str | Stored] = (), remove: Sequence[Stored] = ()
) -> Profile:
    """With these options changed, and these examples added to its sample and removed from it. It has no marks.

    An interest's size goes on counting the examples that are not in its sample.
    """
    if is_only_rules(changes) and not (add or remove):
        return Profile.from_dict({**stored, **changes, "marks": []}, model)
    unwanted = [check_example(example)["keywords"].keys() for example in remove]
    translated = translated_recipe(stored, model)
    kept = []
    for interest, own in zip(stored["interests"], translated["interests"], strict=True):
        # A sampled example lacks the words that were disabled when it was stored.
        wanted = (not any(one["keywords"].keys() <= words for words in unwanted) for one in interest["sample"])
        sample = list(compress(own["sample"], wanted))
        if sample:
            kept.append((interest["name"], interest["size"] - len(interest["sample"]) + len(sample), tuple(sample)))
    texts = [*(example for _, _, sample in kept for example in sample), *add]
    built = updated_profile(model, texts, {**translated, "marks": []}, changes)
    if kept and not add:
        return _rebound(model, kept, built.unlike, built.options)
    return _with_unsampled(built, kept)


def _rebound(
    model: Model, kept: list[tuple[str, int, tuple[Stored, ...]]], unlike: Sequence[Stored], options: Options
) -> Profile:
    """The interests stay as they were grouped. They are named anew, since a name's word may now be disabled."""
    bound = building.rebind(model.stream(), kept, unlike, options)
    names = distinct_names([interest.keywords for interest in bound.interests])
    interests = tuple(replace(interest, name=name) for interest, name in zip(bound.interests, names, strict=True))
    return Profile(model, interests, options, bound.unlike)


def _with_unsampled(built: Profile, kept: list[tuple[str, int, tuple[Stored, ...]]]) -> Profile:
    """Each old interest's unsampled examples count for the new one that has most of its sample's words."""
    held = [Counter(word for one in interest.sample for word in one["keywords"]) for interest in built.interests]
    sizes = [interest.size for interest in built.interests]
    for _, size, sample in kept:
        own = Counter(word for one in sample for word in one["keywords"])
        shared = [(own & words).total() for words in held]
        sizes[shared.index(max(shared))] += size - len(sample)
    resized = (replace(interest, size=size) for interest, size in zip(built.interests, sizes, strict=True))
    return replace(built, interests=tuple(resized))
