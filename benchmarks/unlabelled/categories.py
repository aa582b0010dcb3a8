"""Thesis 5: documents represented by their Wikipedia categories, against their full text."""

import gzip
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.unlabelled.measures import DATA, Table, bayes_accuracy, cluster_quality, entropy_and_purity
from likewire.text.document import Document
from likewire.wikipedia.build import build_index
from likewire.wikipedia.categories import Categoriser
from likewire.wikipedia.facts import FactKind
from likewire.wikipedia.index import WikipediaIndex
from likewire.wikipedia.labels import choose_labels, rank_categories
from likewire.wikipedia.tables import read_table

CORPORA = ("wikipedia-schools", "20newsgroups", "reuters21578")
CATEGORIES = 10
WORDS = 20


@contextmanager
def wikispeedia() -> Iterator[WikipediaIndex]:
    tables = [("wikispeedia-categories.tsv.gz", FactKind.CATEGORY), ("wikispeedia-links.tsv.gz", FactKind.LINK)]
    with tempfile.TemporaryDirectory() as folder:
        facts = chain.from_iterable(read_table(DATA / "wikipedia" / name, kind) for name, kind in tables)
        build_index(facts, Path(folder, "index"))
        with WikipediaIndex(Path(folder, "index")) as index:
            yield index


def documents_of(corpus: str, split: str) -> list[Document]:
    """With their ids, which keep an article's own entry from labelling it."""
    with gzip.open(DATA / "corpora" / corpus / f"{split}.jsonl.gz") as lines:
        return [Document(str(row["id"]), "", row["text"], row["label"]) for row in map(json.loads, lines)]


def top_words(bags: list[list[str]], training: int) -> list[list[str]]:
    weights = TfidfVectorizer(analyzer=list, min_df=2).fit(bags[:training])
    words = weights.get_feature_names_out()
    return [list(words[row.indices[np.argsort(-row.data)[:WORDS]]]) for row in weights.transform(bags)]


def compare(corpus: str, categoriser: Categoriser) -> tuple[list[list[object]], list[object]]:
    """A row for each representation, and one for the labels that `likewire label` gives the test documents."""
    training = documents_of(corpus, "train")
    documents = training + documents_of(corpus, "test")
    split = len(training)
    truth = [str(document.label) for document in documents]
    rankings = rank_categories(documents, categoriser)
    full = [categoriser.index.stems.of_text(document.text) for document in documents]
    categories = [[f"[{name}]" for name, _ in each[:CATEGORIES]] for each in rankings]
    words = top_words(full, split)
    representations = {
        "Full text": full,
        f"Top {WORDS} words": words,
        f"Top {CATEGORIES} categories": categories,
        "Categories and words": [one + other for one, other in zip(categories, words, strict=True)],
    }
    rows: list[list[object]] = []
    for name, bags in representations.items():
        accuracy = bayes_accuracy(bags[:split], truth[:split], bags[split:], truth[split:])
        rows.append([corpus, name, accuracy, *cluster_quality(bags[split:], truth[split:], len(set(truth[split:])))])
    labels = [label or "" for label in choose_labels(rankings[split:])]
    by_chance = np.random.default_rng(0).permutation(labels)
    purities = (entropy_and_purity(truth[split:], each)[1] for each in (labels, by_chance))
    return rows, [corpus, len(set(labels) - {""}), float(np.mean([bool(label) for label in labels])), *purities]


def run() -> Iterator[Table]:
    with wikispeedia() as index:
        results = [compare(corpus, Categoriser(index)) for corpus in CORPORA]
    header = ["Corpus", "Documents as", "Naive Bayes accuracy", "Cluster entropy", "Cluster purity"]
    yield Table("Thesis 5: Wikipedia categories", header, [row for rows, _ in results for row in rows])
    header = ["Corpus", "Topics", "Share labelled", "Purity", "Purity of the same labels, shuffled"]
    yield Table("Thesis 5: the labels of `likewire label`", header, [labels for _, labels in results])
