"""Files that hold a document in each row or record: tables, workbooks and reference libraries."""

import re
from collections.abc import Iterable, Iterator

from likewire.errors import InputError
from likewire.text.decoding import ascii_head, decode, without_controls
from likewire.text.document import Document
from likewire.text.formats import kinds
from likewire.text.references import reference_rows
from likewire.text.tables.columns import NoTextColumn, Row, documents_of, holds_text, roles_of

TABLE_ENDINGS = {".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".json"}
WORKBOOK_ENDINGS = {".xlsx", ".xlsm", ".ods"}
_TEXT_ENDINGS = {"", ".txt", ".text"}
_SEPARATOR = re.compile(r"[\t,;|\r]")
_FIRST_LINES = 6


def read_collection(data: bytes, ending: str, *, for_labels: bool = False) -> list[Document]:
    """None if the file is one document. Raises NoTextColumn for a table that has no documents in its rows."""
    rows = _rows(data, ending, for_labels)
    return documents_of({role: without_controls(cell) for role, cell in row.items()} for row in rows)


def _rows(data: bytes, ending: str, for_labels: bool) -> Iterable[Row]:
    if data.startswith(kinds.ZIP):
        return _workbook_rows(data)
    head = ascii_head(data)
    if data.startswith(b"%PDF-") or kinds.is_notebook(head, ending):
        return ()
    if ending in TABLE_ENDINGS:
        from likewire.text.tables.text_tables import table_rows

        return table_rows(decode(data), for_labels=for_labels)
    if rows := reference_rows(data, head, ending):
        return rows
    if ending in _TEXT_ENDINGS and _may_be_a_table(head):
        from likewire.text.tables.separated import rows_if_a_table

        try:
            return rows_if_a_table(decode(data))
        except InputError:
            return ()
    return ()


def _may_be_a_table(head: bytes) -> bool:
    """A quick look at the first lines, which spares nearly all prose a second reading."""
    lines = (_SEPARATOR.split(line.decode("latin-1")) for line in head.split(b"\n", _FIRST_LINES)[:_FIRST_LINES])
    short = (tuple(cells) for cells in lines if len(cells) > 1 and len(cells[0]) < 40)
    return head.startswith(b"sep=") or any(holds_text(roles_of(cells)) for cells in short)


def _workbook_rows(data: bytes) -> Iterator[Row]:
    """From every sheet that has a column of text."""
    from likewire.text.formats import workbook
    from likewire.text.formats.package import Package
    from likewire.text.tables.separated import sheet_rows

    package = Package(data)
    if not workbook.is_workbook(package) or package.is_encrypted():
        return
    found = False
    first_row: list[str] = []
    for sheet in filter(None, workbook.sheets(package)):
        first_row = first_row or list(sheet[0][1].values())
        for row in sheet_rows(sheet):
            found = True
            yield row
    is_header = len(first_row) > 1 and holds_text(roles_of(tuple(first_row)))
    if not found and not is_header:
        raise NoTextColumn(first_row)
