"""Section 5.2: cascades, both as the paper trains them and as likewire does."""

import numpy as np

import likewire
from benchmarks.paper.corpus import CAPACITY, CORPORA, Plot, prepared, quality, together
from benchmarks.unlabelled.measures import Table
from likewire.evaluation.alerts import draw_subscribers
from likewire.evaluation.report_charts import Series, lines
from likewire.evaluation.searches import Searches
from likewire.methods.learning.selection import LOWEST_FLOOR, frequencies, overlaps
from likewire.methods.pks.training.cascade import identify, select_level

LEVELS = range(1, 6)
THRESHOLDS = (1, 2)
EXAMPLES = 20
SUBSCRIBERS = 60


def _select(corpus, left):
    return select_level(
        corpus.bags.presence[left], corpus.train_topics[left], len(corpus.names), CAPACITY, LOWEST_FLOOR
    )


def _wanted_and_excluded(level, topic, base):
    """The paper's Kb and Ke."""
    others = [one.words for other, one in enumerate(level) if other != topic]
    return [np.intersect1d(level[topic].words, base), np.unique(np.concatenate(others))]


def _train_for_one(corpus, topic, base):
    """Algorithm 5.5: a level is trained on the documents that this subscriber's earlier levels leave."""
    levels = [corpus.lists]
    left = np.ones(len(corpus.train_topics), bool)
    while len(levels) < len(LEVELS):
        left &= ~overlaps(corpus.bags.presence, _wanted_and_excluded(levels[-1], topic, base)).any(axis=1)
        levels.append(_select(corpus, left))
    return levels


def _train_for_all(corpus):
    """As likewire trains levels, but with no stop where precision collapses."""
    levels = [corpus.lists]
    left = np.ones(len(corpus.train_topics), bool)
    while len(levels) < len(LEVELS):
        left &= identify(corpus.bags.presence, levels[-1]) < 0
        levels.append(_select(corpus, left))
    return levels


def _search(corpus, levels, topic, base, examples, threshold):
    """Algorithm 5.6 on whole texts, with an exclusion threshold of 1: precision, recall and F after each level."""
    arriving = np.delete(np.arange(len(corpus.topics)), examples)
    presence = corpus.presence[arriving]
    wanted = corpus.topics[arriving] == topic
    selected = np.zeros(len(arriving), bool)
    searching = np.ones(len(arriving), bool)
    so_far = np.zeros(0, int)
    for level in levels:
        own, excluded = _wanted_and_excluded(level, topic, base)
        so_far = np.union1d(so_far, own)
        common, against = overlaps(presence, [so_far, excluded]).T
        selected |= searching & (common >= threshold)
        searching &= against == 0
        yield quality(selected, wanted)


def figure_5_8():
    news = prepared("20newsgroups")
    runs = []
    shared = _train_for_all(news)
    for subscriber in draw_subscribers(news.labels, examples=EXAMPLES, count=SUBSCRIBERS):
        topic = news.topics[subscriber.examples[0]]
        examples = subscriber.examples
        base = np.flatnonzero(frequencies(news.presence[examples]))
        cascades = (_train_for_one(news, topic, base), shared)
        runs.append([[list(_search(news, c, topic, base, examples, least)) for c in cascades] for least in THRESHOLDS])
    means = np.mean(runs, axis=0)  # thresholds x cascades x levels x measures
    searches = Searches(news.model, news.texts, news.labels, SUBSCRIBERS)
    of_codes = {n: searches.by_threshold(EXAMPLES, THRESHOLDS, levels=n) for n in LEVELS if n <= news.model.levels}
    rows = [
        (least, n, *map(together, means[at, :, n - 1]), together(of_codes[n][at]) if n in of_codes else "")
        for at, least in enumerate(THRESHOLDS)
        for n in LEVELS
    ]
    header = ("Threshold", "Levels", "Algorithm 5.5, P / R / F", "Trained once, P / R / F", "From codes, P / R")
    yield Table(f"Figure 5.8: cascades on 20newsgroups, with {EXAMPLES} examples", header, rows)
    charts = [
        lines(f"{name}, threshold {least}", "levels", LEVELS, list(map(Series, "PRF", means[at, kind].T)))
        for at, least in enumerate(THRESHOLDS)
        for kind, name in enumerate(("Algorithm 5.5", "Trained once"))
    ]
    yield Plot("Figure 5.8", charts)


def default_models():
    rows = []
    for name in CORPORA:
        corpus = prepared(name)
        small = likewire.train(corpus.train_texts, corpus.train_labels, 11, method="pks")
        for model, codes in ((corpus.model, corpus.codes), (small, small.encode_many(corpus.texts))):
            topics = model.resolve(codes).topics
            first = corpus.quality(topics[np.arange(len(codes)), (topics >= 0).argmax(axis=1)])
            rows.append((name, model.budget, model.levels, together(first, 3), f"{np.mean([*map(len, codes)]):.1f}"))
    yield Table("A code's first topic, at any level", ("Corpus", "Budget", "Levels", "P / R / F", "Mean bytes"), rows)

    news = prepared("20newsgroups")
    targets = [Searches(news.model, news.texts, news.labels, 200, upper) for upper in (False, True)]
    rows = [
        (levels, extend, *(together(s.at_own_threshold(EXAMPLES, levels=levels, extend=extend), 3) for s in targets))
        for levels, extend in ((1, False), (2, False), (3, False), (1, True), (3, True))
    ]
    header = ("levels", "extend", "Own topic, P / R", "Upper topic, P / R")
    yield Table(f"Profile options on 20newsgroups, with {EXAMPLES} examples", header, rows)
