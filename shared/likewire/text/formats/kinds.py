"""Which reader a file gets: by its first bytes where they tell, else by its ending, else by how its text begins."""

import re

from likewire import limits
from likewire.text.decoding import ascii_head, decode, with_unix_lines
from likewire.text.formats import Content, damaged, locked, unsupported
from likewire.text.formats.typesetting import with_whole_words

_HTML_ENDINGS = {".html", ".htm", ".xhtml", ".xht", ".shtml"}
_MARKDOWN_ENDINGS = {".md", ".markdown", ".mdown", ".mkd", ".mdx", ".rmd", ".qmd"}
_LATEX_ENDINGS = {".tex", ".ltx", ".latex"}
_NOTEBOOK_ENDINGS = {".ipynb", ".excalidraw", ".canvas"}
_SAVED_PAGE_ENDINGS = {".mht", ".mhtml"}
_MAIL_ENDINGS = {".eml", *_SAVED_PAGE_ENDINGS}
_MAILBOX_ENDINGS = {".mbox", ".mbx"}
_PACKAGE_ENDINGS = {".docx", ".odt", ".epub", ".pptx", ".xlsx"}
_PLAIN_ENDINGS = {".txt", ".text"}

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"  # also the wrapper of an encrypted DOCX
_HTML = re.compile(r"\s*(?:<[?!][^>]*>\s*)*<(?:!doctype html|html|head|body|title|meta|div|p|h1)[\s>]", re.IGNORECASE)
_HEADERS = re.compile(rb"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*){2,}")
_MAIL_HEADER = re.compile(rb"^(?:from|received|message-id|mime-version|return-path):", re.IGNORECASE | re.MULTILINE)
_APPLE_MAIL = re.compile(rb"\d+ *\r?\n(?=[!-9;-~]+:)")
_LATEX = re.compile(r"(?:\s++|%.*+)*+\\documentclass\b")
_NOTEBOOK = re.compile(rb'\s*\{\s*(?:"cells":\s*\[\s*\{.*"cell_type"|"type":\s*"excalidraw")', re.DOTALL)
_LFS_POINTER = b"version https://git-lfs."
_MAILBOX = re.compile(rb"From \S* .*\n[!-9;-~]+:")


def is_mailbox(head: bytes, ending: str) -> bool:
    if ending in _MAILBOX_ENDINGS and not head.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"From "):
        raise damaged('a mailbox must begin with a "From " line')
    return ending in _MAILBOX_ENDINGS or (ending not in _MAIL_ENDINGS and _MAILBOX.match(head) is not None)


def is_pdf(data: bytes, ending: str) -> bool:
    return data.startswith(b"%PDF-") or (ending == ".pdf" and not data.startswith((*ZIP, _OLD_OFFICE)))


def is_mail(data: bytes, ending: str) -> bool:
    return ending in _MAIL_ENDINGS or (ending not in _PLAIN_ENDINGS | _MARKDOWN_ENDINGS and _begins_as_mail(data))


def is_html(text: str, ending: str) -> bool:
    return ending in _HTML_ENDINGS or (ending not in _PLAIN_ENDINGS and _HTML.match(text[:2048]) is not None)


def is_notebook(head: bytes, ending: str) -> bool:
    return ending in _NOTEBOOK_ENDINGS or _NOTEBOOK.match(head) is not None


def read_content(data: bytes, ending: str) -> Content:
    if data.startswith(_LFS_POINTER):
        raise unsupported("a pointer to a file in Git LFS", "fetch the file with `git lfs pull`")
    if is_pdf(data, ending):
        from likewire.text.formats.pdf import read_pdf

        return read_pdf(data)
    if data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise locked("it needs a password to open")
        raise unsupported("an old Office file (.doc, .xls, .ppt or .msg)", "save it as DOCX, XLSX, PPTX or PDF")
    if data.startswith(ZIP) or ending in _PACKAGE_ENDINGS:
        return _read_package(data, ending)
    head = ascii_head(data)
    if head.lstrip().startswith(b"{\\rtf"):
        from likewire.text.formats.rtf import read_rtf

        return read_rtf(data)
    is_apple_mail = ending == ".emlx" or ((length := _APPLE_MAIL.match(head)) and is_mail(head[length.end() :], ending))
    if is_apple_mail or is_mail(data, ending):
        from likewire.text.formats import mail

        if is_apple_mail:
            return mail.read_apple_mail(data)
        return mail.read_saved_page(data) if ending in _SAVED_PAGE_ENDINGS else mail.read_mail(data)
    text = with_unix_lines(decode(data))
    if is_notebook(head, ending):
        from likewire.text.formats.notebook import read_notebook

        return read_notebook(text)
    return _read_text(text, ending)


def _begins_as_mail(data: bytes) -> bool:
    headers = _HEADERS.match(data[:8192])
    return headers is not None and _MAIL_HEADER.search(headers[0]) is not None


def _read_package(data: bytes, ending: str) -> Content:
    from likewire.text.formats import office
    from likewire.text.formats.package import Package

    package = Package(data)
    if "META-INF/container.xml" in package:
        from likewire.text.formats.epub import read_epub

        return read_epub(package)
    if body := office.word_body(package):
        return office.read_docx(package, body)
    if "content.xml" in package or "encrypted-package" in package:
        return office.read_odt(package)
    if office.PRESENTATION in package:
        return office.read_pptx(package)
    if "xl/workbook.xml" in package:
        return office.read_xlsx(package)
    if ending in _PACKAGE_ENDINGS:
        raise damaged("its main part is missing")
    raise unsupported("a ZIP file that is no Office, OpenDocument or EPUB file", "unpack it, or save it as PDF")


def _read_text(text: str, ending: str) -> Content:
    if ending in _MARKDOWN_ENDINGS:
        from likewire.text.formats.markdown import read_markdown

        return read_markdown(text)
    if text.startswith(("---\n", "+++\n")) and ending in _HTML_ENDINGS | _PLAIN_ENDINGS:
        from likewire.text.formats.notes import split_front_matter, stated

        front_matter, body = split_front_matter(text, strict=True)
        if front_matter and body.strip():
            title = stated(front_matter, "title")
            content = _read_body(body, ending)
            return Content(title, f"{title}\n\n{content.text}") if title else content
    return _read_body(text, ending)


def _read_body(text: str, ending: str) -> Content:
    """Text that has no front matter."""
    if is_html(text, ending):
        from likewire.text.formats.page import read_page

        return read_page(text)
    limits.TEXT_CHARACTERS.check(len(text))
    if ending in _LATEX_ENDINGS or _LATEX.match(text):
        from likewire.text.formats.latex import read_latex

        return read_latex(text)
    return Content("", with_whole_words(text))
