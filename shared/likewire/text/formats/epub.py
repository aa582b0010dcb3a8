"""EPUB: the chapters in reading order."""

import posixpath
from urllib.parse import unquote

from likewire.text.decoding import decode
from likewire.text.formats import Content, damaged, locked
from likewire.text.formats.markup import html_text
from likewire.text.formats.package import Package

CONTAINER = "META-INF/container.xml"


def read_epub(package: Package) -> Content:
    roots = package.elements(CONTAINER, "rootfile")
    if not roots or (index := roots[0].get("full-path", "")) not in package:
        raise damaged("its list of chapters is missing")
    chapters = _chapters(package, index)
    # Free books list their obfuscated fonts here too, so only a listed chapter means DRM.
    encrypted = {
        unquote(each.get("URI", "")) for each in package.elements("META-INF/encryption.xml", "CipherReference")
    }
    if encrypted.intersection(chapters):
        raise locked("it is protected by DRM")
    texts = (html_text(decode(package.read(chapter))) for chapter in chapters)
    return Content(package.title(index), "\n\n".join(filter(None, texts)))


def _chapters(package: Package, index: str) -> list[str]:
    places = {
        item.get("id"): posixpath.normpath(posixpath.join(posixpath.dirname(index), unquote(item.get("href", ""))))
        for item in package.elements(index, "item")
        if "ml" in item.get("media-type", "html")  # HTML and XML of any kind, not pictures
    }
    order = dict.fromkeys(entry.get("idref") for entry in package.elements(index, "itemref"))
    return [places[name] for name in order if name in places]
