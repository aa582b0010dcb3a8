"""A profile: a subscriber's interests, bound to one model, with what it takes to bind them to another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from likewire import limits
from likewire.errors import InputError
from likewire.matching.interest import Interest, checked_sample, described, malformed
from likewire.matching.options import Options
from likewire.matching.scoring import Verdicts, judge_all
from likewire.model.model import Model
from likewire.model.ragged import Array
from likewire.model.resolved import Resolved
from likewire.text.stems import primary_language

VERSION = 1


@dataclass(frozen=True, slots=True, eq=False)
class Profile:
    model: Model
    interests: tuple[Interest, ...]
    options: Options
    unlike: tuple[Mapping[str, Any], ...] = ()

    def __repr__(self) -> str:
        return f"<Profile of model {self.model.id}: {'; '.join(interest.name for interest in self.interests)}>"

    def judge(self, resolved: Resolved) -> Verdicts:
        return judge_all(self.interests, resolved, self.model.codec.features(resolved))

    def scores(self, codes: Sequence[bytes]) -> Array:
        """Higher is more alike, and every match scores above every code that is none."""
        return self.judge(self.model.extend(self.model.resolve(codes))).scores

    def matches(self, codes: Sequence[bytes]) -> Array:
        matched: Array = self.judge(self.model.extend(self.model.resolve(codes))).levels > 0
        return matched

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": VERSION,
            "model": self.model.id,
            "language": self.model.language,
            **self.options._asdict(),
            "keywords": list(self.options.keywords),
            "interests": [interest.to_dict() for interest in self.interests],
            "unlike": list(self.unlike),
        }

    @staticmethod
    def from_dict(data: object, model: Model) -> "Profile":
        """Check a stored profile and bind it to `model`. One from another model is made again from its sample."""
        if not isinstance(data, Mapping) or type(version := data.get("format")) is not int or version < 1:
            raise malformed("format")
        if version > VERSION:
            message = f"the profile has format {version}, and this likewire reads up to {VERSION}: upgrade likewire"
            raise InputError(message, code="newer_format")
        stored, language = data.get("interests"), data.get("language")
        if not isinstance(stored, list) or not stored or not all(isinstance(one, Mapping) for one in stored):
            raise malformed("interests")
        limits.INTERESTS.check(len(stored))
        if not isinstance(language, str) or not isinstance(data.get("model"), str):
            raise malformed("model or language")
        options = Options.checked(*(data.get(name) for name in Options._fields))
        unlike = checked_sample(data, "unlike")
        if data["model"] == model.id:
            return Profile(model, tuple(Interest.from_dict(one, model) for one in stored), options, unlike)
        if primary_language(language) != primary_language(model.language):
            message = f"the profile is in the language {language[:35]!r}, and the model in {model.language!r}"
            raise InputError(message, code="wrong_language")
        from likewire.matching.building import rebind

        return rebind(model, [described(one) for one in stored], unlike, options)
