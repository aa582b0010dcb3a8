"""The tokeniser. It is part of the code format: every port must give the same tokens for the same text.

So it asks nothing of Unicode but NFKC and lower-casing, and only for blocks where those are settled. Which
characters make up words is a fixed table of code points, since the letter classes change with every Unicode version.

1. Characters in UNSETTLED become spaces.
2. NFKC, then lower case, with every sigma written as the medial one.
3. Characters in IGNORED are deleted. Then a sigma that ends a word is written as the final one.
4. A *run* is a longest stretch of characters from one of SPACED, SYLLABIC and UNSPACED. A SPACED run of under 2 or
   over 40 characters is dropped.
5. A SPACED run is one token. The others give their n-grams: 1 and 2 characters for SYLLABIC, 2 and 3 for UNSPACED,
   ordered by where they start, the shorter first.
"""

import re
from functools import cache

SHORTEST = 2
LONGEST = 40

# Blocks that still gain case pairs or decompositions, and all beyond the first plane but maths letters and ideographs.
UNSETTLED = (
    "\u0870-\u08ff\u1ab0-\u1aff\u1c80-\u1c8f\ua7c0-\ua7ff\ud800-\udfff"
    "\U00010000-\U0001d3ff\U0001d800-\U0001ffff\U00032400-\U0010ffff"
    "\u2120\u2122"  # the service and trade mark signs, which NFKC would glue to the word as letters
)
# Marks that writers may leave out (accents with no composed form, Hebrew and Arabic vowels), and invisible joiners.
IGNORED = (
    "\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670"
    "\u06d6-\u06ed\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff"
)
SPACED = (
    "0-9a-z\u00df-\u00f6\u00f8-\u02af\u1e00-\u1eff"  # Latin
    "\u0386\u0388-\u03f5\u1f00-\u1ffc"  # Greek
    "\u0400-\u0481\u048a-\u052f"  # Cyrillic
    "\u0560-\u0588\u10d0-\u10fa"  # Armenian, Georgian
    "\u05d0-\u05f2"  # Hebrew
    "\u0620-\u0669\u066e-\u06d3\u06d5\u06ee-\u06ff\u0710-\u07f5"  # Arabic, Syriac, Thaana, N'Ko
    "\u0900-\u0963\u0966-\u0df3"  # Devanagari to Sinhala, less the full stops
    "\u1200-\u135f\u13a0-\u13fd\uab70-\uabbf\u1401-\u166c"  # Ethiopic, Cherokee, Canadian syllabics
    "\u1820-\u18aa\u1c50-\u1c7d\u2d30-\u2d6f\uabc0-\uabea"  # Mongolian, Ol Chiki, Tifinagh, Meetei Mayek
)
# A character is a syllable or more: ideographs, kana, Yi, and Hangul, whose spaced words carry their particles.
SYLLABIC = (
    "\u3005-\u3007\u3041-\u3096\u309d\u309e\u30a1-\u30fa\u30fc-\u30fe\u3400-\u4dbf\u4e00-\ua48c\uac00-\ud7a3"
    "\uf900-\ufaff\U00020000-\U000323ff"
)
# Alphabets written without spaces: Thai, Lao, Tibetan, Myanmar and Khmer.
UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u0edc-\u0edf\u0f0b\u0f40-\u0fbc\u1000-\u103f\u1050-\u108f\u1780-\u17d3"
)

_FIRST_GRAM = "\u0e00"  # no run that starts below this is cut into n-grams
# For bytes.translate: ASCII letters become lower case, and the rest of ASCII but its digits becomes spaces.
ASCII_SPACING = bytes(byte if byte > 127 or chr(byte).isalnum() else ord(" ") for byte in range(256)).lower()


@cache
def _pattern(source: str) -> re.Pattern[str]:
    """Compiled on first use, since the wide classes take milliseconds and plain ASCII needs none of them."""
    return re.compile(source)


def runs(text: str) -> list[str]:
    """Steps 1 to 4: the words of spaced scripts and the unbroken stretches of the others, in order."""
    if text.isascii():
        pieces = text.encode().translate(ASCII_SPACING).decode().split()
        return [run for run in pieces if SHORTEST <= len(run) <= LONGEST]
    from unicodedata import normalize

    text = normalize("NFKC", _pattern(f"[{UNSETTLED}]").sub(" ", text)).lower().replace("ς", "σ")
    text = _pattern(f"[{IGNORED}]").sub("", text)
    if "σ" in text:
        text = _pattern(f"σ(?![{SPACED}])").sub("ς", text)
    word = f"(?<![{SPACED}])[{SPACED}]{{{SHORTEST},{LONGEST}}}(?![{SPACED}])"
    return _pattern(f"{word}|[{SYLLABIC}]+|[{UNSPACED}]+").findall(text)


def split_runs(found: list[str]) -> list[str]:
    """Step 5: the tokens of some runs."""
    if not found or max(found) < _FIRST_GRAM:
        return found
    syllabic = _pattern(f"[{SYLLABIC}]").match
    unspaced = _pattern(f"[{UNSPACED}]").match
    result = []
    for run in found:
        sizes = (1, 2) if syllabic(run) else (2, 3) if unspaced(run) else (len(run),)
        result += [run[start : start + n] for start in range(len(run)) for n in sizes if start + n <= len(run)]
    return result


def tokens(text: str) -> list[str]:
    """A text's tokens, in order."""
    found = runs(text)
    return found if text.isascii() else split_runs(found)
