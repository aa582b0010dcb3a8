"""The exports of reference managers and literature databases: a document for each record."""

import re
from collections.abc import Iterable

from likewire.text.decoding import decode
from likewire.text.tables.columns import Row

# Within the first bytes. Some databases put a few lines about themselves above the first record.
_TAGGED = re.compile(
    rb"(?:^|\r)(?:TY {1,2}- [A-Za-z]+|PMID- *\d+|%0 [A-Z][\w ]+|PT [A-Z])[ \t]*[\r\n]+"
    rb"(?:[A-Z][A-Z0-9 ]{1,3}- |%\S |[A-Z]{2} )",
    re.MULTILINE,
)
_BIBTEX = re.compile(rb"(?:\s++|%[^\r\n]*+)*+@[a-zA-Z]+\s*[{(]\s*(?:[^\s,={}]+\s*,\s*)?[\w-]+\s*=")
_XML = re.compile(rb"\s*(?:<[?!][^>]*>\s*)*<(?:xml>\s*<records|PubmedArticleSet)>")
_OWN_ENDINGS = {".ris", ".nbib", ".medline", ".enw", ".ciw", ".isi"}
_ANY_ENDINGS = {"", ".txt", ".text", ".xml", ".dat", ".bib"}
_LINES_ABOVE = 400  # bytes


def reference_rows(data: bytes, head: bytes, ending: str) -> Iterable[Row]:
    """None unless it is such an export. `head` is its beginning, with ASCII as ASCII."""
    if ending in _OWN_ENDINGS or (ending in _ANY_ENDINGS and _is_tagged(head)):
        from likewire.text.references.tagged import tagged_rows

        return tagged_rows(decode(data))
    if ending in (".bib", ".bibtex") or (ending in _ANY_ENDINGS and _BIBTEX.match(head)):
        from likewire.text.references.bibtex import bibtex_rows

        return bibtex_rows(decode(data))
    if ending in _ANY_ENDINGS and _XML.match(head):
        from likewire.text.references.xml import xml_rows

        return xml_rows(decode(data))
    return ()


def _is_tagged(head: bytes) -> bool:
    """A note that quotes a record is still a note."""
    found = _TAGGED.search(head)
    if found is None or found.start() > _LINES_ABOVE:
        return False
    return all(
        re.match(rb"\s*$|[\w ]{1,20}:|FN |VR |\d+\.\s*$|Record #", line) for line in head[: found.start()].splitlines()
    )
