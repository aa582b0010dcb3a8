"""The models and streams that subscribers are simulated on. All come from training splits, never from test splits."""

import gzip
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import likewire
from benchmarks.unlabelled.measures import DATA
from likewire.evaluation.tasks import Labelled

TRAINING_SHARE = 0.62
FEWEST_DOCUMENTS = 10  # in the stream, for a topic to have subscribers
FOREIGN_DOCUMENTS = 1500
SMALL_BUDGET = 11  # half as many keywords, so that topics have to say more
NEWS = "20newsgroups"
WIKI = "wikipedia-schools"
MEDICAL = "ohsumed"
TRADE = "reuters21578"
FEW_GROUPS = "four newsgroups"
LANGUAGES = {"sib200-zho": "zh", "sib200-deu": "de"}
DRAWS = {WIKI: 3, "sib200-zho": 3}  # these are halved in several ways, since one half of so few documents is noisy
IMPORTANCE = {NEWS: {"topic": 9, "narrow": 3}, WIKI: {"topic": 4, "narrow": 7}, "sib200-zho": {"topic": 3}}
UNSEEN_IMPORTANCE = {NEWS: 1.5, WIKI: 2.5}


class Scenario(NamedTuple):
    name: str
    model: likewire.Model
    stream: Labelled
    topics: list[str]
    foreign: list[str]
    importance: float = 1.0


@cache
def halves(corpus: str, draw: int = 0) -> tuple[Labelled, Labelled]:
    """Each topic's earlier documents to train on, and its later ones as the stream, as far as ids tell their order."""
    with gzip.open(DATA / "corpora" / corpus / "train.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    np.random.default_rng(draw).shuffle(rows)
    if corpus in (NEWS, TRADE):
        rows.sort(key=lambda row: int(re.findall(r"\d+", row["id"])[-1]))
    by_label = defaultdict(list)
    for row in rows:
        by_label[row["label"]].append(row["text"])
    earlier = Labelled([], [])
    later = Labelled([], [])
    for label, texts in by_label.items():
        cut = round(TRAINING_SHARE * len(texts))
        for half, some in ((earlier, texts[:cut]), (later, texts[cut:])):
            half.texts.extend(some)
            half.labels.extend([label] * len(some))
    return earlier, later


def relabelled(documents: Labelled, relabel) -> Labelled:
    """`relabel` gives a document's new label from its old one, or None to leave it out."""
    kept = [(text, relabel(label)) for text, label in zip(*documents, strict=True) if relabel(label)]
    return Labelled(*map(list, zip(*kept, strict=True)))


def wanted_topics(stream: Labelled) -> list[str]:
    return sorted(topic for topic, count in Counter(stream.labels).items() if count >= FEWEST_DOCUMENTS)


def scenarios(kept: Path | None) -> Iterator[Scenario]:
    """`kept` is a folder in which models are saved, and found again by a later run."""

    def trained(corpus, kind, relabel=str, draw=0, budget=20):
        path = kept / f"{corpus}-{kind}-{draw}.model" if kept else None
        if path and path.exists():
            return likewire.Model.load(path)
        model = likewire.train(*relabelled(halves(corpus, draw)[0], relabel), budget, LANGUAGES.get(corpus, "en"))
        if path:
            model.save(path)
        return model

    others = {NEWS: TRADE, WIKI: None, MEDICAL: NEWS, TRADE: MEDICAL, "sib200-zho": None, "sib200-deu": None}
    for corpus, other in others.items():
        # An encyclopedia covers every subject, so no text is foreign to it.
        stream = halves(corpus)[1]
        foreign = _foreign(other) if other else []
        topics = wanted_topics(stream)
        draws = DRAWS.get(corpus, 1)
        for name, importance in IMPORTANCE.get(corpus, {"topic": 1}).items():
            for draw in range(draws):
                model = trained(corpus, name, _top_level if name == "narrow" else str, draw)
                later = halves(corpus, draw)[1]
                yield Scenario(f"{corpus} {name}", model, later, wanted_topics(later), foreign, importance / draws)
        for first in {NEWS: (1, 2), WIKI: (1, 2), MEDICAL: (2,), TRADE: (2,)}.get(corpus, ()):
            out = topics[first::4]
            model = trained(corpus, f"unseen{first}", lambda label, out=out: None if label in out else label)
            yield Scenario(f"{corpus} unseen {first}", model, stream, out, foreign, UNSEEN_IMPORTANCE.get(corpus, 0.4))
            if first == 2 and corpus == NEWS:
                yield Scenario(f"{corpus} stranger", model, stream, sorted(set(topics) - set(out)), foreign)

    for parent in ("rec", "sci"):
        within = {label: label for label in halves(NEWS)[0].labels if label.startswith(parent)}.get
        stream = relabelled(halves(NEWS)[1], within)
        foreign = _foreign(TRADE) + (_foreign(MEDICAL) if parent == "rec" else [])
        yield Scenario(
            f"{FEW_GROUPS}: {parent}", trained(NEWS, parent, within), stream, wanted_topics(stream), foreign, 3
        )

    stream = halves(NEWS)[1]
    model = trained(NEWS, "short", budget=SMALL_BUDGET)
    yield Scenario(f"{NEWS} short codes", model, stream, wanted_topics(stream), _foreign(TRADE), 3)

    # What the starter model meets: short notes, and writing of another kind than it was trained on.
    model = trained(WIKI, "topic")
    (articles, subjects) = halves(WIKI)[1]
    rng = np.random.default_rng(0)
    notes = Labelled([_excerpt(article, rng) for article in articles], subjects)
    yield Scenario(f"{WIKI} excerpts", model, notes, wanted_topics(notes), [], 0.4)
    yield Scenario(f"{WIKI} on {NEWS}", model, halves(NEWS)[1], wanted_topics(halves(NEWS)[1]), [], 1.3)


def _top_level(label: str) -> str:
    return label.split("/")[0]


def _foreign(corpus: str) -> list[str]:
    texts = halves(corpus)[0].texts
    return texts[:: max(1, len(texts) // FOREIGN_DOCUMENTS)]


def _excerpt(text: str, rng: np.random.Generator) -> str:
    words = text.split()
    length = rng.integers(50, 200)
    start = rng.integers(max(1, min(len(words) - length, 200)))
    return " ".join(words[start : start + length])
