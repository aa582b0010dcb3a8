"""Marks: a subscriber's word that a code was right or wrong. They teach a profile, and settle those very codes."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from likewire import limits
from likewire.matching.interest import malformed
from likewire.model_file.abstract import AbstractModel
from likewire.model_file.examples import MOST_KEYWORD_CHARACTERS, is_name
from likewire.model_file.ragged import Array, row_sums
from likewire.model_file.resolved import ADDED, Resolved

_MOST_KEYWORDS = 24
_NAME_CHARACTERS = 64


class Mark(NamedTuple):
    model: str
    code: bytes
    right: bool
    keywords: tuple[str, ...]  # the code's listed ones, so that it teaches under another model too
    notification: str | None = None  # by which it is taken back, if it was made on a server
    language: str | None = None  # if not given, its profile's

    @staticmethod
    def of(model: AbstractModel, code: bytes, right: bool, notification: str | None = None) -> "Mark":
        [mark] = Mark.of_codes(model, [code], [right])
        return mark._replace(notification=notification)

    @staticmethod
    def of_codes(model: AbstractModel, codes: Sequence[bytes], verdicts: Sequence[bool]) -> list["Mark"]:
        vocabulary = model.vocabulary
        resolved = model.resolve(codes)
        marks = []
        for code, right, (start, end) in zip(codes, verdicts, pairwise(resolved.starts.tolist()), strict=True):
            words = resolved.words[start:end][:_MOST_KEYWORDS].tolist()
            keywords = tuple(vocabulary.readable[word] for word in words if word < vocabulary.listed)
            marks.append(Mark(model.id, bytes(code), right, keywords, language=model.language))
        return marks

    @property
    def subject(self) -> str | tuple[str, bytes]:
        return self.notification or (self.model, self.code)

    def to_dict(self) -> dict[str, Any]:
        fields = {name: value for name, value in self._asdict().items() if name != "language" or value}
        return {**fields, "code": base64.b64encode(self.code).decode(), "keywords": list(self.keywords)}

    @staticmethod
    def from_dict(data: Any) -> "Mark":
        match data:
            case {"model": str(model), "code": str(code), "right": bool(right), "keywords": list(keywords)}:
                optional = data.get("notification"), data.get("language")
                names = [model, code, *(name for name in optional if name is not None)]
                if all(is_name(name, _NAME_CHARACTERS) for name in names) and _are_keywords(keywords):
                    try:
                        return Mark(model, base64.b64decode(code, validate=True), right, tuple(keywords), *optional)
                    except ValueError:
                        pass
        raise malformed("marks")


def _are_keywords(keywords: list[object]) -> bool:
    return len(keywords) <= _MOST_KEYWORDS and all(is_name(keyword, MOST_KEYWORD_CHARACTERS) for keyword in keywords)


def stored_marks(profile: Mapping[str, Any]) -> tuple[Mark, ...]:
    if not isinstance(stored := profile.get("marks", []), list):
        raise malformed("marks")
    limits.MARKS.check(len(stored))
    return merged(map(Mark.from_dict, stored))


def merged(marks: Iterable[Mark]) -> tuple[Mark, ...]:
    """The last mark of each subject, the oldest first."""
    latest: dict[object, Mark] = {}
    for mark in marks:
        latest.pop(mark.subject, None)
        latest[mark.subject] = mark
    limits.MARKS.check(len(latest))
    return tuple(latest.values())


def verdicts_by_code(model: AbstractModel, marks: Sequence[Mark]) -> dict[bytes, bool]:
    """As codes of this model, the oldest first. Of two marks on one code, the later counts."""
    foreign = iter(model.encode_many([" ".join(mark.keywords) for mark in marks if mark.model != model.id]))
    verdicts: dict[bytes, bool] = {}
    for mark in marks:
        code = mark.code if mark.model == model.id else next(foreign)
        verdicts.pop(code, None)
        verdicts[code] = mark.right
    return verdicts


def code_keys(resolved: Resolved) -> Array:
    """A 64-bit hash of what each code holds. What a stream or extension gave it has no part."""
    own = _scrambled(resolved.words.astype(np.uint64) + np.uint64(1)) * (resolved.marks < ADDED)
    keys: Array = row_sums(resolved.starts, own.view(np.int64)).view(np.uint64)
    if resolved.places is None:
        for topics, confidences in zip(resolved.topics.T, resolved.confidences.T, strict=True):
            keys = _scrambled(keys + (topics.astype(np.uint64) << np.uint64(8)) + confidences)
    return keys


def _scrambled(values: Array) -> Array:
    for _ in range(2):
        values = values * np.uint64(0x9E3779B97F4A7C15)
        values ^= values >> np.uint64(29)
    return values
