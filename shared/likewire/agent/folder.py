"""The files of a watched folder: which changed, what each adds to the profile, and what each puts in the outbox.

A file is read only when its size, times or inode change. One that cannot be read keeps what it had. One that is missing
is given up only after a wait, which is the longer the likelier it is to come back.
"""

import asyncio
import hashlib
import json
import os
import stat
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from likewire import limits
from likewire.agent.clock import running_time
from likewire.agent.continuity import carried_over
from likewire.agent.examples import FolderExample, Keywords
from likewire.agent.outbox import Outbox, OutboxEntry
from likewire.agent.state import State, fingerprint, from_blob, to_blob
from likewire.client.encoders import encoders_for
from likewire.errors import InputError
from likewire.space_models import SpaceModels, set_aside_note
from likewire.text.document import Document
from likewire.text.files import read_file
from likewire.text.folders import walk
from likewire.text.litter import is_hidden
from likewire.text.template import phrase_keys, shared_keys, written_or_whole

_READERS = 4  # raise it when a reader gives other text, so that every file is read again


@dataclass(frozen=True)
class Waits:
    """In seconds."""

    settle: float = 1  # for a file that is being written, or saved by deleting and renaming
    folder: float = 60  # for the files of a subfolder that has gone, and for a file that has become empty or damaged
    volume: float = 7 * 86_400  # for those of a watched or shared folder itself, or of a disk that is not mounted


@dataclass(frozen=True)
class Scope:
    """Paths with no symbolic link in them. The profile comes from `folder`; what is under `shared` is published."""

    folder: Path
    shared: tuple[Path, ...] = ()
    ignored: tuple[Path, ...] = ()

    def covers(self, path: Path) -> bool:
        return self.root(path) is not None and not any(map(path.is_relative_to, self.ignored))

    def shares(self, path: Path) -> bool:
        """Hidden files are not shared, unless a shared path names them."""
        inner = (path.relative_to(root).parts for root in self.shared if path.is_relative_to(root))
        return self.covers(path) and any(not any(map(is_hidden, names)) for names in inner)

    def root(self, path: Path) -> Path | None:
        roots = [root for root in (self.folder, *self.shared) if path.is_relative_to(root)]
        return max(roots, key=lambda root: len(root.parts), default=None)


class FileRecord(NamedTuple):
    stamp: str
    basis: str  # the models and the options with which it was read
    digest: str
    device: str
    modified: float
    missing_since: float | None  # by `running_time`

    @property
    def size(self) -> int:
        return int(self.stamp.split()[0])


@dataclass
class FolderScan:
    read: int = 0
    removed: int = 0
    unsettled: int = 0  # files that the next scan will know more about
    listing_seconds: float = 0  # of CPU


def documents_in(path: Path) -> list[Document]:
    """A file's documents, each with its part for an id: empty, unless the file holds several, as a mailbox does."""
    return [replace(found, id=found.id.removeprefix(path.name)) for found in read_file(path, path.name)]


def contents(path: Path) -> bytes:
    """The bytes of a regular file that no symbolic link leads to."""
    flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    with open(path, "rb", opener=lambda name, mode: os.open(name, mode | flags)) as file:
        status = os.fstat(file.fileno())
        if not (stat.S_ISREG(status.st_mode) and path.resolve() == path and os.path.samestat(status, path.lstat())):
            raise InputError("not a regular file", code="unreadable_file")
        limits.FILE_BYTES.check(status.st_size)
        return file.read(status.st_size)


class Folder:
    def __init__(self, scope: Scope, state: State, outbox: Outbox, waits: Waits, note: Callable[[str], None]) -> None:
        self.scope = scope
        self._db = state.db
        self._outbox = outbox
        self._waits = waits
        self._note = note
        rows = self._db.execute("SELECT path, stamp, basis, digest, device, modified, missing_since FROM files")
        self._known = {Path(from_blob(path)): FileRecord(*rest) for path, *rest in rows}
        self._noted: set[str] = set()
        self._state = state
        with self._db:  # before anything is sent, and even if the files are away
            for place in outbox.places():
                if not scope.shares(Path(place)):
                    outbox.withdraw(place)
            for path in [path for path in self._known if not scope.covers(path)]:
                self._forget(path)
            if state.get("disclosure") != (disclosure := fingerprint(outbox.disclosure)):
                outbox.invalidate_waiting()
                state.set("disclosure", disclosure)

    def digest(self, path: Path) -> str | None:
        """The SHA-256 of the file as it was when last read."""
        return self._known[path].digest if path in self._known else None

    def examples(self) -> list[Keywords]:
        """What the profile is made from: past the limit, the newest."""
        stored = [example for examples in self._stored_examples().values() for example in examples]
        chosen = stored[: limits.EXAMPLES.most]
        return list(filter(None, written_or_whole([each.own for each in chosen], [each.whole for each in chosen])))

    async def leave_out_template(self, space: SpaceModels, unlike: Sequence[str]) -> frozenset[int]:
        """Take what the documents and these texts share out of the examples. Returns that template."""
        stored = await asyncio.to_thread(self._stored_examples)
        phrases = (frozenset(example.phrases) for examples in stored.values() for example in examples)
        counted = chain(islice(phrases, limits.EXAMPLES.most), map(phrase_keys, unlike))
        template = await asyncio.to_thread(shared_keys, filter(None, counted))
        for path, examples in stored.items():
            if not all(example.fits(template) for example in examples):
                with suppress(OSError, InputError):  # it keeps what it had, and a scan tells why
                    await self._read_without(path, examples, template, space)
        return template

    def _stored_examples(self) -> dict[Path, list[FolderExample]]:
        rows = self._db.execute("SELECT path, examples FROM files ORDER BY modified DESC, path")
        return {Path(from_blob(path)): list(map(FolderExample.from_stored, json.loads(row))) for path, row in rows}

    async def _read_without(
        self, path: Path, examples: list[FolderExample], template: frozenset[int], space: SpaceModels
    ) -> None:
        if _stamp(path.lstat()) != self._known[path].stamp:
            return  # the next scan reads it
        languages = {example.part: str(example.whole.get("language")) for example in examples}
        documents = [each for each in await asyncio.to_thread(documents_in, path) if each.id in languages]
        ids = [(await space.of_language(languages[each.id])).id for each in documents]
        renewed = await self._examples(documents, ids, space, template)
        with self._db:
            self._db.execute("UPDATE files SET examples = ? WHERE path = ?", [json.dumps(renewed), to_blob(path)])

    async def scan(self, space: SpaceModels) -> FolderScan:
        scan = FolderScan()
        litter: set[Path] = set()
        present = await asyncio.to_thread(self._list, scan, litter)
        missing = {self._known[path].digest: path for path in self._known.keys() - present.keys()}
        stale = {Path(entry.place) for entry in self._outbox.waiting() if entry.status == "stale"}
        options = fingerprint(*space.ids.values(), self._outbox.disclosure, self.scope, _READERS)
        for path, status in present.items():
            known = self._known.get(path)
            if known and (known.stamp, known.basis) == (_stamp(status), options) and path not in stale:
                self._set_missing(path, None)
            elif 0 <= time.time() - status.st_ctime < self._waits.settle:
                scan.unsettled += 1
            else:
                await self._read(path, status, space, options, missing, scan)
        arriving = {status.st_size for path, status in present.items() if path not in self._known}
        if absent := self._known.keys() - present.keys():
            now = running_time(self._state)
            for path in absent:
                if litter.isdisjoint((path, *path.parents)):
                    self._handle_missing(path, scan, now, maybe_moved=self._known[path].size in arriving)
                else:
                    self._remove(path, scan)
        return scan

    def _list(self, scan: FolderScan, litter: set[Path]) -> dict[Path, os.stat_result]:
        present = {}
        started = time.thread_time()
        for root in dict.fromkeys([self.scope.folder, *self.scope.shared]):
            if not os.path.exists(root) or root.resolve() != root:  # noqa: PTH110 (Path.exists may raise)
                self._note_once(f"{root} is not there; what it held is kept for now")
                continue
            listed = walk(root, self._note_skipped, follow_links=False, passed_over=litter.update)
            for path in listed if root.is_dir() else [root]:
                try:
                    if self.scope.covers(path) and stat.S_ISREG((status := path.lstat()).st_mode):
                        present[path] = status
                except OSError:
                    continue  # gone or locked since it was listed: judged with the missing
        litter -= {folder for root in self.scope.shared for folder in (root, *root.parents)}  # shared by name
        scan.listing_seconds = time.thread_time() - started
        return present

    async def _read(
        self,
        path: Path,
        status: os.stat_result,
        space: SpaceModels,
        basis: str,
        missing: dict[str, Path],
        scan: FolderScan,
    ) -> None:
        known = FileRecord(_stamp(status), basis, "", str(status.st_dev), status.st_mtime, None)
        old = self._known.get(path)
        try:
            digest = await asyncio.to_thread(lambda: hashlib.sha256(contents(path)).hexdigest())
            if old is None and digest in missing and self.scope.shares(path):
                with self._db:
                    self._outbox.move(str(missing[digest]), str(path))
                    self._forget(missing.pop(digest))
            documents = await asyncio.to_thread(documents_in, path)
            ids = await space.ids_for([document.text for document in documents])
            if None in ids:
                self._note_once(f"{path}: {set_aside_note(ids.count(None))}")
            examples = await self._examples(documents, ids, space) if path.is_relative_to(self.scope.folder) else []
            entries = await self._entries(path, documents, ids, space) if self.scope.shares(path) else []
            if _stamp(path.lstat()) != known.stamp:
                scan.unsettled += 1
                return
        except OSError as error:
            self._note_once(f"skipped {path}: {error.strerror}")
            return
        except InputError as error:
            self._note_once(f"skipped {path}: {error}")
            rewriting = old and old.digest and time.time() - status.st_ctime < self._waits.folder
            if rewriting or error.code == "unreadable_file":
                return
            digest = ""
            documents = []
            examples = []
            entries = []
        with self._db:
            self._outbox.put(entries)
            parts = [document.id for document in documents] if entries else []
            self._outbox.withdraw(str(path), keep={*parts, *(entry.part for entry in entries)})
            self._known[path] = known = known._replace(digest=digest)
            row = [to_blob(path), *known, json.dumps(examples)]
            self._db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        scan.read += 1

    async def _examples(
        self,
        documents: list[Document],
        ids: Sequence[str | None],
        space: SpaceModels,
        template: frozenset[int] = frozenset(),
    ) -> list[FolderExample]:
        models = {id: await space.load(id) for id in set(ids) if id}
        deny = self._outbox.disclosure.deny
        known = (
            FolderExample.of(document, models[id], deny, template)
            for document, id in zip(documents, ids, strict=True)
            if id
        )
        return await asyncio.to_thread(list, known)

    async def _entries(
        self, path: Path, documents: list[Document], ids: list[str | None], space: SpaceModels
    ) -> list[OutboxEntry]:
        encoders = await encoders_for(ids, space.active, space.load)
        if encoders:
            carried = await asyncio.to_thread(carried_over, self._outbox, str(path), documents, encoders[0])
            with self._db:
                self._outbox.put(carried)
        return await asyncio.to_thread(list, map(partial(self._outbox.prepare, str(path)), documents, encoders))

    def _handle_missing(self, path: Path, scan: FolderScan, now: float, maybe_moved: bool) -> None:
        if (wait := self._wait_for(path)) is None:
            return
        since = self._known[path].missing_since
        self._set_missing(path, since := since or now)
        if now - since >= (max(wait, self._waits.folder) if maybe_moved else wait):
            self._remove(path, scan)
        elif wait == self._waits.settle:
            scan.unsettled += 1

    def _remove(self, path: Path, scan: FolderScan) -> None:
        with self._db:
            self._forget(path)
        scan.removed += 1

    def _wait_for(self, path: Path) -> float | None:
        """How long to wait for a file that was not listed. None if it may well be there, behind a locked folder."""
        try:
            if stat.S_ISREG(path.lstat().st_mode) and path.resolve() == path:
                return None
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError:
            return None
        nearest = next(parent for parent in path.parents if os.path.isdir(parent))  # noqa: PTH112
        root = self.scope.root(path)
        if root and root != path and not nearest.is_relative_to(root):
            return self._waits.volume
        if str(nearest.stat().st_dev) != self._known[path].device:
            return self._waits.volume
        return self._waits.settle if nearest == path.parent else self._waits.folder

    def _set_missing(self, path: Path, since: float | None) -> None:
        if self._known[path].missing_since != since:
            self._known[path] = self._known[path]._replace(missing_since=since)
            with self._db:
                self._db.execute("UPDATE files SET missing_since = ? WHERE path = ?", [since, to_blob(path)])

    def _forget(self, path: Path) -> None:
        self._outbox.withdraw(str(path))
        self._db.execute("DELETE FROM files WHERE path = ?", [to_blob(path)])
        del self._known[path]

    def _note_skipped(self, path: Path, error: InputError) -> None:
        self._note_once(f"skipped {path}: {error}")

    def _note_once(self, text: str) -> None:
        if text not in self._noted:
            self._noted.add(text)
            self._note(text)


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_dev} {status.st_ino}"
