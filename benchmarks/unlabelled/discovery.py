"""The purpose of it all: alerts from a model that was trained with every label, or most, removed."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import normalized_mutual_info_score

import likewire
from benchmarks.unlabelled.measures import Table, load
from likewire.evaluation.alerts import average_precision, draw_subscribers, measure
from likewire.extracts.collection import Collection
from likewire.extracts.discover import discover

FIVE = ("comp.graphics", "rec.sport.hockey", "sci.med", "sci.space", "talk.politics.mideast")
# The corpus, its language, and the topics to keep if not all.
TUNED_ON = {
    "20newsgroups": ("20newsgroups", "en", ()),
    "five newsgroups": ("20newsgroups", "en", FIVE),
    "wikipedia-schools": ("wikipedia-schools", "en", ()),
    "reuters21578": ("reuters21578", "en", ()),
    "ohsumed": ("ohsumed", "en", ()),
    "sib200-deu": ("sib200-deu", "de", ()),
    "sib200-zho": ("sib200-zho", "zh", ()),
}
# Keep these out of any tuning of discovery or of spreading.
HELD_OUT = {
    **{name: (name, "en", ()) for name in ("agnews", "bbc", "huffpost", "banking77", "stackoverflow-titles", "debian")},
    "10kgnad": ("10kgnad", "de", ()),
}
LABELLED = 0.05


def run() -> Iterator[Table]:
    for kind, collections in (("held out", HELD_OUT), ("tuned on", TUNED_ON)):
        yield Table(
            f"Training with labels missing, on collections {kind}: average precision of alerts on the test split",
            [
                *("Collection", "Topics", "Discovered", "NMI", "No labels", "Full-text tf-idf"),
                *(f"{LABELLED:.0%} labelled, rest dropped", f"{LABELLED:.0%} labelled, spread"),
            ],
            [[name, *_figures(*collection)] for name, collection in collections.items()],
        )


def _figures(corpus: str, language: str, topics: Sequence[str]) -> list[object]:
    (texts, labels), test = (_only(*load(corpus, split), topics) for split in ("train", "test"))

    def precision(own_texts: list[str], own_labels: Sequence[str | None]) -> float:
        return measure(likewire.train(own_texts, own_labels, language=language), *test).mean.average_precision

    found = discover(texts, language)
    few = round(LABELLED * len(texts))
    return [
        len(set(labels)),
        len(set(found)),
        float(normalized_mutual_info_score(labels, found)),
        precision(texts, found),
        _by_tf_idf(*test, language),
        precision(texts[:few], labels[:few]),
        precision(texts, labels[:few] + [None] * (len(texts) - few)),
    ]


def _only(texts: list[str], labels: list[str], topics: Sequence[str]) -> tuple[list[str], list[str]]:
    kept = [place for place, label in enumerate(labels) if not topics or label.endswith(tuple(topics))]
    return [texts[place] for place in kept], [labels[place] for place in kept]


def _by_tf_idf(texts: list[str], labels: list[str], language: str) -> float:
    """The same subscribers, comparing whole texts, as stems less stop words, with the mean of their examples."""
    points = TfidfTransformer(sublinear_tf=True).fit_transform(Collection.of(texts, language).counts)
    figures = []
    for subscriber in draw_subscribers(labels):
        scores = points @ np.asarray(points[subscriber.examples].mean(0)).ravel()
        wanted = np.array(labels) == subscriber.topics[0]
        figures.append(average_precision(*(np.delete(own, subscriber.examples) for own in (wanted, scores))))
    return float(np.mean(figures))
