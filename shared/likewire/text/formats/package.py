"""The ZIP files of XML parts that Office files, OpenDocument files and EPUB are made of."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import DefusedXMLParser, fromstring

from likewire import limits
from likewire.errors import InputError
from likewire.text.formats import damaged, locked, tidy

Target = TypeVar("Target")


def local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


@contextmanager
def _reporting_damage(why: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, ParseError, EOFError, ValueError, LookupError, RuntimeError) as error:
        raise damaged(why) from error


class Package:
    """Unpacks only the parts asked for, and no more than the limit for a file in all."""

    def __init__(self, data: bytes) -> None:
        with _reporting_damage("it is cut short, or is not the ZIP file that it should be"):
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        # Programs disagree on letter case and slashes, between a part and the references to it.
        self._parts = {part.filename.replace("\\", "/").lower(): part for part in self._zip.infolist()}
        self._unpacked = 0

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._parts))

    def read(self, name: str) -> bytes:
        if (part := self._parts.get(name.lower())) is None:
            raise damaged(f"its part {name} is missing")
        if part.flag_bits & 1:
            raise locked("it needs a password to open")
        # The formats allow no other methods, and zipfile can't bound what the others unpack.
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise damaged(f"its part {name} is packed by an unknown method")
        self._unpacked += part.file_size
        limits.FILE_BYTES.check(self._unpacked)
        with _reporting_damage(f"its part {name} does not unpack"), self._zip.open(part) as stream:
            return stream.read(part.file_size + 1)

    def elements(self, name: str, tag: str) -> list[Element]:
        """The elements of that local name, in a small part that may be absent."""
        if name not in self:
            return []
        with _reporting_damage(f"its part {name} is not sound XML"):
            return list(fromstring(self.read(name)).findall(f".//{{*}}{tag}"))

    def title(self, name: str) -> str:
        return next((element.text or "" for element in self.elements(name, "title")), "")

    def text(self, name: str, *, within: Collection[str], without: Collection[str], marks: Mapping[str, str]) -> str:
        """The characters `within` some elements and outside others. Both ends of an element leave its mark."""
        return tidy(self.parse(name, _TextCollector(within, without, marks)).close())

    def parse(self, name: str, target: Target) -> Target:
        """Give a part's events to a target of ElementTree's kind."""
        parser = DefusedXMLParser(target=target)
        with _reporting_damage(f"its part {name} is not sound XML"):
            parser.feed(self.read(name))
            parser.close()
        return target

    def relations(self, name: str) -> dict[str, str]:
        """The parts that an Office part refers to, by the id of the reference."""
        folder, file = posixpath.split(name)
        return {
            link.get("Id", ""): posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/")
            for link in self.elements(f"{folder}/_rels/{file}.rels", "Relationship")
        }

    def related(self, name: str, tag: str, wanted: Callable[[Element], bool] = lambda _: True) -> list[str]:
        """The parts that those elements of a part refer to, in their order."""
        parts = self.relations(name)
        entries = filter(wanted, self.elements(name, tag))
        ids = (value for entry in entries for key, value in entry.items() if key.endswith("}id"))
        return list(dict.fromkeys(parts[id] for id in ids if id in parts))

    def is_encrypted(self) -> bool:
        return bool(self.elements("META-INF/manifest.xml", "encryption-data"))


class _TextCollector:
    """Builds no tree, which for a long document would take many times its size."""

    def __init__(self, within: Collection[str], without: Collection[str], marks: Mapping[str, str]) -> None:
        self._within = within
        self._without = without
        self._marks = marks
        self._inside = self._hidden = 0
        self._text = io.StringIO()

    def start(self, tag: str, attributes: object) -> None:
        self._cross(tag, 1)

    def end(self, tag: str) -> None:
        self._cross(tag, -1)

    def data(self, text: str) -> None:
        if self._inside and not self._hidden:
            self._text.write(text)
            limits.TEXT_CHARACTERS.check(self._text.tell())

    def close(self) -> str:
        return self._text.getvalue()

    def _cross(self, tag: str, step: int) -> None:
        name = local_name(tag)
        if name in self._without:
            self._hidden += step
        elif name in self._within:
            self._inside += step
        if name in self._marks and not self._hidden and (step > 0 or self._marks[name].isspace()):
            self._text.write(self._marks[name])
