"""Slow and direct readings of the paper's algorithms, and pks models that several tests share."""

import random
from fractions import Fraction
from functools import cache

import numpy as np
from scipy import sparse

import likewire
from support import needs, toy


def algorithm_3_1(documents, in_target, floor):
    """Keywords, mp in percent, and ep. Documents are sets of words; only words of `floor` documents or more count."""
    target = {place for place, inside in enumerate(in_target) if inside}
    holders = {word: {at for at, held in enumerate(documents) if word in held} for word in set().union(*documents)}
    precise = {word: Fraction(len(at & target), len(at)) for word, at in holders.items() if len(at) >= floor}
    best = None
    for percent in range(100, -1, -1):
        keywords = {word for word in precise if precise[word] >= Fraction(percent, 100)}
        selected = set().union(*(holders[word] for word in keywords))
        precision = Fraction(len(selected & target), len(selected) or 1)
        recall = Fraction(len(selected & target), len(target) or 1)
        f = 2 * precision * recall / (precision + recall) if recall else 0
        if best is None or f > best[0]:
            best = f, keywords, percent, precision
    return best[1:]


def presence(documents, words):
    return sparse.csr_array(np.array([[word in held for word in range(words)] for held in documents], np.int32))


def first_topic_figures(model, codes, labels):
    """Precision and F of the codes' first topics, as means over topics."""
    topics = model.resolve(codes).topics
    labels = np.array(labels)
    found = np.array([*model.topics, ""])[topics[np.arange(len(codes)), (topics >= 0).argmax(axis=1)]]
    assert [(model.explain(code).topics or [""])[0] for code in codes[::50]] == found[::50].tolist()
    right, given, true = np.array(
        [[((found == t) & (labels == t)).sum(), (found == t).sum(), (labels == t).sum()] for t in model.topics]
    ).T
    return np.mean(right / np.maximum(given, 1)), np.mean(2 * right / (given + true))


@cache
def real_model(name):
    """A default pks model, and the codes of the test split."""
    model = likewire.train(*needs.corpus(name, "train"), method="pks")
    return model, model.encode_many(needs.corpus(name, "test")[0])


# Two words of each topic that only a quarter of its documents use, and one of those also turns up elsewhere.
QUIET_WORDS = {topic: [f"{topic.split('/')[1]}{end}" for end in ("ix", "ox")] for topic in toy.TOPICS}


def quiet_text(topic):
    """Has no first-level keyword of `layered_model`."""
    return " ".join([*QUIET_WORDS[topic], toy.COMMON_WORDS])


def layered_corpus():
    """Most documents have their topic's own words. The rest have quiet words, which are precise only among those."""
    rng = random.Random(0)
    texts = []
    labels = []
    for topic, own in toy.OWN_WORDS.items():
        for _ in range(30):
            noise = [word for words in QUIET_WORDS.values() for word in words if rng.random() < 0.3]
            parent = toy.PARENT_WORDS[topic.split("/")[0]]
            texts.append(" ".join([*rng.sample(own.split(), 6), parent, *noise, toy.COMMON_WORDS]))
        texts += [quiet_text(topic)] * 10
        labels += [topic] * 40
    return texts, labels


@cache
def layered_model():
    return likewire.train(*layered_corpus(), method="pks")
