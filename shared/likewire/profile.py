"""A profile: a subscriber's interests, bound to one model and stream, with the recipe that binds them to another."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from likewire import limits
from likewire.errors import check_version
from likewire.matching.correction import corrected
from likewire.matching.interest import Interest, checked_sample, described, malformed
from likewire.matching.marks import Mark, code_keys, merged, stored_marks, verdicts_by_code
from likewire.matching.options import Options
from likewire.matching.rules import Rules, listed_titles
from likewire.matching.scoring import Verdicts, judge_all, overruled
from likewire.methods import building
from likewire.methods.glossary import RecipeLanguage, Translation, translated_rules
from likewire.methods.table import method_of, stream_for
from likewire.model_file.abstract import AbstractModel
from likewire.model_file.codec import EMPTY_CODE
from likewire.model_file.ragged import Array
from likewire.model_file.resolved import Resolved
from likewire.model_file.stream import Stream
from likewire.text.stems import primary_language

VERSION = 3  # version 1 has no `disabled` and no `marks`, and 2 no `require`, `forbid` and `languages`
_LATER_OPTIONS = {"disabled": (), "require": (), "forbid": (), "languages": ()}


@dataclass(frozen=True, slots=True, eq=False)
class Profile:
    model: AbstractModel
    interests: tuple[Interest, ...]
    options: Options
    unlike: tuple[Mapping[str, Any], ...] = ()
    bound_to: Stream | None = None
    marks: tuple[Mark, ...] = ()
    before_marks: tuple[Interest, ...] = ()  # if there are any
    settled: Mapping[int, bool] = field(default_factory=dict)  # whether each marked code matches, by its key
    recipe_language: RecipeLanguage | None = None  # if it is not the model's

    def __repr__(self) -> str:
        return f"<Profile of model {self.model.id}: {'; '.join(interest.name for interest in self.interests)}>"

    @property
    def stream(self) -> Stream:
        return stream_for(self.model, self.bound_to)

    @property
    def rules(self) -> Rules | None:
        return Rules.of(self.model, self.options, translated_rules(self.recipe_language, self.model, self.options))

    def judge(self, resolved: Resolved) -> Verdicts:
        """The codes are those that its stream resolved. Rules have no part in it."""
        verdicts = judge_all(self.interests, resolved, self.stream.features(resolved))
        if not self.settled:
            return verdicts
        marked = {row: self.settled[key] for row, key in enumerate(code_keys(resolved).tolist()) if key in self.settled}
        rows = np.array(list(marked), int)
        right = np.array(list(marked.values()), bool)
        return overruled(verdicts, rows, right, self.interests[0].offset)

    def scores(self, codes: Sequence[bytes]) -> Array:
        """Higher is more alike, and every match scores above every code that is none, unless a rule stopped it."""
        return self.judge(self.stream.resolve(codes)).scores

    def matches(self, codes: Sequence[bytes], titles: Sequence[str | None] | None = None) -> Array:
        """Only rules look at `titles`."""
        resolved = self.stream.resolve(codes)
        matched: Array = self.judge(resolved).levels > 0
        if rules := self.rules:
            rows = rules.allowed(self.model, resolved, np.flatnonzero(matched), listed_titles(titles, len(codes)))
            return np.isin(np.arange(len(codes)), rows)
        return matched

    def marked(self, right: Iterable[bytes] = (), wrong: Iterable[bytes] = ()) -> "Profile":
        """A profile that has learned from these codes too. The right ones always match it, and the wrong ones never.

        A code that is given as both is wrong. Rules come before marks.
        """
        right = list(right)
        wrong = list(wrong)
        limits.MARKS.check(len(right) + len(wrong))
        new = Mark.of_codes(self.model, [*right, *wrong], [True] * len(right) + [False] * len(wrong))
        return self.with_marks([*self.marks, *new])

    def unmarked(self, codes: Iterable[bytes]) -> "Profile":
        """The profile as it would be had these codes never been marked."""
        listed = list(codes)
        self.model.check_codes(listed)
        taken_back = {(self.model.id, bytes(code)) for code in listed}
        return self.with_marks(mark for mark in self.marks if (mark.model, mark.code) not in taken_back)

    def with_marks(self, marks: Iterable[Mark]) -> "Profile":
        """With these marks and no others."""
        interests = self.before_marks or self.interests
        kept = merged(marks)
        if not kept:
            return replace(self, interests=interests, marks=(), before_marks=(), settled={})
        own = primary_language(self.model.language)
        usual = self.recipe_language.language if self.recipe_language else own
        verdicts = verdicts_by_code(
            self.model, [mark for mark in kept if primary_language(mark.language or usual) == own]
        )
        verdicts.pop(EMPTY_CODE, None)  # it stands for every text with nothing to encode
        resolved = self.stream.resolve(list(verdicts))
        right = np.array(list(verdicts.values()), bool)
        taught = corrected(interests, self.stream, resolved, right, self.options.strictness)
        settled = dict(zip(code_keys(resolved).tolist(), verdicts.values(), strict=True))
        return replace(self, interests=tuple(taught), marks=kept, before_marks=interests, settled=settled)

    def map_interests(self, change: Callable[[Interest], Interest]) -> "Profile":
        """With each interest changed, and the marks learned again."""
        interests = tuple(map(change, self.before_marks or self.interests))
        return replace(self, interests=interests, before_marks=()).with_marks(self.marks)

    def to_dict(self) -> dict[str, Any]:
        """Under the general method it holds the recipe alone, and so is the same for every stream."""
        interests = self.before_marks or self.interests
        stores_weights = method_of(self.model).stores_weights
        examples = chain(self.unlike, *(one.sample for one in interests))
        return {
            "format": VERSION,
            "model": self.model.id,
            **(self.recipe_language or RecipeLanguage.of(self.model, examples, self.options)).to_dict(),
            **{name: list(value) if type(value) is tuple else value for name, value in self.options._asdict().items()},
            "interests": [one.to_dict() if stores_weights else one.description() for one in interests],
            "unlike": list(self.unlike),
            "marks": [mark.to_dict() for mark in self.marks],
        }

    @staticmethod
    def from_dict(data: object, model: AbstractModel, stream: Stream | None = None) -> "Profile":
        """Check a stored profile and bind it. Unless it has the weights for this model, it is made from its recipe."""
        if not isinstance(data, Mapping) or type(version := data.get("format")) is not int or version < 1:
            raise malformed("format")
        check_version("the profile", version, VERSION)
        stored = data.get("interests")
        language = data.get("language")
        if not isinstance(stored, list) or not stored or not all(isinstance(one, Mapping) for one in stored):
            raise malformed("interests")
        limits.INTERESTS.check(len(stored))
        samples = [one.get("sample") for one in stored]
        limits.EXAMPLES.check(sum(len(sample) for sample in (*samples, data.get("unlike")) if isinstance(sample, list)))
        if not isinstance(language, str) or not isinstance(data.get("model"), str):
            raise malformed("model or language")
        options = Options.checked(*({**_LATER_OPTIONS, **data}.get(name) for name in Options._fields))
        unlike = checked_sample(data, "unlike")
        marks = stored_marks(data)
        foreign = None
        if primary_language(language) != primary_language(model.language):
            foreign = RecipeLanguage.from_dict(data)
        if data["model"] == model.id and method_of(model).stores_weights:
            interests = tuple(Interest.from_dict(one, stream_for(model, stream)) for one in stored)
            return Profile(model, interests, options, unlike, recipe_language=foreign).with_marks(marks)
        recipes = [described(one) for one in stored]
        examples = chain(unlike, *(sample for _, _, sample in recipes))
        translation = Translation(foreign, model, examples, options) if foreign else None
        stream = stream_for(model, stream)
        bound = building.rebind(stream, recipes, unlike, options, translation)
        return Profile(model, *bound, stream, recipe_language=foreign).with_marks(marks)
