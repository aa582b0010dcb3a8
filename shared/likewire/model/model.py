"""A model: immutable, and named by its content. Loading one and encoding with it import only numpy."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import numpy as np

from likewire import limits
from likewire.errors import InputError
from likewire.methods.general.layout import LEAST_BUDGET
from likewire.model import container, generalisations, starter
from likewire.model.bags import EMPHASIS
from likewire.model.codec import METHODS, Codec, TrainedCodec, codec_of
from likewire.model.container import damaged
from likewire.model.examples import MOST_KEYWORDS
from likewire.model.generalisations import Generalisations
from likewire.model.ragged import Array
from likewire.model.resolved import MOST_LEVELS, Resolved
from likewire.model.stream import Stream, TrainedStream
from likewire.model.vocabulary import Vocabulary
from likewire.text.stems import primary_language
from likewire.text.tokens import tokens

if TYPE_CHECKING:
    from likewire.matching.profile import Profile
    from likewire.methods.general.codec import Codec as GeneralCodec

Number = TypeVar("Number", int, float)


class Explanation(NamedTuple):
    topics: list[str]  # whole labels, best first
    keywords: list[str]


class Model:
    """`successors` maps each topic of the parent model to the topics of this one that took its documents."""

    def __init__(self, manifest: bytes, parts: Mapping[str, bytes]) -> None:
        """Trusts `parts`, and reads each only when it is needed. `assemble` is the way in for untrusted ones."""
        fields = container.read_manifest(manifest)
        _check_fields(fields)
        self.manifest, self.parts = manifest, parts
        self.id = container.model_id(manifest)
        self.method: str = fields["method"]
        self.trained = self.method != "general"  # else it has no topics of its own, and learns from streams
        self.language: str = fields["language"]
        self.budget: int = fields["budget"]
        self.levels: int = fields["levels"]
        self.topics: tuple[str, ...] = tuple(fields["topics"])
        self.parent: str | None = fields["parent"]
        self.successors: dict[str, list[str]] = fields["successors"]
        self.settings: dict[str, Any] = fields["settings"]
        self._part_names = {part["name"] for part in fields["parts"]}
        self._fields = fields

    def __repr__(self) -> str:
        topics = f"{len(self.topics)} topics, " if self.trained else ""
        return f"<Model {self.id}: {self.method}, {self.language}, {topics}{self.budget} bytes>"

    @classmethod
    def create(
        cls,
        parts: Mapping[str, bytes],
        *,
        method: str,
        language: str,
        budget: int,
        topics: Sequence[str],
        settings: Mapping[str, Any],
        levels: int = 1,
    ) -> "Model":
        """A new model. Every method has the part `vocabulary`; its other parts and its settings are its own."""
        fields = {"method": method, "language": language, "budget": budget, "levels": levels, "topics": list(topics)}
        fields |= {"settings": dict(settings), "parent": None, "successors": {}}
        return cls(container.write_manifest(fields, parts), MappingProxyType(dict(parts)))

    def revised(self, parts: Mapping[str, bytes] = MappingProxyType({}), **fields: Any) -> "Model":
        """Another model, with these parts and manifest fields added or replaced."""
        merged = {**self.parts, **parts}
        return Model(container.write_manifest(self._fields | fields, merged), MappingProxyType(merged))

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
        """The English model that comes with likewire. Version 1 is a `weighted` one, for those who kept its codes."""
        if not isinstance(language, str) or primary_language(language) != "en":
            message = f"there is no starter model for the language {language!r}: make a model with `likewire train`"
            raise InputError(message, code="wrong_language")
        if version not in (1, 2):
            raise InputError("the starter model has the versions 1 and 2")
        least = LEAST_BUDGET if version == 2 else limits.CODE_BYTES.most
        if type(budget) is not int or not least <= budget <= limits.CODE_BYTES.most:
            raise InputError(f"this starter model's budget must be from {least} to {limits.CODE_BYTES.most} bytes")
        return _starter(budget, version)

    def to_bytes(self) -> bytes:
        return container.pack(self.manifest, self.parts)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Whoever reads the file meanwhile gets the old model or the new, never half of one."""
        target = Path(path)
        draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
        try:
            draft.write_bytes(self.to_bytes())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.manifest, dict(self.parts))  # for handing a model to a worker process

    # What codecs read

    def part(self, name: str) -> bytes:
        if name not in self._part_names:
            raise damaged(f"its part {name!r} is missing")
        return self.parts[name]

    def array(self, name: str, kind: str, *shape: int) -> Array:
        part = self.part(name)
        if len(part) != math.prod(shape) * np.dtype(kind).itemsize:
            raise damaged(f"its part {name!r} has the wrong size")
        return np.frombuffer(part, kind).reshape(shape)

    def setting(self, name: str, kind: type[Number], least: float, most: float) -> Number:
        value = self.settings.get(name)
        if not isinstance(value, kind) or not least <= value <= most:
            raise damaged(f"its setting {name!r} is missing or out of range")
        return value

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.part("vocabulary")) if self.trained else cast("GeneralCodec", self.codec).vocabulary

    @cached_property
    def codec(self) -> Codec:
        return codec_of(self)

    @cached_property
    def generalisations(self) -> Generalisations:
        part = self.parts[generalisations.PART] if generalisations.PART in self._part_names else b""
        return Generalisations(part, len(self.vocabulary))

    # Texts

    def encode(self, text: str, deny: Iterable[str] = ()) -> bytes:
        """The text's code. Words in `deny`, in any of their forms, have no part in it."""
        return self.encode_many([text], deny)[0]

    def encode_many(self, texts: Iterable[str], deny: Iterable[str] = ()) -> list[bytes]:
        return self.codec.encode(checked_texts(texts), self.vocabulary.denied(deny))

    def example(self, text: str, deny: Iterable[str] = ()) -> dict[str, Any]:
        """What a profile needs of a text: its keywords and its topics' names, fit for JSON."""
        return self.codec.examples(checked_texts([text]), self.vocabulary.denied(deny))[0]

    def coverage(self, text: str) -> float:
        """The share of the text's words that the model knows."""
        found = tokens(checked_texts([text])[0])
        return sum(map(self.vocabulary.knows, found)) / max(len(found), 1)

    # Codes

    def faults(self, codes: Sequence[bytes]) -> dict[int, str]:
        """The places of the malformed codes, each with its reason."""
        return self.codec.faults(codes)

    def resolve(self, codes: Sequence[bytes]) -> Resolved:
        """What the codes hold. For matching, resolve them through a stream."""
        if self.trained:
            self.check_codes(codes)
        return self.codec.resolve(codes)

    def check_codes(self, codes: Sequence[bytes]) -> None:
        try:
            faults = self.faults(codes)
        except TypeError:
            raise InputError("codes must be a list of byte strings", code="malformed_code") from None
        if faults:
            place, reason = next(iter(faults.items()))
            raise InputError(f"code {place} is malformed: {reason}", code="malformed_code", items=faults)

    def stream(self, codes: Iterable[bytes] = ()) -> Stream:
        """What these codes teach, with no text and no labels. A trained model ignores them."""
        if self.trained:
            return self._trained_stream
        return cast("GeneralCodec", self.codec).stream(list(codes))

    def own_stream(self, stream: Stream | None) -> Stream:
        """The stream to use where a caller may have given one."""
        if stream is None or self.trained:
            return self.stream()
        if stream.model.id != self.id:
            raise InputError(f"the stream is of model {stream.model.id}, not of {self.id}", code="wrong_model")
        return stream

    @cached_property
    def _trained_stream(self) -> Stream:
        return TrainedStream(self, cast(TrainedCodec, self.codec))

    def extend(self, resolved: Resolved) -> Resolved:
        return self.generalisations.extend(resolved)

    def explain(self, code: bytes, stream: Stream | None = None) -> Explanation:
        """Under the general method, only a stream gives a code a topic, and a hashed word reads `#` and a number."""
        if stream is None:
            resolved, names = self.resolve([code]), cast(Sequence[str], self.topics)
        else:
            stream = self.own_stream(stream)
            resolved, names = stream.resolve([code], extend=False), stream.topic_names
        topics = resolved.topics[0][(resolved.topics[0] >= 0) & (resolved.confidences[0] > 0)]
        words = resolved.words if self.method == "pks" else resolved.words[::-1]  # the rarest first
        return Explanation(
            list(dict.fromkeys(names[topic] for topic in topics)),
            [self.vocabulary.readable[word] for word in words],
        )

    def example_of_code(self, code: bytes) -> dict[str, Any]:
        """An example for "more like this", when only the code is at hand."""
        topics, keywords = self.explain(code)
        return {"keywords": dict.fromkeys(keywords[:MOST_KEYWORDS], EMPHASIS[0]), "topics": topics}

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
        strictness: str = "balanced",
        levels: int | None = None,
        extend: bool | None = None,
        keywords: Iterable[str] = (),
        disabled: Iterable[str] = (),
        deny: Iterable[str] = (),
    ) -> "Profile":
        """A profile that matches documents like `texts` and not like `unlike`, each a text or an `example`.

        `strictness` is "many", "balanced" or "strict". `levels` is how many cascade levels may match, and `extend`
        whether added keywords count; each method has its own default. `keywords` are words that the subscriber adds,
        and `disabled` those that must have no part in the profile. Nor have those of `deny`, which it never records.
        With no `stream`, it matches as on a new server.
        """
        from likewire.matching.building import build_profile
        from likewire.matching.options import Options

        options = Options.checked(strictness, levels, extend, keywords, disabled)
        return build_profile(self.own_stream(stream), texts, unlike, options, deny)


@cache
def _starter(budget: int, version: int) -> Model:
    if version == 1:
        return Model.load(starter.FIRST_VERSION)
    parts = starter.FolderParts(starter.FOLDER)
    return Model(container.with_fields(parts.manifest, budget=budget), parts)


def checked_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str | bytes):
        raise InputError("texts must be a list of strings, not one string")
    listed = list(texts)
    for place, text in enumerate(listed):
        if not isinstance(text, str):
            raise InputError(f"text {place} is {type(text).__name__}, not a string")
    limits.TEXT_CHARACTERS.check(max(map(len, listed), default=0))
    return listed


def _check_fields(fields: dict[str, Any]) -> None:
    match fields:
        case {
            "method": str(method),
            "language": str(),
            "budget": int(budget),
            "levels": int(levels),
            "topics": list(topics),
            "parent": str() | None,
            "successors": dict(successors),
            "settings": dict(),
        }:
            if method not in METHODS:
                raise InputError(f"the model's method {method!r} is unknown: upgrade likewire", code="newer_format")
            names = [topics, *successors.values()]
            if not all(isinstance(some, list) and all(isinstance(name, str) for name in some) for some in names):
                raise damaged("its topics are not names")
            sizes_fit = 1 <= budget <= limits.CODE_BYTES.most and len(topics) <= limits.TOPICS.most
            if not sizes_fit or (method != "general" and len(topics) < 2) or not 1 <= levels <= MOST_LEVELS:
                raise damaged("its budget, levels or number of topics is out of range")
        case _:
            raise damaged("its manifest lacks a field")
