"""Markdown, rendered first so that link targets and markup are not taken for words."""

import re

from markdown_it import MarkdownIt

from likewire.text.formats import Content
from likewire.text.formats.markup import html_content

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(\w+ *[:=].*?)\n\1[ \t]*(?:\n|\Z)", re.DOTALL)
_TITLE = re.compile(r"^title *[:=](.*)", re.MULTILINE)
# Obsidian hides what stands between %% and %%, except in code. The page's markup.js has the same rule.
_CODE_OR_COMMENT = re.compile(
    r"""
    (?P<code>
        ^[ \t>*+\-\d.)]* (?P<fence> `{3,}(?=[^`\n]*\n) | ~{3,} ) .*? (?: \n[ \t>]*(?P=fence)[`~]*[ \t]*$ | \Z )
      | \\` | ``[^\n]+?`` | `[^`\n]+`
    )
    | %%.*?%%
    | ^%%.*  # never closed: one that begins a line hides the rest of the note,
    | (?<!\d)%%.*?(?=\n[ \t]*\n|\Z)  # and any other the rest of its paragraph
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)


def _without_comments(source: str) -> str:
    return _CODE_OR_COMMENT.sub(lambda found: found["code"] or "", source) if "%%" in source else source


def read_markdown(source: str) -> Content:
    title = ""
    if front := _FRONT_MATTER.match(source):
        source = source[front.end() :]
        title = _without_comments(stated[1]).strip(" \t\"'") if (stated := _TITLE.search(front[2])) else ""
    page = html_content(MarkdownIt("commonmark").enable("table").render(_without_comments(source)))
    return Content(title, f"{title}\n\n{page.text}") if title else page
