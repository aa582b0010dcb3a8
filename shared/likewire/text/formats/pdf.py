"""PDF, through PDFium."""

import re
import threading
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from likewire import limits
from likewire.errors import InputError
from likewire.text.formats import Content, damaged, locked, tidy
from likewire.text.formats.typesetting import with_whole_letters, with_whole_words

_PDFIUM = threading.Lock()  # it is not thread-safe, even across documents
_STAMP_CHARACTERS = 60  # a scanner's name or a page number, printed over the picture of a page
_LINE_END_HYPHENS = re.compile("[\x02\ufffe]")
_NO_TITLE = re.compile(r"untitled.*|microsoft word - .*|.*\.(?:docx?|dvi|tex|pdf|indd|qxd|odt|rtf)", re.IGNORECASE)


def read_pdf(data: bytes, *, mended: bool = True) -> Content:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
            return Content(_title(document), _text(document, mended))
    except pypdfium2.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise locked("it needs a password to open") from error
        if error.err_code == raw.FPDF_ERR_SECURITY:
            raise locked("it is protected by DRM") from error
        raise damaged("it does not open as a PDF") from error


def _title(document: pypdfium2.PdfDocument) -> str:
    try:
        title = str(document.get_metadata_value("Title")).strip()
    except UnicodeError:
        return ""
    return "" if _NO_TITLE.fullmatch(title) else title


def _text(document: pypdfium2.PdfDocument, mended: bool) -> str:
    pages = []
    characters = 0
    scanned = True
    for number in range(len(document)):
        with closing(document[number]) as page, closing(page.get_textpage()) as layer:
            characters += layer.count_chars()
            limits.TEXT_CHARACTERS.check(characters)
            text = _LINE_END_HYPHENS.sub("", layer.get_text_range())
            text = tidy(with_whole_letters(text) if mended else text)
            scanned = scanned and (not text or (len(text) <= _STAMP_CHARACTERS and _is_a_picture(page)))
            pages.append(text)
    if scanned:
        raise InputError("it is scanned or blank, with no text layer: run OCR on it first", code="scanned_file")
    text = "\n\n".join(pages)
    return with_whole_words(text) if mended else text


def _is_a_picture(page: pypdfium2.PdfPage) -> bool:
    width, height = page.get_size()
    bounds = (image.get_bounds() for image in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
    return any((right - left) * (top - bottom) > width * height / 2 for left, bottom, right, top in bounds)
