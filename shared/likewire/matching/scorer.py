"""What the matcher needs of a profile, whichever method made it."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from likewire.matching.interest import Interest
from likewire.matching.rules import Rules
from likewire.model_file.stream import Stream


class Scorer(Protocol):
    @property
    def stream(self) -> Stream:
        """The one that resolves its codes."""

    @property
    def interests(self) -> Sequence[Interest]: ...

    @property
    def settled(self) -> Mapping[int, bool]:
        """Whether each marked code matches, by its key."""

    @property
    def rules(self) -> Rules | None: ...
