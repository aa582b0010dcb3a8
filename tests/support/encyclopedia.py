"""Small dumps, indexes and dictionaries for tests."""

import string
import struct
import zlib
from xml.sax.saxutils import escape, quoteattr

from likewire.wikipedia.build import build_index
from likewire.wikipedia.facts import Fact, FactKind
from likewire.wikipedia.index import WikipediaIndex


def page(title, text="", namespace=0, redirect=None):
    pointer = f"<redirect title={quoteattr(redirect)}/>" if redirect else ""
    revision = f"<revision><text>{escape(text)}</text></revision>"
    return f"<page><title>{escape(title)}</title><ns>{namespace}</ns>{pointer}{revision}</page>"


def dump(*pages, category="Category", language="en", more=()):
    namespaces = f'<namespace key="1">Talk</namespace><namespace key="14">{category}</namespace>'
    namespaces += "".join(f'<namespace key="{key}">{name}</namespace>' for key, name in more)
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{language}">'
        f"<siteinfo><namespaces>{namespaces}</namespaces></siteinfo>{''.join(pages)}</mediawiki>"
    ).encode()


def index_of(folder, categories=(), links=(), redirects=()):
    """Each argument is a list of pairs."""
    titles = [title for title, _ in categories] + [title for pair in links for title in pair]
    facts = [Fact(FactKind.ARTICLE, title) for title in titles]
    for kind, pairs in ((FactKind.CATEGORY, categories), (FactKind.LINK, links), (FactKind.REDIRECT, redirects)):
        facts += [Fact(kind, *pair) for pair in pairs]
    build_index(facts, folder / "wikipedia.index")
    return WikipediaIndex(folder / "wikipedia.index")


def _base64(number):
    digits = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
    return (_base64(number // 64) if number >= 64 else "") + digits[number % 64]


def dictzip(data, chunk_bytes=16):
    packer = zlib.compressobj(wbits=-15)
    chunks = [
        packer.compress(data[start : start + chunk_bytes]) + packer.flush(zlib.Z_FULL_FLUSH)
        for start in range(0, len(data), chunk_bytes)
    ]
    table = struct.pack(f"<3H{len(chunks)}H", 1, chunk_bytes, len(chunks), *map(len, chunks))
    header = b"\x1f\x8b\x08\x0c\0\0\0\0\0\x03" + struct.pack("<H2sH", len(table) + 4, b"RA", len(table))
    trailer = packer.flush() + struct.pack("<II", zlib.crc32(data), len(data))
    return header + table + b"name\0" + b"".join(chunks) + trailer


def write_dictionary(folder, entries, pack=dictzip):
    """`entries` are pairs of a headword and the lines under it. Returns the index's path."""
    text = b""
    index = ""
    for word, lines in entries:
        entry = f"{word} /x/\n{lines}\n".encode()
        index += f"{word}\t{_base64(len(text))}\t{_base64(len(entry))}\n"
        text += entry
    (folder / "toy.dict.dz").write_bytes(pack(text))
    (folder / "toy.index").write_bytes(index.encode())
    return folder / "toy.index"
