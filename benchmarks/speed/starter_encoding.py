"""Encoding with the starter: long texts and short ones, in bulk and one at a time."""

from collections.abc import Iterator

from sklearn.feature_extraction.text import TfidfVectorizer

import likewire
from benchmarks.speed import common, encoding, peer
from benchmarks.speed.common import Row, scaled
from benchmarks.unlabelled.measures import load

REPEATS = {common.CORPUS: 3, "stackoverflow-titles": 15}  # the titles take milliseconds, so their times vary more
SINGLE_TEXTS = 500


def run(scale: float) -> Iterator[Row]:
    model = likewire.Model.starter()
    for corpus, repeats in REPEATS.items():
        training = load(corpus, "train")
        texts = load(corpus, "test")[0]
        peers = [
            encoding.Peer(peer.NAME, peer.classifier().fit(*training).predict, target=3),
            encoding.Peer("TfidfVectorizer.transform", TfidfVectorizer().fit(training[0]).transform, target=2),
        ]
        some = texts[: scaled(len(texts), scale)]
        yield from encoding.compare(f"Starter: encode {len(some):,} of {corpus}", model, [some], peers, repeats)
        singles = [[text] for text in texts[: scaled(SINGLE_TEXTS, scale)]]
        yield from encoding.compare(f"Starter: encode {corpus} one at a time", model, singles, peers)
