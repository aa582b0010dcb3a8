"""Markdown, rendered first so that link targets and markup are not taken for words."""

from markdown_it import MarkdownIt

from likewire import limits
from likewire.text.formats import Content
from likewire.text.formats.markup import html_content
from likewire.text.formats.notes import as_shown, split_front_matter, stated
from likewire.text.formats.typesetting import with_whole_words


def read_markdown(source: str) -> Content:
    limits.TEXT_CHARACTERS.check(len(source))
    front_matter, body = split_front_matter(source)
    if not body.strip():  # a reference manager's note may have all its words up there
        body = "\n\n".join(stated(front_matter, key) for key in ("abstract", "summary", "description"))
    return rendered(stated(front_matter, "title"), with_whole_words(as_shown(body, front_matter)))


def rendered(title: str, source: str) -> Content:
    page = html_content(MarkdownIt("commonmark").enable("table").render(source))
    return Content(title, f"{title}\n\n{page.text}") if title else page
