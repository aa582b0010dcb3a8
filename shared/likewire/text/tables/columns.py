"""What a table's columns mean."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from likewire.errors import InputError
from likewire.text.document import Document
from likewire.text.tables import references
from likewire.text.tables.tags import with_one_label

Row = Mapping[str, str]  # by role
Roles = Mapping[str, list[int]]  # the places of each role's columns. There are several only if a name is repeated
RoleFinder = Callable[[tuple[str, ...]], Roles]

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
# Of Zotero, Mendeley, EndNote, PubMed, Scopus, Web of Science, IEEE Xplore and the like.
_REFERENCE_NAMES = {
    "abstract": "abstract abstract_note abstractnote",
    "title": "title article_title document_title item_title primary_title",
    "link": "url link doi_link pdf_link",
    "doi": "doi item_doi",
    "pmid": "pmid pubmed_id",
    "label": "manual_tags",
}
_WEB_OF_SCIENCE_NAMES = {"abstract": "ab", "title": "ti", "doi": "di", "pmid": "pm"}
_LISTS = {"labels", "topics", "categories", "tag", "tags", "manual_tags"}
_BETWEEN_WORDS = re.compile(r"[\W_]+")


class NoTextColumn(InputError):
    def __init__(self, found: Sequence[str]) -> None:
        names = ", ".join(repr(name[:30]) for name in found[:8]) or "nothing"
        super().__init__(
            f"no column is named 'text' (the first row has {names}): name the columns text, label, and id if any",
            code="no_text_column",
        )


class PartlyRead(InputError):
    """Some records are broken, and the `rows` of the others are sound."""

    def __init__(self, fault: InputError, rows: list[Row]) -> None:
        super().__init__(str(fault), code=fault.code)
        self.rows = rows


def malformed(line: int, why: str) -> InputError:
    return InputError(f"line {line}: {why}", code="malformed_corpus")


@lru_cache(maxsize=64)
def general_roles(header: tuple[str, ...]) -> Roles:
    roles = _places(_names(header), NAMES)
    if "text" in roles:
        roles.pop("body", None)
    return roles


@lru_cache(maxsize=64)
def roles_of(header: tuple[str, ...]) -> Roles:
    """The general roles, and those of a bibliographic record if the columns are one's."""
    names = _names(header)
    roles = dict(general_roles(header))
    is_web_of_science = {"ti", "au"} <= set(names) or {"ti", "ab"} <= set(names)
    record = _places(names, _WEB_OF_SCIENCE_NAMES if is_web_of_science else _REFERENCE_NAMES)
    has_abstract = "abstract" in record and roles.get("body", record["abstract"]) == record["abstract"]
    is_citation = "title" in record and "body" not in roles and ("doi" in record or "pmid" in record)
    if "text" not in roles and (has_abstract or is_citation):
        roles.pop("body", None)
        roles |= {role: places if role == "abstract" else places[:1] for role, places in record.items()} | {
            role: places for role, places in roles.items() if role == "label"
        }
    if "label" in roles and names[roles["label"][0]] in _LISTS:
        roles["tags"] = roles.pop("label")
    return roles


def _names(header: Sequence[str]) -> list[str]:
    return [_BETWEEN_WORDS.sub("_", name[:40]).strip("_").lower() for name in header]


def _places(names: list[str], choices: Mapping[str, str]) -> dict[str, list[int]]:
    roles = {}
    for role, listed in choices.items():
        if best := next((choice for choice in listed.split() if choice in names), None):
            roles[role] = [place for place, name in enumerate(names) if name == best]
    return roles


def holds_text(roles: Mapping[str, object]) -> bool:
    return "text" in roles or "body" in roles or _is_reference(roles)


def _is_reference(roles: Mapping[str, object]) -> bool:
    return "abstract" in roles or "doi" in roles or "pmid" in roles


def documents_of(rows: Iterable[Row]) -> list[Document]:
    """A row with no id of its own gives a document with none."""
    documents = []
    listed = False
    for number, row in enumerate(rows, 1):
        listed = listed or "tags" in row
        document = _document(row, number)
        if document.text or document.id or document.label:
            documents.append(document)
    return list(with_one_label(documents, listed=listed))


def numbered(documents: Iterable[Document]) -> Iterator[Document]:
    for number, document in enumerate(documents, 1):
        yield document if document.id else replace(document, id=str(number))


def _document(row: Row, number: int) -> Document:
    title = row.get("title", "")
    body = row.get("body", "")
    url = None
    if _is_reference(row):
        title = references.plain(title)
        body = references.abstract(row.get("abstract", ""))
        url = references.link(row)
    text = row.get("text", "")
    if not text.strip():
        text = "\n\n".join(part for part in (title, body) if part.strip())
    label = row.get("label", row.get("tags", "")).strip()
    return Document(row.get("id", "").strip(), title.strip(), text, label or None, url=url, row=number)
