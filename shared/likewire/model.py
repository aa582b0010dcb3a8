"""A model, of any method. Loading one and encoding with it import only numpy."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from likewire import limits
from likewire.errors import InputError
from likewire.methods import starter
from likewire.methods.general.languages.cache import built_file, starter_language
from likewire.methods.general.layout import LEAST_BUDGET
from likewire.methods.table import method_of, stream_for
from likewire.model_file import container
from likewire.model_file.abstract import AbstractModel
from likewire.model_file.codec import Codec, TrainedCodec
from likewire.model_file.container import damaged
from likewire.model_file.file import ModelFile
from likewire.model_file.resolved import MOST_LEVELS
from likewire.model_file.stream import Stream
from likewire.model_file.vocabulary import Vocabulary

if TYPE_CHECKING:
    from likewire.profile import Profile


class Explanation(NamedTuple):
    topics: list[str]  # whole labels, best first
    keywords: list[str]


class Model(AbstractModel):
    """Immutable, and named by its content."""

    def __init__(self, manifest: bytes, parts: Mapping[str, bytes]) -> None:
        super().__init__(manifest, parts)
        self._method = method_of(self)
        self.trained = self._method.trained
        names = [list(self.topics), *self.successors.values()]
        if not all(isinstance(some, list) and all(isinstance(name, str) for name in some) for some in names):
            raise damaged("its topics are not names")
        fewest_topics = 2 if self.trained else 0
        topics_fit = fewest_topics <= len(self.topics) <= limits.TOPICS.most
        if not topics_fit or not 1 <= self.budget <= limits.CODE_BYTES.most or not 1 <= self.levels <= MOST_LEVELS:
            raise damaged("its budget, levels or number of topics is out of range")

    def __repr__(self) -> str:
        topics = f"{len(self.topics)} topics, " if self.trained else ""
        return f"<Model {self.id}: {self.method}, {self.language}, {topics}{self.budget} bytes>"

    @classmethod
    def of(cls, file: ModelFile) -> "Model":
        return cls(file.manifest, file.parts)

    @classmethod
    def assemble(cls, manifest: bytes, parts: Mapping[str, bytes]) -> "Model":
        model = cls(manifest, MappingProxyType(container.verify(manifest, parts)))
        model.codec.check()
        len(model.generalisations)  # reading them checks them
        return model

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        return cls.assemble(*container.unpack(data))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        try:
            limits.MODEL_BYTES.check(Path(path).stat().st_size)
            return cls.from_bytes(Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"cannot read the model {path}: {error.strerror}", code="unreadable_file") from error
        except InputError as error:
            raise InputError(f"{path}: {error}", code=error.code) from None

    @staticmethod
    def starter(language: str = "en", *, budget: int = limits.CODE_BYTES.most, version: int = 2) -> "Model":
        """The general model of a language. English comes with likewire; any other is built at its first use, and kept.

        Version 1 is an English `weighted` one, for those who kept its codes.
        """
        language = starter_language(language)
        if version != 2 and (version, language) != (1, "en"):
            raise InputError("the starter model has the version 2, and in English 1 too")
        least = LEAST_BUDGET if version == 2 else limits.CODE_BYTES.most
        if type(budget) is not int or not least <= budget <= limits.CODE_BYTES.most:
            raise InputError(f"this starter model's budget must be from {least} to {limits.CODE_BYTES.most} bytes")
        return _starter(language, budget, version)

    @cached_property
    def codec(self) -> Codec:
        return self._method.codec(self)

    def _read_vocabulary(self) -> Vocabulary:
        return self._method.vocabulary(self)

    def stream(self, codes: Iterable[bytes] = ()) -> Stream:
        """What these codes teach, with no text and no labels. A trained model ignores them."""
        return self._method.stream(self, codes)

    def explain(self, code: bytes, stream: Stream | None = None) -> Explanation:
        """Under the general method, only a stream gives a code a topic, and a hashed word reads `#` and a number."""
        if stream is None:
            resolved = self.resolve([code])
            names = cast(Sequence[str], self.topics)
        else:
            stream = stream_for(self, stream)
            resolved = stream.resolve([code], extend=False)
            names = stream.topic_names
        topics = resolved.topics[0][(resolved.topics[0] >= 0) & (resolved.confidences[0] > 0)]
        words = resolved.words[::-1] if self._method.rarest_last else resolved.words
        return Explanation(
            list(dict.fromkeys(names[topic] for topic in topics)),
            [self.vocabulary.readable[word] for word in words],
        )

    def keywords(self, topic: str, count: int | None = None) -> list[str]:
        """A topic's keyword list, the words most its own first."""
        if topic not in self.topics:
            raise InputError(f"the model has no topic {topic!r}", code="unknown_topic")
        words = cast(TrainedCodec, self.codec).keywords(self.topics.index(topic))
        return [self.vocabulary.readable[word] for word in words[:count]]

    def profile(
        self,
        texts: Iterable[str | Mapping[str, Any]],
        *,
        stream: Stream | None = None,
        unlike: Iterable[str | Mapping[str, Any]] = (),
        strictness: str | float = "balanced",
        levels: int | None = None,
        extend: bool | None = None,
        keywords: Iterable[str] = (),
        disabled: Iterable[str] = (),
        require: Iterable[str] = (),
        forbid: Iterable[str] = (),
        languages: Iterable[str] = (),
        deny: Iterable[str] = (),
    ) -> "Profile":
        """A profile that matches documents like `texts` and not like `unlike`, each a text or an `example`.

        `strictness` is "many", "balanced" or "strict", or a threshold: under `pks` the keywords in common, and else
        the least score, where "balanced" is 0. `levels` is how many cascade levels may match, and `extend`
        whether added keywords count; each method has its own default. `keywords` are words that the subscriber adds,
        and `disabled` those that must have no part in the profile. Nor have those of `deny`, which it never records.
        A match has every word of `require` in its code or title, and none of `forbid`.
        If there are `languages`, it matches only under their models.
        With no `stream`, it matches as on a new server.
        """
        from likewire.matching.options import Options
        from likewire.methods.building import build_profile
        from likewire.profile import Profile

        options = Options.checked(strictness, levels, extend, keywords, disabled, require, forbid, languages)
        stream = stream_for(self, stream)
        return Profile(self, *build_profile(stream, texts, unlike, options, deny), stream)


@cache
def _starter(language: str, budget: int, version: int) -> Model:
    if version == 1:
        return Model.load(starter.FIRST_VERSION)
    file = starter.english() if language == "en" else Model.load(built_file(language, starter.english()))
    return Model(container.with_fields(file.manifest, budget=budget), file.parts)
