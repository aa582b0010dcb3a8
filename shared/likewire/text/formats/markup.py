"""The text of HTML, as a reader of the page sees it."""

import re
from collections import Counter
from collections.abc import Container

from selectolax.lexbor import LexborHTMLParser, LexborNode

from likewire import limits
from likewire.text.formats import Content, tidy

_UNREAD = {"script", "style", "template", "title", "iframe", "select", "button", "nav", "rt", "rp", "annotation"}
_UNREAD_ROLES = {"navigation", "search", "contentinfo", "menu", "menubar"}
# Every other element parts the words on its two sides.
_INLINE = {
    *("a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "ins", "kbd"),
    *("mark", "nobr", "q", "rb", "ruby", "s", "samp", "small", "span", "strike", "strong", "time", "tt", "u", "var"),
    "wbr",
}
_BESIDE = {"td", "th", "img", "sub", "sup"}
# XHTML may close these in their opening tag. An HTML parser would take the rest of the page for their content.
_SELF_CLOSED = re.compile(r"<(?:title|script|style|textarea|iframe)\b[^<>]*/>", re.IGNORECASE)
_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]*+)[^<>]*+(?<!/)>")
# Elements that have no content, or that the next of their kind closes.
_NOT_NESTED = {
    *("a", "area", "br", "col", "dd", "dt", "embed", "hr", "img", "input", "li", "link", "meta", "option", "p"),
    *("param", "source", "td", "th", "tr", "track", "wbr"),
}
_SPACES = re.compile(r"\s+")


def html_text(html: str) -> str:
    return _visible_text(parse(html).body)


def html_content(html: str) -> Content:
    return content_of(parse(html))


def content_of(page: LexborHTMLParser, without: Container[int] = ()) -> Content:
    """`without` the elements that have these values of `mem_id`."""
    title = page.css_first("head > title")
    heading = page.css_first("h1")
    text = _visible_text(page.body, without)
    name = tidy(title.text()) if title else ""
    if name and not text.startswith(name):
        text = f"{name}\n\n{text}"
    return Content(name or _visible_text(heading), text)


def _check_depth(html: str) -> None:
    """The HTML parsing rules take time in the square of the depth, so it is estimated first."""
    unclosed: Counter[str] = Counter()
    depth = 0
    for tag in _TAG.finditer(html):
        closing = tag[1]
        name = tag[2].lower()
        if name not in _NOT_NESTED and not (closing and not unclosed[name]):
            step = -1 if closing else 1
            unclosed[name] += step
            depth += step
            limits.HTML_DEPTH.check(depth)


def parse(html: str) -> LexborHTMLParser:
    tags = html.count("<")
    limits.HTML_TAGS.check(tags)
    if tags > limits.HTML_DEPTH.most:
        _check_depth(html)
    return LexborHTMLParser(_SELF_CLOSED.sub("", html))


def is_read(node: LexborNode) -> bool:
    return node.is_element_node and node.tag not in _UNREAD and node.attributes.get("role") not in _UNREAD_ROLES


def _visible_text(root: LexborNode | None, without: Container[int] = ()) -> str:
    pieces = []
    pending: list[LexborNode | str] = [] if root is None else [root]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif node.is_text_node:
            pieces.append(_SPACES.sub(" ", node.text_content or ""))
        elif is_read(node) and node.mem_id not in without:
            gap = "" if node.tag in _INLINE else " " if node.tag in _BESIDE else "\n"
            pending += [gap, *reversed(list(node.iter(include_text=True))), gap]
    return tidy("".join(pieces))
