"""What a table's columns mean."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from likewire.errors import InputError
from likewire.text.document import Document

Row = Mapping[str, str]  # by role: id, title, label, and text or body

# In order of preference. "text" is all of a document; a "body" goes under its title.
NAMES = {
    "text": "text full_text fulltext document_text",
    "body": "body content contents abstract article message sentence paragraph document texts description summary "
    "review comment post",
    "label": "label_text label_name label topic_name topic category_name category class_name class labels topics "
    "categories newsgroup target tag tags group section",
    "title": "title headline subject",
    "id": "id doc_id docid document_id key url filename",
}
_BETWEEN_WORDS = re.compile(r"[\W_]+")


class NoTextColumn(InputError):
    def __init__(self, found: Sequence[str]) -> None:
        names = ", ".join(repr(name[:30]) for name in found[:8]) or "nothing"
        super().__init__(
            f"no column is named 'text' (the first row has {names}): name the columns text, label, and id if any",
            code="no_text_column",
        )


def malformed(line: int, why: str) -> InputError:
    return InputError(f"line {line}: {why}", code="malformed_corpus")


@lru_cache(maxsize=64)
def roles_of(header: tuple[str, ...]) -> Mapping[str, list[int]]:
    """The places of the columns that best fill each role. There are several only if a name is repeated."""
    names = [_BETWEEN_WORDS.sub("_", name[:40]).strip("_").lower() for name in header]
    roles = {}
    for role, choices in NAMES.items():
        if best := next((choice for choice in choices.split() if choice in names), None):
            roles[role] = [place for place, name in enumerate(names) if name == best]
    if "text" in roles:
        roles.pop("body", None)
    return roles


def holds_text(roles: Mapping[str, object]) -> bool:
    return "text" in roles or "body" in roles


def documents_of(rows: Iterable[Row]) -> list[Document]:
    documents: list[Document] = []
    for row in rows:
        title = row.get("title", "")
        text = row.get("text", "")
        if not text.strip():
            text = "\n\n".join(part for part in (title, row.get("body", "")) if part.strip())
        name = row.get("id", "").strip()
        label = row.get("label", "").strip()
        if text or name or label:
            documents.append(Document(name or str(len(documents) + 1), title.strip(), text, label or None))
    return documents
