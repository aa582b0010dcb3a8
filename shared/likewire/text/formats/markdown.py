"""Markdown, rendered first so that link targets and markup are not taken for words."""

import re

from markdown_it import MarkdownIt

from likewire.text.formats import Content
from likewire.text.markup import html_content

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(\w+ *[:=].*?)\n\1[ \t]*(?:\n|\Z)", re.DOTALL)
_TITLE = re.compile(r"^title *[:=](.*)", re.MULTILINE)


def read_markdown(source: str) -> Content:
    title = ""
    if front := _FRONT_MATTER.match(source):
        source = source[front.end() :]
        title = stated[1].strip(" \t\"'") if (stated := _TITLE.search(front[2])) else ""
    page = html_content(MarkdownIt("commonmark").enable("table").render(source))
    return Content(title, f"{title}\n\n{page.text}") if title else page
