"""What a watched folder's documents add to the profile.

A device keeps keywords and no text. So that it can find a template that the documents share, it also keeps a number for
each of their phrases, and reads a file again only when the template's part in that file has changed.
"""

from collections.abc import Collection, Set
from typing import Any, NamedTuple

from likewire.model import Model
from likewire.text.document import Document
from likewire.text.template import phrase_keys, without_template

Keywords = dict[str, Any]


class FolderExample(NamedTuple):
    whole: Keywords
    part: str
    phrases: list[int]
    left_out: list[int]  # those of its phrases that were the template when `own` was made
    own: Keywords | None  # None if it is the template alone

    @staticmethod
    def of(
        document: Document, model: Model, deny: Collection[str], template: Set[int] = frozenset()
    ) -> "FolderExample":
        def keywords(text: str) -> Keywords:
            return model.example(text, deny) | {"language": model.language}

        whole = keywords(document.text)
        phrases = phrase_keys(document.text)
        text = without_template(document.text, template) if template else document.text
        own = whole if text == document.text else keywords(text) if text else None
        return FolderExample(whole, document.id, sorted(phrases), sorted(phrases.intersection(template)), own)

    @staticmethod
    def from_stored(stored: Keywords | list[Any]) -> "FolderExample":
        """A file that has been away since 0.1.0 has its keywords alone."""
        return FolderExample(stored, "", [], [], stored) if isinstance(stored, dict) else FolderExample(*stored)

    def fits(self, template: Set[int]) -> bool:
        return self.left_out == [key for key in self.phrases if key in template]
