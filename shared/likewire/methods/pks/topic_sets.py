"""Two-level topic identification: the topic sets' lists say which topics' lists are worth checking.

The part `sets` is JSON: for each big set, the numbers of its topics. `set-N` is the keyword list of the Nth set,
written like a topic's. A topic in no big set is a small set of its own, and its own list is that set's list.
A model trained from counts has none of these parts, so all its sets are small.
"""

import json
from collections.abc import Iterator, Sequence, Set

from likewire.methods.pks.codec import PksCodec, Place
from likewire.model_file.container import damaged, part_hashes
from likewire.model_file.file import ModelFile
from likewire.model_file.vocabulary import Vocabulary
from likewire.text.tokens import tokens

PART = "sets"


def write_sets(sets: Sequence[tuple[Sequence[int], bytes]]) -> dict[str, bytes]:
    """The parts for these sets, each given as its topics and its written list."""
    lists = {f"set-{number}": listed for number, (_, listed) in enumerate(sets)}
    return {PART: json.dumps([list(topics) for topics, _ in sets]).encode(), **lists}


class TwoLevelEncoder:
    """Encodes for a `pks` model, and reads a topic's lists only once a text triggers that topic.

    Its codes are valid, but when a text's best topic is not triggered, the code names another or none.
    `enough` is the paper's mb: small sets are checked only if fewer big ones are triggered. None always checks them.
    """

    def __init__(self, model: ModelFile, enough: int | None = 1) -> None:
        self._codec = PksCodec(model)
        self._enough = enough
        self.big = _read_sets(model)
        self.small = frozenset(range(len(model.topics))).difference(*self.big)
        self._lists = [Vocabulary(model.part(f"set-{number}")).forms.keys() for number in range(len(self.big))]

    def checked(self, forms: Set[str]) -> frozenset[int]:
        """The topics whose first-level lists a text with these tokens is checked against (Algorithm 5.4)."""
        triggered = [
            topics for topics, listed in zip(self.big, self._lists, strict=True) if not listed.isdisjoint(forms)
        ]
        on_demand = self._enough is None or len(triggered) < self._enough
        return (self.small if on_demand else frozenset()).union(*triggered)

    def encode(self, text: str, denied: Set[str] = frozenset()) -> bytes:
        """`denied` holds every form to leave out."""
        forms = set(tokens(text)) - denied
        return self._codec.layout.write(self._codec.most_keywords(self._present(forms)))

    def _present(self, forms: Set[str]) -> Iterator[Place]:
        for topic in self.checked(forms):
            for level in range(self._codec.cascade_levels):
                listed = self._codec.keyword_list(level, topic).forms
                found = [(level, topic, listed[form]) for form in listed.keys() & forms]
                if not found and level == 0 and topic in self.small:
                    break  # the small set is not triggered
                yield from found


def _read_sets(model: ModelFile) -> list[frozenset[int]]:
    if PART not in part_hashes(model.manifest):
        return []
    part = model.part(PART)
    try:
        sets = [frozenset(topics) for topics in json.loads(part)]
    except (ValueError, TypeError, RecursionError):
        raise damaged("its topic sets are not lists") from None
    if not all(type(topic) is int and 0 <= topic < len(model.topics) for topics in sets for topic in topics):
        raise damaged("its topic sets name topics that it lacks")
    return sets
