"""The facts in one page's wikitext, read with the namespaces and the language of its wiki."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache

from likewire.wikipedia.conventions import Conventions
from likewire.wikipedia.facts import Fact, FactKind
from likewire.wikipedia.names import page_title

_ARTICLES = "0"
_PROJECT = "4"
_MESSAGES = "8"
_TEMPLATES = "10"
_CATEGORIES = "14"
# Every wiki knows these names beside its own.
_CANONICAL = {
    "wikipedia": _PROJECT,
    "file": "6",
    "image": "6",
    "mediawiki": _MESSAGES,
    "template": _TEMPLATES,
    "category": _CATEGORIES,
}
_DISAMBIGUATION_SWITCH = "__DISAMBIG__"
_TEMPLATE_LIST = "Disambiguationspage"  # the message that links to a wiki's disambiguation templates

# Only names are wanted, so patterns do; a whole parse of the wikitext would take most of the build's time.
_INERT = re.compile(r"<!--.*?(?:-->|\Z)|<(nowiki|pre)>.*?(?:</\1>|\Z)", re.S | re.I)
_NOT_INCLUDED = re.compile(r"<noinclude>.*?(?:</noinclude>|\Z)", re.S | re.I)
_LINK = re.compile(r"\[\[([^\[\]{}|<>\n]{1,400})(?:\||\]\])")
_TEMPLATE = re.compile(r"\{\{\s{0,20}([^\[\]{}|<>#\s][^\[\]{}|<>#]{0,254})[|}]")


class Wiki:
    def __init__(self, language: str) -> None:
        self._conventions = Conventions(language)
        self._namespaces = dict(_CANONICAL)
        self._template_name = lru_cache(maxsize=10_000)(lambda name: self._split(name)[1])  # few are used often

    def add_namespace(self, name: str, key: str) -> None:
        self._namespaces[name.lower()] = key

    def facts(self, page: dict[str, str]) -> Iterator[Fact]:
        """`page` has the dump's `title`, `ns`, `text` and, if it is one, `redirect`."""
        namespace, title = self._split(page.get("title", ""))
        namespace = page.get("ns", namespace)
        text = _INERT.sub("", page.get("text", ""))
        if not title:
            return
        if "redirect" in page:
            yield from self._redirect(namespace, title, page["redirect"] or next(iter(_targets(text)), ""))
        elif namespace == _ARTICLES:
            yield from self._article(title, text)
        elif namespace == _CATEGORIES:
            yield from self._category(_label(title), text)
        elif namespace == _TEMPLATES:
            yield from self._template(title, _NOT_INCLUDED.sub("", text))
        elif namespace == _MESSAGES and title == _TEMPLATE_LIST:
            linked = map(self._split, _targets(text))
            yield from (Fact(FactKind.DISAMBIGUATING, name) for place, name in linked if place == _TEMPLATES and name)

    def _redirect(self, namespace: str, title: str, target: str) -> Iterator[Fact]:
        if namespace == _TEMPLATES:
            yield Fact(FactKind.TEMPLATE_REDIRECT, title, self._split(target)[1])
        elif namespace == _ARTICLES and page_title(target) and not self._conventions.disambiguation_title.search(title):
            yield Fact(FactKind.REDIRECT, title, page_title(target))

    def _article(self, title: str, text: str) -> Iterator[Fact]:
        conventions = self._conventions
        templates = self._templates(text)
        if (
            conventions.disambiguation_title.search(title)
            or _DISAMBIGUATION_SWITCH in text
            or any(map(conventions.disambiguating_template.fullmatch, templates))
        ):
            return
        yield Fact(FactKind.ARTICLE, title)
        yield from (Fact(FactKind.ARTICLE_TEMPLATE, title, name) for name in templates)
        for target in _targets(text):
            namespace, name = self._split(target.lstrip(": "))
            if namespace == _ARTICLES and name:
                yield Fact(FactKind.LINK, title, name)
            # [[:Category:X]] points at a category without joining it.
            elif namespace == _CATEGORIES and name and not target.startswith(":") and self._is_subject(name):
                yield Fact(FactKind.CATEGORY, title, _label(name))

    def _category(self, name: str, text: str) -> Iterator[Fact]:
        conventions = self._conventions
        templates = self._templates(text)
        if conventions.hidden_switch.search(text) or any(map(conventions.hiding_template.fullmatch, templates)):
            yield Fact(FactKind.HIDDEN, name)
        else:
            yield from (Fact(FactKind.CATEGORY_TEMPLATE, name, template) for template in templates)

    def _template(self, title: str, included: str) -> Iterator[Fact]:
        if _DISAMBIGUATION_SWITCH in included:
            yield Fact(FactKind.DISAMBIGUATING, title)
        if self._conventions.hidden_switch.search(included):
            yield Fact(FactKind.HIDING, title)

    def _is_subject(self, category: str) -> bool:
        """Editors begin the names of their own categories with that of the project's namespace."""
        first_word, *rest = re.split("[ :]", category, maxsplit=1)
        is_for_editors = bool(rest) and self._namespaces.get(first_word.lower()) == _PROJECT
        return not is_for_editors and not self._conventions.no_subject.search(category)

    def _templates(self, text: str) -> list[str]:
        return list(dict.fromkeys(map(self._template_name, _TEMPLATE.findall(text))))

    def _split(self, name: str) -> tuple[str, str]:
        """A name's namespace and its title there."""
        prefix, colon, rest = name.partition(":")
        if colon and (namespace := self._namespaces.get(page_title(prefix).lower())):
            return namespace, page_title(rest)
        return _ARTICLES, page_title(name)


def _targets(text: str) -> list[str]:
    return list(dict.fromkeys(html.unescape(target) for target in _LINK.findall(text)))


def _label(category: str) -> str:
    return category.replace("/", "-")  # in a label, a slash would start a level
