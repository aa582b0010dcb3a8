"""Which reader a file gets: by its first bytes where they tell, else by its ending, else by how its text begins."""

import re

from likewire import limits
from likewire.text.formats import Content, damaged, locked, unsupported

_HTML_ENDINGS = {".html", ".htm", ".xhtml", ".xht", ".shtml"}
_MARKDOWN_ENDINGS = {".md", ".markdown", ".mdown", ".mkd"}
_MAIL_ENDINGS = {".eml", ".mht", ".mhtml"}
_MAILBOX_ENDINGS = {".mbox", ".mbx"}
_PACKAGE_ENDINGS = {".docx", ".odt", ".epub"}
_PLAIN_ENDINGS = {".txt", ".text"}

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"  # also the wrapper of an encrypted DOCX
_HTML = re.compile(r"\s*(?:<[?!][^>]*>\s*)*<(?:!doctype html|html|head|body|title|meta|div|p|h1)[\s>]", re.IGNORECASE)
_HEADERS = re.compile(rb"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*){2,}")
_MAIL_HEADER = re.compile(rb"^(?:from|received|message-id|mime-version|return-path):", re.IGNORECASE | re.MULTILINE)
_MAILBOX = re.compile(rb"From \S* .*\n[!-9;-~]+:")


def is_mailbox(head: bytes, ending: str) -> bool:
    if ending in _MAILBOX_ENDINGS and not head.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"From "):
        raise damaged('a mailbox must begin with a "From " line')
    return ending in _MAILBOX_ENDINGS or (ending not in _MAIL_ENDINGS and _MAILBOX.match(head) is not None)


def read_content(data: bytes, ending: str) -> Content:
    if data.startswith(b"%PDF-") or (ending == ".pdf" and not data.startswith((*_ZIP, _OLD_OFFICE))):
        from likewire.text.formats.pdf import read_pdf

        return read_pdf(data)
    if data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise locked("it needs a password to open")
        raise unsupported("an old Office file (.doc, .xls, .ppt or .msg)", "save it as DOCX, PDF or CSV")
    if data.startswith(b"{\\rtf"):
        raise unsupported("RTF", "save it as DOCX or plain text")
    if data.startswith(_ZIP) or ending in _PACKAGE_ENDINGS:
        return _read_package(data, ending)
    if ending in _MAIL_ENDINGS or (ending not in _PLAIN_ENDINGS | _MARKDOWN_ENDINGS and _begins_as_mail(data)):
        from likewire.text.formats.mail import read_mail

        return read_mail(data)
    return _read_text(data, ending)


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
    if ending in _PACKAGE_ENDINGS:
        raise damaged("its main part is missing")
    if "xl/workbook.xml" in package:
        raise unsupported("an Excel workbook", "save it as CSV")
    raise unsupported("a ZIP file that is no DOCX, ODT or EPUB", "unpack it, or save it as PDF")


def _read_text(data: bytes, ending: str) -> Content:
    from likewire.text.decoding import decode

    text = decode(data).replace("\r\n", "\n").replace("\r", "\n")
    if ending in _MARKDOWN_ENDINGS:
        from likewire.text.formats.markdown import read_markdown

        limits.TEXT_CHARACTERS.check(len(text))
        return read_markdown(text)
    if ending in _HTML_ENDINGS or (ending not in _PLAIN_ENDINGS and _HTML.match(text[:2048])):
        from likewire.text.formats.markup import html_content

        return html_content(text)
    return Content("", text)
