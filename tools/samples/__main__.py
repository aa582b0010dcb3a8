"""python -m tools.samples: add a generation of samples. Run it in the change that raises any format's version."""

import json
import shutil
import tempfile
from pathlib import Path

from support.samples import ROOT, generations
from tools.samples import install, library


def write_generation(root: Path = ROOT) -> Path:
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        (draft := scratch / "draft").mkdir()
        expected = library.write(draft, scratch) | install.write(draft, scratch)
        (draft / "expected.json").write_text(json.dumps(expected, ensure_ascii=False, indent=1) + "\n", "utf-8")
        for path in draft.rglob("*"):
            if path.is_file() and scratch.name.encode() in path.read_bytes():
                raise SystemExit(f"{path.name} holds a path of this machine")
        # Copying fails on a folder that exists, so no generation is ever replaced.
        return shutil.copytree(draft, root / str(1 + max(generations(root), default=0)), copy_function=shutil.copyfile)


if __name__ == "__main__":
    print(f"Wrote {write_generation()}")
