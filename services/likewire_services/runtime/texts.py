"""Texts that the server is to encode, as a record for each language."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from likewire.messages.batch import Item
from likewire.messages.records import Submission


class TextRecords(NamedTuple):
    submissions: list[Submission]
    set_aside: int


def text_records(
    space: str, publisher: str, items: Sequence[Item], texts: Sequence[str], models: Sequence[str | None], active: str
) -> TextRecords:
    """A text with no model is stored as an empty one, which matches nothing and ends an earlier revision."""
    # All the revisions of a document go in one record, which keeps their order.
    last = {(item.source, item.id): model for item, model in zip(items, models, strict=True)}
    groups: defaultdict[str, list[tuple[Item, str]]] = defaultdict(list)
    for item, text, model in zip(items, texts, models, strict=True):
        groups[last[item.source, item.id] or active].append((item, text if model else ""))
    submissions = [
        Submission.of(
            [item for item, _ in group], model, kind="texts", space=space, publisher=publisher,
            texts=[text for _, text in group],
        )
        for model, group in groups.items()
    ]  # fmt: skip
    return TextRecords(submissions, list(models).count(None))
