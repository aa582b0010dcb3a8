"""A web page without what its site puts around it: menus, notices, side columns and footers.

No rule may cost the page its own text. So an element stays if it holds the main part, or most of the page's prose.
"""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from likewire.text.formats import Content
from likewire.text.formats.markup import content_of, is_read, parse

_FRAME_TAGS = {"header", "footer", "aside", "dialog", "noscript", "menu"}
_FRAME_ROLES = {"banner", "complementary", "dialog", "alertdialog", "toolbar"}
_BLOCKS = {"div", "ul", "ol", "table", "td", "section", "center", "form", "p", "aside", "header", "footer"}
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
# In a class or an id. The first are a site's wherever they stand; within an article, the second may be its subject.
_NEVER_CONTENT = re.compile(
    r"(?<![a-z])(?:(?:cookies?|consent|gdpr|privacy)[-_]*(?:banner|bar|notice|consent|popup|law|modal|dialog|wall|box)"
    r"|onetrust|cookiebot|cybot|didomi|usercentrics|cc-window|qc-cmp|breadcrumbs?|navbox|navbar|catlinks|editsection"
    r"|share[-_]*(?:buttons?|bar|tools|links)|sharedaddy|social[-_]*(?:share|links|icons)|advert(?:isement)?"
    r"|related[-_]*(?:posts|articles|stories|links)|newsletter[-_]*(?:signup|form|box)|sr-only|skip-link)(?![a-z])"
)
_FRAME_NAME = re.compile(
    r"(?<![a-z])(?:cookies?|consent|gdpr|(?:main|top|sub|site)?(?:menu|nav)|navigation|(?:site|page)?footer|foot|masthead"
    r"|header|sidebar|banner|newsletter|subscribe|social|share|related|trending|promo|ads?|popup|modal|copyright"
    r"|legal|widget|comments)(?![a-z])"
)
_COOKIE_NOTICE = re.compile(
    r"\b(?:we|site|website|partners) (?:\w+ )?uses? (?:\w+ )?cookies|\b(?:verwende|nutz)\w+ cookies"
)
_NOTICE_CHARACTERS = 1000


@dataclass(slots=True)
class _Element:
    node: LexborNode
    parent: "_Element | None"
    in_link: bool = False
    in_main: bool = False
    in_article: bool = False
    holds_article: bool = False
    holds_main: bool = False
    holds_heading: bool = False
    prose: int = 0  # characters outside links
    linked: int = 0
    links: int = 0
    dropped: bool = False


def read_page(html: str) -> Content:
    page = parse(html)
    if page.body is None:
        return content_of(page)
    body, *elements = _measured(page.body)
    frame = []
    for element in elements:
        assert element.parent is not None
        element.dropped = element.parent.dropped or _is_frame(element, body)
        if element.dropped and not element.parent.dropped:
            frame.append(element)
    # A page of links, or one that is all frame, is its own subject.
    kept = body.prose - sum(element.prose for element in frame)
    if kept < (40 if body.holds_main else max(40, body.prose / 10)):
        return content_of(page)
    if body.holds_main:
        frame += _beside_main(elements, kept)
    return content_of(page, {element.node.mem_id for element in frame})


def _beside_main(elements: list[_Element], kept: int) -> list[_Element]:
    """All else that is outside the page's main part, whatever its name, unless that is most of the prose."""
    beside = []
    prose = 0
    for element in elements:
        assert element.parent is not None
        if _is_outside(element) and not element.dropped and not _is_outside(element.parent):
            beside.append(element)
            prose += element.prose
        elif element.dropped and not element.parent.dropped and _is_outside(element.parent):
            prose -= element.prose
    return beside if 2 * prose < kept else []


def _is_outside(element: _Element) -> bool:
    inside = element.in_main or element.in_article
    return not (inside or element.holds_main or element.holds_article or element.holds_heading)


def _measured(body: LexborNode) -> list[_Element]:
    """Every element that is read, after its parent."""
    elements = [_Element(body, None)]
    for element in elements:
        node = element.node
        is_main = node.tag == "main" or node.attributes.get("role") == "main"
        is_link = node.tag == "a" and "href" in node.attributes
        element.holds_main = is_main
        element.holds_heading = node.tag == "h1"
        element.links = int(is_link)
        element.in_link |= is_link
        element.in_main |= is_main
        element.in_article |= node.tag == "article"
        element.holds_article = node.tag == "article"
        for child in node.iter(include_text=True):
            if child.is_text_node:
                size = len((child.text_content or "").strip())
                if element.in_link:
                    element.linked += size
                else:
                    element.prose += size
            elif is_read(child):
                elements.append(_Element(child, element, element.in_link, element.in_main, element.in_article))
    for element in reversed(elements):
        element.holds_main |= element.node.tag == "article" and element.holds_heading
        if parent := element.parent:
            parent.prose += element.prose
            parent.linked += element.linked
            parent.links += element.links
            parent.holds_main |= element.holds_main
            parent.holds_article |= element.holds_article
            parent.holds_heading |= element.holds_heading
    return elements


def _is_frame(element: _Element, body: _Element) -> bool:
    node = element.node
    if element.holds_main or not (node.tag in _BLOCKS or node.tag in _FRAME_TAGS or node.tag in ("span", "a")):
        return False
    attributes = node.attributes
    # A section's id is made from its heading.
    names = f"{attributes.get('class') or ''} {'' if node.tag == 'section' else attributes.get('id') or ''}"
    names = _WORD_START.sub("-", names[:500]).lower()
    is_most = 2 * element.prose > body.prose
    if _NEVER_CONTENT.search(names):
        return not element.holds_heading and not (is_most and element.prose > _NOTICE_CHARACTERS)
    if node.tag in ("span", "a"):
        return False
    is_links = element.links >= 3 and element.linked > 4 * element.prose and not element.holds_heading
    is_named = node.tag in _FRAME_TAGS or attributes.get("role") in _FRAME_ROLES or bool(_FRAME_NAME.search(names))
    if element.in_article or (element.in_main and not body.holds_article):
        if node.tag in ("footer", "noscript") or attributes.get("id") == "comments":
            return not is_most
        return is_named and not element.holds_heading and element.linked > element.prose
    if element.in_main:
        return (is_named or is_links) and not (is_most or element.holds_heading or element.holds_article)
    if body.holds_main:
        return is_named or is_links or _is_cookie_notice(element)
    if element.holds_heading:
        return False
    return is_links or _is_cookie_notice(element) or (is_named and (not is_most or node.tag == "footer"))


def _is_cookie_notice(element: _Element) -> bool:
    """By its words, and by the button or link that goes with them."""
    if element.node.tag == "p" or element.prose + element.linked > _NOTICE_CHARACTERS:
        return False
    children = list(element.node.iter(include_text=True))
    said = " ".join(child.text() for child in children if child.is_text_node or child.tag in ("p", "span"))
    answerable = any(child.tag in ("a", "button") for child in children)
    return answerable and _COOKIE_NOTICE.search(said.lower()) is not None
