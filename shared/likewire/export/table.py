"""A model's table, as a flat file and as a C header."""

import struct
import zlib
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from likewire.errors import InputError
from likewire.export.characters import Characters
from likewire.export.words import WORD_BYTES, Entry, pack_words
from likewire.methods.general.codec import GeneralCodec
from likewire.methods.pks.codec import PksCodec
from likewire.model import Model

MAGIC = b"LWCTABLE"
MOST_KEYWORDS = 65_536  # of a pks model, over all its lists: the encoder has a bit of RAM for each
_METHODS = ("general", "pks")
_ID = slice(14, 46)
_LINE_BYTES = 28


class _Contents(NamedTuple):
    """What depends on the method."""

    entries: list[Entry]
    rules: bytes
    characters: list[bytes]
    listed: int = 0
    setting: int = 0  # `hashed_appeal`, or `topics_per_code` if that is over 1
    format: int = 1  # the lowest that can describe it


def _refusal(reason: str) -> InputError:
    return InputError(f"the encoder in C cannot use this model: {reason}", code="cannot_export")


@cache
def _all_characters() -> list[bytes]:
    return Characters().sections()


def _general(codec: GeneralCodec) -> _Contents:
    vocabulary = codec.vocabulary
    appeal = vocabulary.appeal.tolist()
    entries = [Entry(word.encode(), number, appeal[number]) for word, number in vocabulary.forms.items()]
    rules = b""
    for pair in vocabulary.plurals:
        ending, replacement = (text.encode() for text in pair)
        if max(len(ending), len(replacement)) > WORD_BYTES:
            raise _refusal(f"it has an ending of over {WORD_BYTES} bytes")
        rules += bytes([len(ending), len(replacement)]) + ending + replacement
    return _Contents(entries, rules, _all_characters(), vocabulary.listed, appeal[-1])


def _pks_lists(codec: PksCodec) -> Iterator[tuple[int, int]]:
    return ((level, topic) for level, row in enumerate(codec.mp) for topic in range(len(row)))


def _pks(codec: PksCodec) -> _Contents:
    entries = []
    rules = b""
    first = 0
    for level, topic in _pks_lists(codec):
        keywords = codec.keyword_list(level, topic)
        entries += [Entry(form.encode(), first + bit) for form, bit in keywords.forms.items()]
        rules += bytes([len(keywords), codec.mp[level][topic]])
        first += len(keywords)
    if first > MOST_KEYWORDS:
        raise _refusal(f"its lists have over {MOST_KEYWORDS:,} keywords in all")
    alphabet = frozenset(b"".join(entry.word for entry in entries).decode())
    contents = _Contents(entries, rules, Characters(alphabet).sections())
    return contents._replace(setting=codec.topics_per_code, format=2) if codec.topics_per_code > 1 else contents


def flat_table(model: Model) -> bytes:
    if isinstance(model.codec, GeneralCodec):
        contents = _general(model.codec)
    elif isinstance(model.codec, PksCodec):
        contents = _pks(model.codec)
    else:
        reason = f"its method, {model.method}, needs floating point. Use the starter, or train with --method pks"
        raise _refusal(reason)
    if any(len(entry.word) >= WORD_BYTES or b"\0" in entry.word for entry in contents.entries):
        raise _refusal(f"it has a word of {WORD_BYTES} bytes or more, or with a null character")
    words = pack_words(contents.entries)
    sections = [*words.sections, contents.rules, *contents.characters]
    fields = struct.pack(
        "<32s6B11I", model.id.encode(), _METHODS.index(model.method), model.budget, contents.setting,
        words.spans, words.appeal_bits, words.number_bits, contents.listed, len(model.topics), words.size,
        *map(len, sections),
    )  # fmt: skip
    checked = fields + b"".join(sections)
    return MAGIC + struct.pack("<HI", contents.format, zlib.crc32(checked)) + checked


def c_header(table: bytes) -> str:
    lines = (",".join(map(str, table[start : start + _LINE_BYTES])) for start in range(0, len(table), _LINE_BYTES))
    rows = ",\n".join(lines)
    return (
        "/* Written by `likewire model export --c`. Include it in one file, and give it to likewire_open. */\n"
        "#ifndef LIKEWIRE_MODEL_ID\n"
        f'#define LIKEWIRE_MODEL_ID "{table[_ID].decode()}"\n\n'
        f"static const unsigned char likewire_model[{len(table)}] = {{\n{rows}\n}};\n\n"
        "#endif\n"
    )
