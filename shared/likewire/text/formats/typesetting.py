"""Words that typesetting or OCR has taken apart."""

import re
import unicodedata

# Where a TeX font names no letters, a PDF's text holds the places of its glyphs: in the T1 encoding, then in OT1.
_T1_LIGATURES = {"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"}
_OT1_LIGATURES = {"\x0b": "ff", "\x0c": "fi", "\r": "fl", "\x0e": "ffi", "\x0f": "ffl", "\x19": "ß"}
_LIGATURES = _T1_LIGATURES | _OT1_LIGATURES
_GLYPH = r"(?:[\x1b-\x1f\x0b\x0c\x0e\x0f\x19]|\r(?!\n))"
_LIGATURE = re.compile(rf"{_GLYPH}(?:(?=[^\W\d_])|(?<=[^\W\d_].))", re.DOTALL)
_T1 = re.compile(r"[\x1b-\x1f][a-z]|\x10\w[^\x10\x11]*+\x11")
_T1_PUNCTUATION = re.compile(r"[\x0e-\x19]")  # where OT1 has accents
_DOTLESS_I = re.compile(r"(?<=[\x12\x13\x7f`´¨ˆ])\x10")

_ACCENTS = {"`": "\u0300", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "¯": "\u0304", "˘": "\u0306", "˙": "\u0307"}
_ACCENTS |= {"¨": "\u0308", "˚": "\u030a", "˝": "\u030b", "ˇ": "\u030c", "¸": "\u0327", "˛": "\u0328"}
_ACCENTS |= {"\x12": "\u0300", "\x13": "\u0301", "\x14": "\u030c", "\x18": "\u0327", "\x7f": "\u0308"}  # OT1
_ACCENT = re.compile(rf"([^\W\d_ˆˇ]?)([{''.join(_ACCENTS)}])( ?)([^\W\d_]?)")
# Unicode has more, which are too rare to be what is meant.
_TAKEN_BY = {"\u0300": "aeiıou", "\u0301": "aeiıouycnsz", "\u0302": "aeiıou", "\u0308": "aeiıouy", "\u0327": "cst"}
_LETTERS = {"ı": "i", "ȷ": "j"}

_HYPHEN = re.compile(r"([-\u2010\u00ad¬⸗])[ \t]*\n(?:[ \t]*[\n\f]){0,2}[ \t]*(?=([^\W\d_]{2,40}))")
_WORD_BEFORE = re.compile(r"(-?)([^\W\d_]{2,})\Z")
_COMPOUND = re.compile(r"\b([^\W\d_]{2,40}+)-(?=([^\W\d_]{2,40}))")
_KEEPS_HYPHEN = {"well", "self", "half", "cross", "high", "low", "long", "short", "so", "two", "three"}
_SECOND_WORDS = {"and", "or", "und", "oder", "based", "known", "like", "related", "specific", "free", "scale", "term"}


def with_whole_letters(text: str) -> str:
    """With TeX's ligatures spelt out, and each accent on its letter."""
    text = _T1_PUNCTUATION.sub(" ", text) if _T1.search(text) else _DOTLESS_I.sub("ı", text)
    return _ACCENT.sub(_accented, _LIGATURE.sub(lambda glyph: _LIGATURES[glyph[0]], text))


def _accented(found: re.Match[str]) -> str:
    """TeX sets an accent before its letter, and other programs after it. A quotation mark may look like one."""
    before, accent, space, after = found.groups()
    ends_word = not found.string[found.end() : found.end() + 1].isalpha()
    is_quote = accent == "`" and not before and not (after.lower() == "a" and ends_word)
    is_apostrophe = accent in "´`" and after == "s" and ends_word and not space
    if is_quote or is_apostrophe:
        return found[0]
    on_next = _composed(after, accent)
    if (on_last := _composed(before, accent)) and (not on_next or before == "ı" or (space and before in "aeiou")):
        return on_last + space + after
    return before + on_next if on_next else found[0]


def _composed(letter: str, accent: str) -> str:
    """Empty if there is no such letter."""
    if letter.lower() not in _TAKEN_BY.get(_ACCENTS[accent], letter.lower()):
        return ""
    whole = unicodedata.normalize("NFC", _LETTERS.get(letter, letter) + _ACCENTS[accent])
    return whole if letter and len(whole) == 1 else ""


def with_whole_words(text: str) -> str:
    """With words joined across line ends. A compound, known by its parts or from the text, keeps its hyphen."""
    if not _HYPHEN.search(text):
        return text
    compounds = set(_COMPOUND.findall(text.lower()))

    def joined(hyphen: re.Match[str]) -> str:
        before = _WORD_BEFORE.search(text, max(0, hyphen.start() - 30), hyphen.start())
        after = hyphen[2]
        if not before or not (after[0].islower() or (after.isupper() and before[2].isupper())):
            return hyphen[0]
        first = before[2].lower()
        compound = before[1] or (first, after.lower()) in compounds or after in _SECOND_WORDS
        return hyphen[0] if hyphen[1] == "-" and (compound or (first in _KEEPS_HYPHEN and len(after) > 4)) else ""

    return _HYPHEN.sub(joined, text)
