"""The models that come with likewire. The starter lies in a file for each part, so that encoding reads only its own."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from likewire.model_file.container import part_hashes
from likewire.model_file.file import ModelFile

FOLDER = Path(__file__).parent / "general" / "starter"
FIRST_VERSION = Path(__file__).parent / "weighted" / "starter.model"
MANIFEST = "manifest.json"


class FolderParts(Mapping[str, bytes]):
    def __init__(self, folder: Path) -> None:
        self.manifest = (folder / MANIFEST).read_bytes()
        self._paths = {name: folder / f"{name}.bin" for name in part_hashes(self.manifest)}
        self._read: dict[str, bytes] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __getitem__(self, name: str) -> bytes:
        if name not in self._read:
            self._read[name] = self._paths[name].read_bytes()
        return self._read[name]


@cache
def english() -> ModelFile:
    parts = FolderParts(FOLDER)
    return ModelFile(parts.manifest, parts)
