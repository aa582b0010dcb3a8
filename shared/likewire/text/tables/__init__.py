"""Tables with a document in each row: CSV and the like, and JSON Lines."""

import re

from likewire.text.decoding import decode
from likewire.text.document import Document
from likewire.text.tables.columns import NoTextColumn, documents_of
from likewire.text.tables.json_lines import BETWEEN_VALUES, json_rows
from likewire.text.tables.separated import separated_rows

__all__ = ["NoTextColumn", "read_table"]

_JSON = re.compile(rf'{BETWEEN_VALUES}(?:\[\s*)?\{{\s*["}}]')


def read_table(data: bytes, *, for_labels: bool = True) -> list[Document]:
    """The content tells which kind it is, since endings are often wrong. A row with no id gets its number.

    Unless it is read `for_labels`, a label that can't be used, such as a list of tags, is passed over.
    """
    text = decode(data)
    if not text.strip():
        return []
    return documents_of(json_rows(text, for_labels) if _JSON.match(text) else separated_rows(text))
