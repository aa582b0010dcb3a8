"""The encoder in C with the starter, as a whole process, beside scikit-learn."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer

import likewire
from benchmarks.speed import common, peer
from benchmarks.speed.common import Row, cpu_seconds, scaled
from benchmarks.speed.encoding import command_seconds
from likewire.export.table import flat_table

SOURCE = Path(__file__).parents[2] / "shared/c"


def run(scale: float) -> Iterator[Row]:
    training = common.corpus("train")
    texts = common.corpus("test")[0]
    texts = [text.replace("\n", " ") for text in texts[: scaled(len(texts), scale)]]
    subprocess.run(["make", "-s", "-C", SOURCE], check=True)
    with tempfile.TemporaryDirectory() as folder:
        (table := Path(folder, "table")).write_bytes(flat_table(likewire.Model.starter()))
        lines = "\n".join(texts).encode()
        ours = min(command_seconds([SOURCE / "likewire-encode", table], lines) for _ in range(3))
    for name, work, target in (
        (peer.NAME, peer.classifier().fit(*training).predict, 10),
        ("TfidfVectorizer.transform", TfidfVectorizer().fit(training[0]).transform, None),
    ):
        [theirs] = cpu_seconds(lambda work=work: work(texts))
        title = f"C: encode {len(texts):,} documents"
        yield Row(title, "documents/s", len(texts) / ours, name, len(texts) / theirs, at_least=target)
