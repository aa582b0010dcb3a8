"""From a document's hash to the slot of its latest entry in the archive, in 16 bytes a document.

A B-tree would dirty a page for every document, since hashes are random. Here new entries gather in a dict, which
is written out as a sorted, immutable run; runs of like size merge, and are searched through memory maps. Slots only
rise, so the highest one found is the latest. All of it derives from the archive, which refills the dict on opening.
"""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]
_LARGEST_RUN = 1 << 20


class _Run(NamedTuple):
    start: int  # it covers the slots from `start` up to `end`
    end: int
    path: Path
    entries: Words  # two rows: hashes in order, and their slots

    @classmethod
    def open(cls, path: Path) -> "_Run":
        start, end = map(int, path.stem.split("-"))
        return cls(start, end, path, np.asarray(np.load(path, mmap_mode="r")))


class Index:
    def __init__(self, folder: Path, end: int, gathered: int = 1 << 16) -> None:
        """`end` is past every slot that the archive has used. It must then add what it holds from `covered` on."""
        folder.mkdir(exist_ok=True)
        self._folder, self._gathered = folder, gathered
        self._recent: dict[int, int] = {}
        self._runs: list[_Run] = []
        self.covered = self._oldest = 0
        for run in sorted(map(_Run.open, folder.glob("*.npy")), key=lambda run: (run.start, -run.end)):
            # A crash can leave the runs that a merge replaced, and a power cut one that is ahead of the archive.
            if run.start >= self.covered and run.end <= end and not self._torn(run):
                self._runs.append(run)
                self.covered = run.end
            else:
                run.path.unlink()

    def _torn(self, run: _Run) -> bool:
        return bool(self._runs) and run.start != self.covered

    def find(self, hashes: Words) -> Words:
        """Each hash's latest slot, or 0."""
        order = np.argsort(hashes)
        wanted, found = hashes[order], np.zeros(len(hashes), np.uint64)
        for run in self._runs:
            places = run.entries[0].searchsorted(wanted, "right") - 1
            hit = np.flatnonzero(run.entries[0][places] == wanted)
            found[order[hit]] = run.entries[1][places[hit]]
        recent = self._recent.get
        return np.maximum(found, np.array([recent(each, 0) for each in hashes.tolist()], np.uint64))

    def add(self, hashes: Words, slots: Words) -> None:
        self._recent.update(zip(hashes.tolist(), slots.tolist(), strict=True))

    def settle(self, end: int) -> None:
        """Write a run if enough has gathered. Call it only after the archive has committed the slots below `end`."""
        if len(self._recent) < self._gathered:
            return
        entries = np.array([list(self._recent), list(self._recent.values())], np.uint64)
        entries, start, replaced = entries[:, np.argsort(entries[0])], self.covered, []
        while self._runs and (size := self._runs[-1].entries.shape[1]) < 1.5 * entries.shape[1]:
            if size + entries.shape[1] > 1.25 * _LARGEST_RUN:
                break
            replaced.append(self._runs.pop())
            entries, start = np.hstack([replaced[-1].entries, entries]), replaced[-1].start
        entries = entries[:, entries[1] >= self._oldest]
        self._write(start, end, entries[:, np.argsort(entries[0], kind="stable")])
        for run in replaced:
            run.path.unlink()
        self._recent, self.covered = {}, end

    def _write(self, start: int, end: int, entries: Words) -> None:
        draft = self._folder / "draft"
        with draft.open("wb") as file:
            np.save(file, np.ascontiguousarray(entries))
            file.flush()
            os.fsync(file.fileno())
        self._runs.append(_Run.open(draft.replace(self._folder / f"{start}-{end}.npy")))

    def forget(self, before: int) -> None:
        """The archive holds no slot below this any more."""
        self._oldest = before
        self._recent = {each: slot for each, slot in self._recent.items() if slot >= before}
        while self._runs and self._runs[0].end <= before:
            self._runs.pop(0).path.unlink()
