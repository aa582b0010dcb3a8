"""What theses 1 and 2 share: Reuters stories whose first sentence is the lead, and how a choice is judged."""

from functools import cache

import numpy as np

from benchmarks.unlabelled.measures import load
from likewire.extracts.arrays import ranks_within
from likewire.extracts.collection import Collection
from likewire.extracts.training import lead_sentences

FEWEST_SENTENCES = 4


@cache
def stories(split: str) -> tuple[Collection, np.ndarray]:
    """Those that are long enough and begin with prose, as tables of earnings do not; and their labels."""
    texts, labels = load("reuters21578", split)
    every = Collection.of(texts)
    long = np.flatnonzero(np.diff(every.document_starts) >= FEWEST_SENTENCES)
    kept = long[lead_sentences(every)[every.document_starts[long]]]
    return Collection.of([texts[place] for place in kept]), np.array(labels)[kept]


def best(documents: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """Marks each document's `count` best. Ties go by lot, since order would favour the lead."""
    return ranks_within(documents, scores, np.random.default_rng(0).random(len(scores))) < count


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """Marks the `count` best of the whole collection, as one threshold on the scores would."""
    return best(np.zeros(len(scores), int), scores, count)


def precision_and_recall(chosen: np.ndarray, wanted: np.ndarray) -> str:
    hits = (chosen & wanted).sum()
    return f"{hits / chosen.sum():.3f} / {hits / wanted.sum():.3f}"
