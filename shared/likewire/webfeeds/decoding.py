"""A feed's bytes as text, whatever it and its server claim, and with no character that XML forbids."""

import codecs
import re
from contextlib import suppress

from likewire.errors import InputError

_WIDE_STARTS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    b"<\0": "utf-16-le",
    b"\0<": "utf-16-be",
}
_DECLARED = re.compile(r"""(?:encoding|charset)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_XML_DECLARATION = re.compile(r"<\?xml\s[^>]*>")
_SUPERSETS = {"iso8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}
_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FEW_STRAYS = 16  # too few to tell an encoding by


def decode_feed(data: bytes, content_type: str = "") -> str:
    return as_xml(_decoded(data, content_type))


def as_xml(text: str) -> str:
    """Without a declaration, whose encoding no longer holds."""
    text = _FORBIDDEN.sub(" ", text).lstrip("\ufeff \t\r\n")
    return _XML_DECLARATION.sub("", text[:1024], 1) + text[1024:]


def _decoded(data: bytes, content_type: str) -> str:
    if wide := next((name for start, name in _WIDE_STARTS.items() if data.startswith(start)), None):
        return data.decode(wide, "replace")
    valid = data.decode("utf-8", "ignore")
    strays = len(data) - len(valid.encode())
    well_formed = len(valid) - len(valid.encode("ascii", "ignore"))
    if well_formed < max(strays, 1):  # nothing shows that it is UTF-8
        for declaration in (data[:256].decode("latin-1"), content_type):
            with suppress(LookupError, ValueError):
                name = codecs.lookup(_DECLARED.findall(declaration)[0]).name
                if name != "ascii" and not name.startswith(("utf", "punycode", "idna")):
                    return data.decode(_SUPERSETS.get(name, name), "replace")
        if strays > max(_FEW_STRAYS, len(data) // 50):
            from likewire.text.decoding import decode

            with suppress(InputError):
                return decode(data)
    return data.decode("utf-8", "surrogateescape").translate(_STRAY_BYTES) if strays else valid
