"""Which words should get a code's bytes: the encoder's own choice, or those that `pairs` or `words` rank first?

Each ranking is tried alone, and as the weights of the encoder's greedy choice. Only training splits are used.
"""

from collections.abc import Iterator
from unittest.mock import patch

import numpy as np

import likewire
from benchmarks.unlabelled.measures import Table, load
from likewire.evaluation.alerts import EncodedCorpus, draw_subscribers, measurable_topics
from likewire.extracts.collection import Collection
from likewire.extracts.pairs import word_ranks
from likewire.extracts.words import word_scores
from likewire.methods.weighted import keyword_choice
from likewire.methods.weighted.weighing import weigh
from likewire.model_file.bags import count_words
from likewire.model_file.ragged import owners
from likewire.text.stems import stemmer

CORPORA = ("20newsgroups", "wikipedia-schools")
MOST_DOCUMENTS = 6000
SUBSCRIBERS = 100


def run() -> Iterator[Table]:
    columns = {name: figures for corpus in CORPORA for name, figures in _trials(corpus)}
    choosers = next(iter(columns.values()))
    yield Table(
        "Choosing a code's keywords: average precision on held-out training documents",
        ["Chooser", *columns],
        [[chooser, *(figures[chooser] for figures in columns.values())] for chooser in choosers],
    )


def _trials(corpus: str) -> Iterator[tuple[str, dict[str, float]]]:
    texts, labels = (column[:MOST_DOCUMENTS] for column in load(corpus, "train"))
    cut = len(texts) * 3 // 5
    collection = Collection.of(texts)
    rankings = {
        "`pairs`": collection.table(1 / (1 + word_ranks(collection)))[cut:],
        "`words`": collection.table(np.exp(word_scores(collection)))[cut:],
    }
    topics = measurable_topics(labels[cut:], spare=5)
    subscribers = draw_subscribers(labels[cut:], topics, count=SUBSCRIBERS)
    for task, known in {"topic": labels, "narrow": [label.split("/")[0] for label in labels]}.items():
        model = likewire.train(texts[:cut], known[:cut])
        figures = {}
        for chooser, codes in _codes(model, texts[cut:], collection.stems, rankings):
            with patch.object(likewire.Model, "encode_many", return_value=codes):
                trial = EncodedCorpus(model, texts[cut:], labels[cut:])
            figures[chooser] = trial.run(subscribers).mean.average_precision
        yield f"{corpus}, {task}", figures


def _codes(model, texts: list[str], stems: list[str], rankings: dict) -> Iterator[tuple[str, list[bytes]]]:
    codec = model.codec
    weighed = weigh(count_words(model.vocabulary, texts, model.vocabulary.denied(())), codec.rarity)
    reading = codec.read(weighed)
    rows = owners(weighed.starts)
    number = {stem: word for word, stem in enumerate(stems)}
    words = np.array([number.get(stem, -1) for stem in stemmer("en")(list(model.vocabulary.readable))])[weighed.words]

    weights = {"tf-idf": weighed.weights}
    for name, ranking in rankings.items():
        # The text's own weights, dealt out again in the ranking's order.
        scores = np.where(words >= 0, np.asarray(ranking[rows, words]).ravel(), 0)
        weights[name] = np.empty_like(weighed.weights)
        weights[name][np.lexsort((weighed.weights, scores, rows))] = weighed.weights[
            np.lexsort((weighed.weights, rows))
        ]
    for name, own in weights.items():
        for manner, pull in {"greedy": keyword_choice.PULL, "top words": 0.0}.items():
            with patch.object(keyword_choice, "PULL", pull):
                codes = codec.write(weighed._replace(weights=own), reading)
            yield f"{name}, {manner}", codes
