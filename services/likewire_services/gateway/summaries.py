"""What a listing says of a subscription's profile, so that it need not open it."""

from collections.abc import Mapping, Sequence
from typing import Any

from likewire import limits
from likewire.matching.interest import Interest
from likewire.matching.naming import distinct_names
from likewire.profile import Profile

_LISTED_KEYWORDS = 12
_NAMED_INTERESTS = 3


def summarised(profile: Profile) -> list[dict[str, Any]]:
    return [
        {"name": each.name, "subject": _subject(profile, each), "keywords": list(each.keywords[:_LISTED_KEYWORDS])}
        for each in profile.interests
    ]


def _subject(profile: Profile, interest: Interest) -> str:
    """The subscriber's own phrases where they fit, else the leading words, less rare names and codes."""
    vocabulary = profile.model.vocabulary
    own = {word for keyword in interest.keywords for word in vocabulary.words_of(keyword)}
    typed = [phrase for phrase in profile.options.keywords if own.issuperset(vocabulary.words_of(phrase))]
    if typed and not interest.size:
        return ", ".join(typed)
    listed = [each for each in interest.keywords if max(vocabulary.words_of(each), default=0) < vocabulary.listed]
    [name] = distinct_names([list(dict.fromkeys([*typed, *(listed or interest.keywords)]))])
    return name


def subject_of(interests: Sequence[Mapping[str, Any]]) -> str:
    """What to call a subscription that has no name."""
    subjects = [each.get("subject", each["name"]) for each in interests[:_NAMED_INTERESTS]]
    if len(subjects) > 1:
        subjects = [", ".join(subject.split(", ")[:2]) for subject in subjects]
    return " · ".join(subjects)[: limits.NAME_CHARACTERS.most]
