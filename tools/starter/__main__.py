"""Usage: python -m tools.starter CORPORA [--only model|calibration]. It needs the extra `languages`."""

import argparse
from pathlib import Path

import numpy as np

from likewire.methods.general.packing import packed_model
from likewire.methods.starter import FOLDER, MANIFEST
from likewire.user_folders import cache_folder

MOST_BYTES = 15_000_000


def make_model(corpora: Path, wordnet: Path) -> None:
    from tools.starter import english, sources, table

    articles = sources.articles(corpora)
    built = table.build(articles, wordnet, cache_folder() / "embeddings")
    openings = [articles[place][:600] for place in np.random.default_rng(0).permutation(len(articles))]
    endings = {"plurals": english.PLURALS, "inflections": english.INFLECTIONS, "suffixes": english.SUFFIXES}
    model = packed_model(built, "en", endings, sources.irregular_forms(wordnet, set(built.words)), openings)
    if (size := len(model.to_bytes())) > MOST_BYTES:
        raise SystemExit(f"the starter model would take {size:,} bytes, over the {MOST_BYTES:,} allowed")
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / MANIFEST).write_bytes(model.manifest)
    for name, part in model.parts.items():
        (FOLDER / f"{name}.bin").write_bytes(part)
    print(f"{model.id}, {size:,} bytes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder of public corpora")
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    parser.add_argument("--only", choices=("model", "calibration"))
    arguments = parser.parse_args()
    if arguments.only != "calibration":
        make_model(arguments.corpora, arguments.wordnet)
    if arguments.only != "model":
        from tools.starter.calibration import calibrate

        calibrate(arguments.corpora)


if __name__ == "__main__":
    main()
