"""RTF, through striprtf."""

import re

from striprtf.striprtf import font_table_group, rtf_to_text

from likewire import limits
from likewire.text.decoding import without_colours
from likewire.text.formats import Content, damaged, tidy

_PICTURE_DATA = re.compile(r"(?<![\\\w'-])[0-9a-fA-F]{64}[0-9a-fA-F\r\n]*+")
# striprtf searches each line for links and fonts, in time that grows with its square. RTF ignores a new line here.
_BEFORE_BREAK = re.compile(r"(?<!\\)(\\fldinst(?=\{)|(?=\\f\d))")
_FONT_CHARACTERS = 500
_RAW_BYTE = re.compile("[\x80-\xff]")


def read_rtf(data: bytes) -> Content:
    source = _BEFORE_BREAK.sub("\\1\n", _PICTURE_DATA.sub("", _characters(without_colours(data))))
    limits.TEXT_CHARACTERS.check(len(source))
    if any(
        len(font) > _FONT_CHARACTERS or font.count("\\fcharset") > 4 for font in font_table_group(source).split(";")
    ):
        raise damaged("its table of fonts is corrupt")
    try:
        text = rtf_to_text(source, errors="replace")
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise damaged("it does not open as RTF") from error
    # RTF writes a character beyond the first plane as two, and striprtf parts cells with a bar.
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return Content("", tidy(text.replace("|", " ").replace("\0", "")))


def _characters(data: bytes) -> str:
    """RTF should be ASCII. Other bytes are in its code page, unless a text editor has put them in as UTF-8."""
    source = data.decode("latin-1")
    if "\\bin" in source:  # which counts bytes
        return source
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return _RAW_BYTE.sub(lambda byte: f"\\'{ord(byte[0]):x}", source)
