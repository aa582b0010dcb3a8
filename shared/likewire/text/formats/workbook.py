"""The sheets of XLSX and ODS, as rows of the cells that hold something.

No grid is laid out, so a stray cell in a far corner costs nothing. python-calamine ends the process on such a sheet.
"""

import re
from collections.abc import Iterator, Mapping

from likewire import limits
from likewire.text.formats import damaged
from likewire.text.formats.package import Package, local_name

Sheet = list[tuple[int, dict[int, str]]]  # each row's number, and its cells by column

_COLUMN = re.compile("[A-Z]{1,3}")
_ESCAPE = re.compile("_x(00[01][0-9A-F]|005F)_")
_EXCEL = "xl/workbook.xml"


def is_workbook(package: Package) -> bool:
    return _EXCEL in package or ("mimetype" in package and b".spreadsheet" in package.read("mimetype"))


def sheets(package: Package) -> Iterator[Sheet]:
    """Hidden sheets of an XLSX are left out."""
    if _EXCEL not in package:
        yield from package.parse("content.xml", _OpenDocumentCells()).sheets
        return
    cells = _ExcelCells()
    if "xl/sharedStrings.xml" in package:
        package.parse("xl/sharedStrings.xml", cells)
    parts = package.related(_EXCEL, "sheet", lambda sheet: sheet.get("state", "visible") == "visible")
    for part in parts:
        cells.sheets = [[]]
        yield package.parse(part, cells).sheets[0]


class _Cells:
    def __init__(self) -> None:
        self.sheets: list[Sheet] = [[]]
        self._row: dict[int, str] = {}
        self._number = 0
        self._column = -1
        self._pieces: list[str] = []
        self._reading = False
        self._hidden = False
        self._size = 0

    def data(self, text: str) -> None:
        if self._reading and not self._hidden:
            self._pieces.append(text)

    def close(self) -> None:
        self._number = 0

    def _take_text(self) -> str:
        text = "".join(self._pieces)
        self._pieces.clear()
        return text

    def _put(self, text: str) -> None:
        if text and not text.isspace():
            self._size += len(text)  # a shared string counts each time that it is used
            limits.FILE_BYTES.check(self._size)
            self._row[self._column] = text

    def _end_row(self) -> None:
        self._number += 1
        if self._row:
            self.sheets[-1].append((self._number, self._row))
        self._row = {}
        self._column = -1


class _ExcelCells(_Cells):
    def __init__(self) -> None:
        super().__init__()
        self._shared: list[str] = []
        self._kind = ""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = local_name(tag)
        self._reading = name in ("t", "v")
        if name == "rPh":  # how to pronounce it
            self._hidden = True
        elif name == "row" and "r" in attributes:
            self._number = int(attributes["r"]) - 1
        elif name == "c":
            self._kind = attributes.get("t", "")
            letters = _COLUMN.match(attributes.get("r", ""))
            self._column = _column_number(letters[0]) if letters else self._column + 1

    def end(self, tag: str) -> None:
        name = local_name(tag)
        self._reading = False
        if name == "rPh":
            self._hidden = False
        elif name == "si":
            self._shared.append(_unescaped(self._take_text()))
        elif name == "row":
            self._end_row()
        elif name == "c" and (text := self._take_text()) and self._kind != "e":
            if self._kind == "s" and not 0 <= int(text) < len(self._shared):
                raise damaged("a cell names a text that is missing")
            self._put(self._shared[int(text)] if self._kind == "s" else _unescaped(text))


class _OpenDocumentCells(_Cells):
    _repeats = 1

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = local_name(tag)
        if name == "table":
            self.sheets.append([])
            self._number = 0
        elif name == "annotation":
            self._hidden = True
        elif name.endswith("table-cell"):
            self._reading = True
            repeats = (value for key, value in attributes.items() if key.endswith("number-columns-repeated"))
            self._repeats = int(next(repeats, 1))
        elif name in ("p", "s", "tab", "line-break") and self._pieces:
            self.data("\n" if name == "p" else " ")

    def end(self, tag: str) -> None:
        name = local_name(tag)
        if name == "annotation":
            self._hidden = False
        elif name == "table-row":
            self._end_row()
        elif name.endswith("table-cell"):
            self._reading = False
            text = self._take_text().strip()
            last = self._column + self._repeats
            for _ in range(min(self._repeats, 4)):  # a longer run is a fill, and no record's fields
                self._column += 1
                self._put(text)
            self._column = last


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
