"""Building a subscription's profile again. It keeps its marks, and each option that the update leaves out."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from likewire.matching.marks import stored_marks
from likewire.matching.options import RULES
from likewire.methods.glossary import translated_recipe
from likewire.methods.table import method_of
from likewire.model import Model
from likewire.profile import Profile

_OPTIONS = ("strictness", "levels", "extend", "keywords", "disabled", "unlike", *RULES)


def options_of(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a stored profile, as `Model.profile` takes them."""
    return {name: stored[name] for name in _OPTIONS if name in stored}


def kept_options(stored: Mapping[str, Any]) -> dict[str, Any]:
    """What `updated_profile` needs of a stored profile, marks aside."""
    return {name: stored[name] for name in (*_OPTIONS, "language", "english") if name in stored}


def updated_profile(
    model: Model,
    texts: Iterable[str | Mapping[str, Any]],
    stored: Mapping[str, Any],
    changes: Mapping[str, Any],
    deny: Collection[str] = (),
) -> Profile:
    """A list in `changes` takes the place of the stored one. No word of `deny` is in the result, even as an option."""
    vocabulary = model.vocabulary
    stored = translated_recipe(stored, model)
    # A keyword that is added now is no longer disabled, and one that this model lacks must not block the update.
    dropped = vocabulary.denied([*changes.get("keywords", ()), *deny])
    disabled = []
    for phrase in stored.get("disabled", []):
        named = vocabulary.denied([phrase])
        if named.words.isdisjoint(dropped.words) and named.tokens.isdisjoint(dropped.tokens):
            disabled.append(phrase)
    keywords = [keyword for keyword in stored.get("keywords", []) if vocabulary.words_of(keyword)]
    options = {**options_of(stored), "keywords": keywords, "disabled": disabled, **changes}
    if not method_of(model).has_cascade:  # what was chosen under another model must not block the update either
        options |= {name: changes.get(name) for name in ("levels", "extend")}
    denied = vocabulary.denied(deny)
    for name in ("require", "forbid"):
        if name not in changes:
            options[name] = [phrase for phrase in stored.get(name, ()) if not vocabulary.denies(denied, phrase)]
    marks = (
        mark._replace(keywords=tuple(word for word in mark.keywords if not vocabulary.denies(denied, word)))
        for mark in stored_marks(stored)
    )
    return model.profile(texts, deny=deny, **options).with_marks(marks)
