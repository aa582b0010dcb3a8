"""Files as the readers of 0.1.0 read them.

A device keeps only a hash of the text that it published. Reading a file this way again tells whether the file has
changed since, or only the reader. What these functions give must therefore never change.
"""

import re
from dataclasses import replace
from pathlib import Path

from likewire import limits
from likewire.errors import InputError
from likewire.text.collection import TABLE_ENDINGS
from likewire.text.decoding import decode_verbatim, with_unix_lines
from likewire.text.document import Document, with_distinct_ids
from likewire.text.files import short_key, titled
from likewire.text.folders import ending, opened, read_bytes
from likewire.text.formats import Content, kinds
from likewire.text.tables.columns import documents_of, general_roles, numbered

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(\w+ *[:=].*?)\n\1[ \t]*(?:\n|\Z)", re.DOTALL)
_TITLE = re.compile(r"^title *[:=](.*)", re.MULTILINE)
_MARKDOWN_ENDINGS = {".md", ".markdown", ".mdown", ".mkd"}


def earlier_documents(path: Path, *, whole: bool, drawing_data: bool = False) -> list[Document]:
    """The `whole` file, with an empty id, or else its rows, with `#` and a key. None if it can't be read so.

    At first, an Excalidraw note was read with its `drawing_data`, which stands between %% marks as a comment does.
    """
    if not whole and ending(path) not in TABLE_ENDINGS:
        return []
    try:
        with opened(path) as stream:
            data = read_bytes(stream, limits.FILE_BYTES)
        documents = [Document("", *_content(data, ending(path), drawing_data))] if whole else _rows(data)
    except InputError:
        return []
    return [titled(document, path) for document in with_distinct_ids(documents) if document.text.strip()]


def _rows(data: bytes) -> list[Document]:
    from likewire.text.tables.text_tables import table_rows

    rows = numbered(documents_of(table_rows(decode_verbatim(data), for_labels=False, find_roles=general_roles)))
    return [replace(row, id=f"#{short_key(row.id)}", title=row.title or row.id) for row in rows]


def _content(data: bytes, ending: str, drawing_data: bool) -> Content:
    if kinds.is_pdf(data, ending):
        from likewire.text.formats.pdf import read_pdf

        return read_pdf(data, mended=False)
    if data.startswith(kinds.ZIP):
        return kinds.read_content(data, ending)
    if kinds.is_mail(data, ending):
        from likewire.text.formats.mail import read_mail

        return read_mail(data)
    text = with_unix_lines(decode_verbatim(data))
    if ending in _MARKDOWN_ENDINGS:
        return _markdown(text, drawing_data)
    if kinds.is_html(text, ending):
        from likewire.text.formats.markup import html_content

        return html_content(text)
    return Content("", text)


def _markdown(source: str, drawing_data: bool) -> Content:
    from likewire.text.formats.markdown import rendered
    from likewire.text.formats.notes import without_comments

    is_drawing = "excalidraw-plugin" in source[:1000]
    title = ""
    if front := _FRONT_MATTER.match(source):
        source = source[front.end() :]
        title = without_comments(stated[1]).strip(" \t\"'") if (stated := _TITLE.search(front[2])) else ""
    return rendered(title, source if drawing_data and is_drawing else without_comments(source))
