"""Renaming, merging and splitting a corpus's topics. Naming a topic takes in those under it."""

import difflib
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from likewire.errors import InputError
from likewire.model_file.ragged import Array
from likewire.text.corpus import clean_label
from likewire.text.document import Document
from likewire.text.stems import stemmer
from likewire.text.tokens import tokens

if TYPE_CHECKING:
    from likewire.extracts.arrays import Matrix

_LEAST_PER_PART = 5
_DIMENSIONS_PER_PART = 5
_REFINEMENTS = 10


def rename(documents: Sequence[Document], old: str, new: str) -> list[Document]:
    """Topics under `old` move with it."""
    old = _existing(documents, old)
    new = _name(new)
    if any(_is_under(each.label, new) and not _is_under(each.label, old) for each in documents):
        raise InputError(f"there is a topic {new!r} already: to join the two, merge them", code="topic_exists")
    return [
        replace(each, label=new + each.label[len(old) :]) if each.label and _is_under(each.label, old) else each
        for each in documents
    ]


def merge(documents: Sequence[Document], topics: Sequence[str], into: str) -> list[Document]:
    topics = [_existing(documents, topic) for topic in topics]
    into = _name(into)
    joined = {each.label for each in documents if any(_is_under(each.label, topic) for topic in topics)}
    if len(joined | ({into} & {each.label for each in documents})) < 2:
        raise InputError("merging takes two topics or more; for one, rename it")
    return [replace(each, label=into) if each.label in joined else each for each in documents]


def split(
    documents: Sequence[Document], topic: str, parts: int = 2, *, around: Sequence[str] = (), language: str = "en"
) -> list[Document]:
    """Clusters a topic's documents into subtopics, each named by its words.

    One of the clusters starts from the documents that hold a word of `around`, if any is given.
    """
    from likewire.extracts.bayes import weighted_extracts
    from likewire.extracts.collection import Collection
    from likewire.extracts.naming import topic_labels

    topic = _existing(documents, topic)
    places = [place for place, each in enumerate(documents) if _is_under(each.label, topic)]
    if parts < 2 or len(places) < parts * _LEAST_PER_PART:
        why = f"{topic!r} has {len(places):,} documents, and each of two or more parts needs {_LEAST_PER_PART}"
        raise InputError(why, code="too_few_documents")
    texts = [documents[place].text for place in places]
    collection = Collection.of(texts, language)
    extracts = weighted_extracts(collection)
    if np.count_nonzero(extracts.getnnz(axis=1)) < parts * _LEAST_PER_PART:
        raise InputError(f"the documents of {topic!r} have too few words to tell them apart", code="too_few_documents")
    clusters = _clusters(extracts, parts, _holding(texts, around, language) if around else None)
    named = topic_labels(collection, extracts, clusters, np.zeros(clusters.max() + 1, np.int64))
    names = [label.rpartition("/")[2] for label in named]
    labels = {place: f"{topic}/{names[cluster]}" for place, cluster in zip(places, clusters.tolist(), strict=True)}
    return [replace(each, label=labels.get(place, each.label)) for place, each in enumerate(documents)]


def _clusters(extracts: "Matrix", parts: int, seeds: Array | None) -> Array:
    """K-means on a few latent dimensions, then naive Bayes on all the words to move the documents that fit badly."""
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    from likewire.extracts.bayes import likelihoods

    left, strengths, _ = randomized_svd(extracts, min(_DIMENSIONS_PER_PART * parts, *extracts.shape), random_state=0)
    points = normalize(left * strengths)
    if seeds is None:
        means = KMeans(parts, n_init=10, random_state=0)
    else:
        others = KMeans(parts - 1, n_init=3, random_state=0).fit(points[~seeds]).cluster_centers_
        means = KMeans(parts, init=np.vstack([points[seeds].mean(0), others]), n_init=1, max_iter=1)
    clusters: Array = np.unique(means.fit_predict(points), return_inverse=True)[1]
    if not clusters.any():
        raise InputError("the topic's documents are too much alike to split", code="too_few_documents")
    for _ in range(_REFINEMENTS):
        refined = likelihoods(extracts, clusters).argmax(1)
        if np.bincount(refined, minlength=clusters.max() + 1).min() < _LEAST_PER_PART:
            break
        clusters = refined
    return clusters


def under(documents: Sequence[Document], topics: Sequence[str]) -> list[Document]:
    """The documents of these topics, and of the topics under them."""
    spelled = [_existing(documents, topic) for topic in topics]
    return [each for each in documents if any(_is_under(each.label, topic) for topic in spelled)]


def _holding(texts: Sequence[str], words: Sequence[str], language: str) -> Array:
    stem = stemmer(language)
    wanted = set(stem(tokens(" ".join(words))))
    holds = np.array([not wanted.isdisjoint(stem(tokens(text))) for text in texts])
    if not holds.any() or np.count_nonzero(~holds) < _LEAST_PER_PART:
        raise InputError(f"{'nearly all' if holds.any() else 'none'} of the topic's documents hold those words")
    return holds


def _is_under(label: str | None, topic: str) -> bool:
    return label is not None and f"{label}/".startswith(f"{topic}/")


def _existing(documents: Sequence[Document], topic: str) -> str:
    """As the corpus spells it."""
    paths = {tuple(each.label.split("/")) for each in documents if each.label}
    topics = {"/".join(path[:depth]) for path in paths for depth in range(1, len(path) + 1)}
    if found := {each.lower(): each for each in topics}.get(clean_label(topic).lower()):
        return found
    close = [each for each in sorted(topics) if each.endswith(f"/{topic}")] or difflib.get_close_matches(
        topic, topics, 1
    )
    hint = f"; is it {close[0]!r}?" if close else ""
    raise InputError(f"the corpus has no topic {topic!r}{hint}", code="unknown_topic")


def _name(label: str) -> str:
    if not (name := clean_label(label)):
        raise InputError("a topic's name can't be empty")
    return name
