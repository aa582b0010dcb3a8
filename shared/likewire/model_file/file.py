"""A model's file: its manifest and its parts. It is immutable, and named by its content."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self, TypeVar

import numpy as np

from likewire.atomic import atomic_write
from likewire.model_file import container, generalisations
from likewire.model_file.container import damaged
from likewire.model_file.generalisations import Generalisations
from likewire.model_file.ragged import Array
from likewire.model_file.vocabulary import Vocabulary

Number = TypeVar("Number", int, float)
Derived = TypeVar("Derived")

_FIELD_TYPES: dict[str, Any] = {
    "method": str,
    "language": str,
    "budget": int,
    "levels": int,
    "topics": list,
    "parent": str | None,
    "successors": dict,
    "settings": dict,
}


class ModelFile:
    """`successors` maps each topic of the parent model to the topics of this one that took its documents."""

    def __init__(self, manifest: bytes, parts: Mapping[str, bytes]) -> None:
        """Trusts `parts`, and reads each only when it is needed. `Model.assemble` checks untrusted ones."""
        fields = container.read_manifest(manifest)
        if not all(name in fields and isinstance(fields[name], kind) for name, kind in _FIELD_TYPES.items()):
            raise damaged("its manifest lacks a field")
        self.manifest = manifest
        self.parts = parts
        self.id = container.model_id(manifest)
        self.method: str = fields["method"]
        self.language: str = fields["language"]
        self.budget: int = fields["budget"]
        self.levels: int = fields["levels"]
        self.topics: tuple[str, ...] = tuple(fields["topics"])
        self.parent: str | None = fields["parent"]
        self.successors: dict[str, list[str]] = fields["successors"]
        self.settings: dict[str, Any] = fields["settings"]
        self._part_names = {part["name"] for part in fields["parts"]}
        self._fields = fields
        self._derived: dict[object, Any] = {}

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
        format: int = 1,
    ) -> Self:
        """A new model. Every method has the part `vocabulary`; its other parts and its settings are its own."""
        fields = {"method": method, "language": language, "budget": budget, "levels": levels, "topics": list(topics)}
        fields |= {"settings": dict(settings), "parent": None, "successors": {}, "format": format}
        return cls(container.write_manifest(fields, parts), MappingProxyType(dict(parts)))

    def revised(self, parts: Mapping[str, bytes] = MappingProxyType({}), **fields: Any) -> Self:
        """Another model, with these parts and manifest fields added or replaced."""
        merged = {**self.parts, **parts}
        return type(self)(container.write_manifest(self._fields | fields, merged), MappingProxyType(merged))

    def to_bytes(self) -> bytes:
        return container.pack(self.manifest, self.parts)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Whoever reads the file meanwhile gets the old model or the new, never half of one."""
        with atomic_write(Path(path)) as draft:
            draft.write_bytes(self.to_bytes())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.manifest, dict(self.parts))  # for handing a model to a worker process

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

    def derived(self, make: Callable[[Self], Derived]) -> Derived:
        """`make(self)`, made once and kept as long as the model."""
        if make not in self._derived:
            self._derived.setdefault(make, make(self))
        kept: Derived = self._derived[make]
        return kept

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return self._read_vocabulary()

    def _read_vocabulary(self) -> Vocabulary:
        return Vocabulary(self.part("vocabulary"))

    @cached_property
    def generalisations(self) -> Generalisations:
        part = self.parts[generalisations.PART] if generalisations.PART in self._part_names else b""
        return Generalisations(part, len(self.vocabulary))
