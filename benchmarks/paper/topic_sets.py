"""Section 5.1: two-level topic identification."""

import numpy as np

from benchmarks.paper.corpus import BUDGET, CAPACITY, prepared, together
from benchmarks.paper.measures import lists_checked
from benchmarks.paper.orders import ORDERS
from benchmarks.unlabelled.measures import Table
from likewire.methods.learning.selection import overlaps
from likewire.methods.learning.topic_sets import find_topic_sets
from likewire.methods.pks.topic_sets import TwoLevelEncoder
from likewire.methods.pks.training.choices import PksChoices
from likewire.methods.pks.training.train import build_model
from likewire.model import Model

SETTINGS = {"Topic sets": None, "SSD, mb = 2": 2, "SSD, mb = 1": 1}
TABLE_5_1 = {
    ("20newsgroups", "No topic sets"): (0.61, 0.45, 0.50),
    ("20newsgroups", "Topic sets"): (0.65, 0.42, 0.50),
    ("20newsgroups", "SSD, mb = 2"): (0.64, 0.41, 0.49),
    ("20newsgroups", "SSD, mb = 1"): (0.65, 0.39, 0.47),
    ("reuters21578", "No topic sets"): (0.64, 0.41, 0.47),
    ("reuters21578", "SSD, mb = 2"): (0.62, 0.47, 0.52),
}
# By order: the paper's name for it, precision, recall and F, and the triggered sets and topics (of 78).
TABLE_5_6 = {
    "count": ("c", (0.617, 0.466, 0.516), (5.1, 38.4)),
    "recall": ("c / t", (0.631, 0.441, 0.503), (7.9, 43.8)),
    "f": ("iF", (0.617, 0.467, 0.517), (4.4, 39.7)),
    "greedy": ("maxF", (0.643, 0.403, 0.478), (5.0, 42.7)),
}


def _first_level(corpus, model, codes):
    return together(corpus.quality(model.resolve(codes).topics[:, 0]), 3)


def table_5_1():
    rows = []
    for name in ("20newsgroups", "reuters21578"):
        corpus = prepared(name)
        found = {"No topic sets": (corpus.codes, len(corpus.names))}
        for setting, enough in SETTINGS.items():
            encoder = TwoLevelEncoder(corpus.model, enough)
            of_big_sets = [corpus.texts[at] for at in np.flatnonzero(~np.isin(corpus.topics, list(encoder.small)))]
            found[setting] = (list(map(encoder.encode, corpus.texts)), lists_checked(encoder, of_big_sets))
        sets = f"{name} ({len(encoder.big)} big sets, {len(encoder.small)} small)"
        for setting, (codes, checked) in found.items():
            published = together(TABLE_5_1.get((name, setting), ()))
            rows.append((sets, setting, _first_level(corpus, corpus.model, codes), published, f"{checked:.1f}"))
            sets = ""
    header = ("Corpus", "Setting", "P / R / F", "Paper", "Lists checked")
    yield Table("Table 5.1: topic sets, with the lists checked for a document of a big set", header, rows)


def table_5_6():
    corpus = prepared("reuters21578")
    rows = []
    count = len(corpus.names)
    for order, (name, figures, triggered) in TABLE_5_6.items():
        sets = find_topic_sets(corpus.selector, corpus.train_topics, count, CAPACITY, ORDERS[order])
        frequencies = corpus.selector.frequencies
        file = build_model(
            corpus.bags.forms, frequencies, corpus.names, [corpus.lists], BUDGET, "en", PksChoices(), sets
        )
        model = Model.of(file)
        encoder = TwoLevelEncoder(model, 2)
        big = np.sum(overlaps(corpus.presence, [found.keywords.words for found in sets]) > 0, axis=1).mean()
        ours = (big, lists_checked(encoder, corpus.texts) - len(sets))
        quality = _first_level(corpus, model, list(map(encoder.encode, corpus.texts)))
        rows.append((name, quality, together(figures, 3), together(ours, 1), together(triggered, 1)))
    header = ("Order", "P / R / F", "Paper", f"Big sets triggered / topics checked, of {count}", "Paper, of 78")
    yield Table("Table 5.6: the order of topics in FTSC on reuters21578, with SSD and mb = 2", header, rows)
