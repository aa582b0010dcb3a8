"""From a document's hash to the slot of its latest entry in the archive, in 16 bytes a document.

A B-tree would dirty a page for every document, since hashes are random. Here new entries gather in a dict, which
is written out as a sorted, immutable run; runs of like size merge, and are searched through memory maps. Slots only
rise, so the highest one found is the latest. All of it derives from the archive, which refills the dict on opening.

A run's file is named by the slots that it covers and by its CRC-32. Files with other names are left alone.
"""

import mmap
import re
import zlib
from pathlib import Path

import numpy as np
import structlog
from numpy.typing import NDArray

from likewire.atomic import atomic_write
from likewire_services.storage.integrity import Mismatch

log = structlog.get_logger()

Words = NDArray[np.uint64]
_LARGEST_RUN = 1 << 20
_NAME = re.compile(r"([0-9]+)-([0-9]+)-([0-9a-f]{8})\.run")
_FORMAT_1_NAME = re.compile(r"(0|[1-9][0-9]*)-[1-9][0-9]{3,}\.npy")
_HEAD = b"likewire index 2"  # it also keeps a run with no entries from being an empty file, which cannot be mapped


class _Run:
    def __init__(self, path: Path) -> None:
        start, end, crc = path.stem.split("-")
        self.path = path
        self.start = int(start)  # it covers the slots from `start` up to `end`
        self.end = int(end)
        self._crc = int(crc, 16)

    def is_intact(self) -> bool:
        data = self.path.read_bytes()
        return data.startswith(_HEAD) and zlib.crc32(data) == self._crc

    def open(self) -> None:
        with self.path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        # Two rows: hashes in order, and their slots.
        self.entries: Words = np.frombuffer(mapped, "<u8", offset=len(_HEAD)).reshape(2, -1)

    def close(self) -> None:
        """The map goes with its last view. Closing it would fail while a traceback holds one."""
        del self.entries

    def delete(self) -> None:
        self.close()  # Windows cannot delete a file that is mapped
        self.path.unlink()


class Index:
    def __init__(self, folder: Path, oldest: int, end: int, gathered: int = 1 << 16) -> None:
        """The archive holds the slots from `oldest` up to `end`. It must then add those from `covered` on."""
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self._gathered = gathered
        self._recent: dict[int, int] = {}
        self._runs: list[_Run] = []
        self.covered = self._oldest = 0
        files = [path for path in folder.iterdir() if path.is_file()]
        for path in files:
            if _FORMAT_1_NAME.fullmatch(path.name):
                path.unlink()
        runs = (_Run(path) for path in files if _NAME.fullmatch(path.name))
        for run in sorted(runs, key=lambda run: (run.start, -run.end)):
            # A crash can leave the runs that a merge replaced, and a power cut one that is ahead of the archive.
            follows = run.start == self.covered if self._runs else run.start <= oldest
            if not follows or run.end > end:
                run.path.unlink()
            elif not run.is_intact():
                log.warning("rebuilding from the archive", file=str(run.path))
                run.path.unlink()
            else:
                run.open()
                self._runs.append(run)
                self.covered = run.end

    def close(self) -> None:
        while self._runs:
            self._runs.pop().close()

    def find(self, hashes: Words) -> Words:
        """Each hash's latest slot, or 0."""
        order = np.argsort(hashes)
        wanted = hashes[order]
        found = np.zeros(len(hashes), np.uint64)
        for run in self._runs:
            places = run.entries[0].searchsorted(wanted, "right") - 1
            hit = np.flatnonzero(run.entries[0][places] == wanted)
            found[order[hit]] = run.entries[1][places[hit]]
        listed = hashes.tolist()
        if self._recent.keys().isdisjoint(listed):
            return found
        return np.maximum(found, np.array([self._recent.get(each, 0) for each in listed], np.uint64))

    def add(self, hashes: Words, slots: Words) -> None:
        self._recent.update(zip(hashes.tolist(), slots.tolist(), strict=True))

    def flush(self, end: int) -> None:
        """Write a run if enough has gathered. Call it only after the archive has committed the slots below `end`."""
        if len(self._recent) < self._gathered:
            return
        entries = np.stack([np.fromiter(each, np.uint64) for each in (self._recent, self._recent.values())])
        entries = entries.take(np.argsort(entries[0]), 1)
        start = self.covered
        replaced = []
        while self._runs and (size := self._runs[-1].entries.shape[1]) < 1.5 * entries.shape[1]:
            if size + entries.shape[1] > 1.25 * _LARGEST_RUN:
                break
            if not self._runs[-1].is_intact():  # merging would give the damage a good checksum
                raise Mismatch(f"its index file {self._runs[-1].path.name} fails its checksum")
            replaced.append(self._runs.pop())
            entries = np.hstack([replaced[-1].entries, entries])
            start = replaced[-1].start
        entries = entries.compress(entries[1] >= self._oldest, 1)
        self._write(start, end, entries.take(np.argsort(entries[0], kind="stable"), 1))
        for run in replaced:
            run.delete()
        self._recent = {}
        self.covered = end

    def _write(self, start: int, end: int, entries: Words) -> None:
        data = _HEAD + entries.astype("<u8", copy=False).tobytes()
        path = self._folder / f"{start}-{end}-{zlib.crc32(data):08x}.run"
        with atomic_write(path, fsync=True, draft="draft") as draft:
            draft.write_bytes(data)
        run = _Run(path)
        run.open()
        self._runs.append(run)

    def forget(self, before: int) -> None:
        """The archive holds no slot below this any more."""
        self._oldest = before
        self._recent = {each: slot for each, slot in self._recent.items() if slot >= before}
        while self._runs and self._runs[0].end <= before:
            self._runs.pop(0).delete()
