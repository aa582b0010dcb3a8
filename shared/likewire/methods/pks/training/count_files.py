"""The files that sites exchange to train with no central corpus. They are JSON, so a site can read what it sends."""

import json
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from likewire import limits
from likewire.errors import InputError, check_version
from likewire.methods.learning.selection import LIMITS

VERSION = 1

_Count = Annotated[int, Field(ge=0, lt=1 << 40)]
_Positive = Annotated[int, Field(ge=1, lt=1 << 40)]
_Table = list[Annotated[list[_Count], Field(min_length=LIMITS, max_length=LIMITS)]]  # floors x limits


class Site(BaseModel):
    id: str  # the fingerprint of its own first round
    least: _Positive  # it left out the forms that fewer of its documents hold


class Word(BaseModel):
    """How many documents hold each form of a stem, and how many of each topic hold any."""

    forms: Annotated[dict[str, _Positive], Field(min_length=1)]
    topics: Annotated[dict[str, _Positive], Field(min_length=1)]


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal["likewire-counts"] = "likewire-counts"
    version: Literal[1] = 1

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_text(json.dumps(self.model_dump(), ensure_ascii=False, separators=(",", ":")), "utf-8")


class WordCounts(_File):
    """The first round of one site, or the totals of several."""

    round: Literal[1] = 1
    language: str
    sites: Annotated[list[Site], Field(min_length=1)]
    topics: Annotated[dict[str, _Positive], Field(min_length=1, max_length=limits.TOPICS.most)]
    words: dict[str, Word]

    @model_validator(mode="after")
    def _words_fit_topics(self) -> Self:
        for stem, word in self.words.items():
            if any(documents > self.topics.get(topic, 0) for topic, documents in word.topics.items()):
                raise ValueError(f"{stem!r} is in more documents than its topic has")
        return self

    def fingerprint(self) -> str:
        counted = self.model_dump(include={"topics", "words"})
        return sha256(json.dumps(counted, sort_keys=True).encode()).hexdigest()[:32]


class SelectionCounts(_File):
    """A site's second round: by topic, the documents that each candidate list selects, in that topic and in all."""

    round: Literal[2] = 2
    totals: str  # the fingerprint of the totals that it answers
    site: str
    hits: dict[str, _Table]
    selected: dict[str, _Table]


_EITHER: TypeAdapter[WordCounts | SelectionCounts] = TypeAdapter(
    Annotated[WordCounts | SelectionCounts, Field(discriminator="round")]
)


def parse_counts(data: bytes) -> WordCounts | SelectionCounts:
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict) or value.get("format") != "likewire-counts":
        raise InputError("not a whole file made by `likewire counts`", code="bad_counts")
    if isinstance(version := value.get("version"), int):
        check_version("the file of counts", version, VERSION)
    try:
        return _EITHER.validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][1:])) or "the file"
        raise InputError(f"damaged counts, at {place}: {first['msg']}", code="bad_counts") from None


def read_counts(path: str | PathLike[str]) -> WordCounts | SelectionCounts:
    try:
        limits.COUNTS_BYTES.check(Path(path).stat().st_size)
        return parse_counts(Path(path).read_bytes())
    except InputError as error:
        raise InputError(f"{path}: {error}", code=error.code) from None
