"""Cuts a text into sentences, by rules that hold in most languages."""

import re

_END = re.compile(
    r"""
    (?P<stop> [.!?] ) ["'”’»)\]]* (?P<gap> \s+ )
    | [。！？।؟] ["”’」』）]* \s*
    | \n [^\S\n]* \n \s*
    """,
    re.VERBOSE,
)
# An initial, a number of one or two digits (a German or Hungarian ordinal), or a short form that a name follows.
_SHORT_FORM = re.compile(r"(?<![\w,'’])(?:[^\W\d]|(?<!\.)\d\d?|Mrs?|Ms|Dr|Prof|St|Mt|Gen|Sen|Gov|Nr|No|vs|ca|bzw)\Z")
_NEW_PARAGRAPH = re.compile(r"\n\s")
_LONGEST_SHORT_FORM = 4


def split_sentences(text: str) -> list[str]:
    """The sentences in order, each on one line. An empty line always ends one."""
    text = text.replace("\r\n", "\n")
    ends = [found.end() for found in _END.finditer(text) if _ends_sentence(text, found)]
    pieces = (" ".join(text[start:end].split()) for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [piece for piece in pieces if piece]


def _ends_sentence(text: str, found: re.Match[str]) -> bool:
    if not found["stop"] or found["gap"].count("\n") > 1:
        return True
    if text[found.end() : found.end() + 1].islower():
        return False
    if found["stop"] != "." or _NEW_PARAGRAPH.search(found["gap"]):
        return True
    return not _SHORT_FORM.search(text, max(0, found.start() - _LONGEST_SHORT_FORM), found.start())
