"""Thesis 4: naive Bayes on a partly labelled 20 Newsgroups, with and without rare-feature links."""

from collections.abc import Iterator

import numpy as np
from sklearn.naive_bayes import MultinomialNB

from benchmarks.unlabelled.measures import SMOOTHING, Table, load
from likewire.extracts.arrays import membership
from likewire.extracts.bayes import UNKNOWN
from likewire.extracts.collection import Collection
from likewire.extracts.linking import follow_links
from likewire.extracts.rare import Links, link

SHARES = (0.05, 0.1, 0.2, 0.3, 0.5)
DRAWS = 3


def run() -> Iterator[Table]:
    (training, training_labels) = load("20newsgroups", "train")
    (test, labels) = load("20newsgroups", "test")
    collection = Collection.of(training + test)
    truth = np.unique(training_labels + labels, return_inverse=True)[1]
    links = link(collection)
    rows = []
    for share in SHARES:
        plain, linked, saved = np.mean([_trial(collection, links, truth, share, seed) for seed in range(DRAWS)], 0)
        rows.append([f"{share:.0%}", plain, linked, f"{100 * (linked - plain):+.1f}", f"{saved:.0%}"])
    ends = links.partners >= 0
    yield Table(
        f"Thesis 4: all {len(truth):,} posts of 20 Newsgroups; {ends.mean():.0%} have a link, "
        f"and {(truth[links.partners] == truth)[ends].mean():.1%} of links stay within a topic",
        ["Labelled", "Naive Bayes accuracy", "With links", "Gain, points", "Documents saved"],
        rows,
    )


def _trial(collection: Collection, links: Links, truth: np.ndarray, share: float, seed: int) -> list[float]:
    """Accuracy on the unlabelled posts without and with links, and the share of all posts never classified."""
    labelled = np.random.default_rng(seed).random(len(truth)) < share
    counts = collection.counts
    plain = MultinomialNB(alpha=SMOOTHING).fit(counts[labelled], truth[labelled]).predict(counts)

    topics, groups = follow_links(links, np.where(labelled, truth, UNKNOWN))
    known = topics != UNKNOWN
    bayes = MultinomialNB(alpha=SMOOTHING).fit(counts[known], topics[known])
    linked = np.where(known, topics, bayes.predict(membership(groups).T @ counts)[groups])
    saved = (~labelled).sum() - len(set(groups[~known]))
    return [(plain == truth)[~labelled].mean(), (linked == truth)[~labelled].mean(), saved / len(truth)]
