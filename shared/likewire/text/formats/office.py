"""Office and OpenDocument files: the body with its tables and text boxes, then notes, headers and footers."""

import re

from likewire.text.formats import Content, locked
from likewire.text.formats.package import Package
from likewire.text.formats.workbook import sheets

_WORD_SIDE_PARTS = re.compile(r"word/(?:footnotes|endnotes|comments|header|footer|diagrams/data)\d*\.xml")
_WORD_MARKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}
# A text box is stored a second time as a Fallback, and moved text once more at its old place.
_WORD_UNREAD = {"Fallback", "moveFrom", "del", "rt"}

PRESENTATION = "ppt/presentation.xml"
_SLIDE_SIDE_PARTS = re.compile(r"ppt/(?:notesSlides/|diagrams/data).*")
_SLIDE_UNREAD = {"Fallback", "fld"}  # a field is a slide's number or the date

_OPEN_DOCUMENT_MARKS = {"p": "\n", "h": "\n", "frame": " ", "desc": " ", "line-break": "\n", "tab": " ", "s": " "}
_OPEN_DOCUMENT_UNREAD = {"tracked-changes", "note-citation", "binary-data", "ruby-text"}
_OPEN_DOCUMENT_UNREAD |= {"creator", "creator-initials", "date"}  # who made a comment, and when


def word_body(package: Package) -> str | None:
    """The name of the main part, if this is a Word document."""
    for link in package.elements("_rels/.rels", "Relationship"):
        target = link.get("Target", "").lstrip("./")
        if link.get("Type", "").endswith("/officeDocument") and target.startswith("word/"):
            return target
    return "word/document.xml" if "word/document.xml" in package else None


def read_docx(package: Package, body: str) -> Content:
    parts = [body, *filter(_WORD_SIDE_PARTS.fullmatch, package)]
    texts = (package.text(part, within={"t"}, without=_WORD_UNREAD, marks=_WORD_MARKS) for part in parts)
    return Content(package.title("docProps/core.xml"), "\n\n".join(dict.fromkeys(filter(None, texts))))


def read_pptx(package: Package) -> Content:
    """The slides in their order, each with its diagrams and the speaker's notes."""
    texts = []
    for slide in package.related(PRESENTATION, "sldId"):
        for part in (slide, *filter(_SLIDE_SIDE_PARTS.fullmatch, package.relations(slide).values())):
            texts.append(package.text(part, within={"t"}, without=_SLIDE_UNREAD, marks=_WORD_MARKS))
    text = "\n\n".join(filter(None, texts))
    title = package.title("docProps/core.xml")
    return Content(text.partition("\n")[0] if title in ("", "PowerPoint Presentation") else title, text)


def read_xlsx(package: Package) -> Content:
    """All the cells, of a workbook that has no column of text."""
    rows = (" ".join(cells.values()) for sheet in sheets(package) for _, cells in sheet)
    return Content(package.title("docProps/core.xml"), "\n".join(rows))


def read_odt(package: Package) -> Content:
    if package.is_encrypted():
        raise locked("it needs a password to open")
    parts = ["content.xml", "styles.xml"] if "styles.xml" in package else ["content.xml"]
    texts = (
        package.text(part, within={"p", "h"}, without=_OPEN_DOCUMENT_UNREAD, marks=_OPEN_DOCUMENT_MARKS)
        for part in parts
    )
    return Content(package.title("meta.xml"), "\n\n".join(filter(None, texts)))
