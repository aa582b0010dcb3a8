"""Made-up streams and subscribers, from the training splits of public corpora.

A stream carries one corpus with its topics in uneven shares, and often others beside it. It may be new or long-running.
An interest may be common in it, rare, new to it or absent, and may come as examples or as a typed name.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import KMeans

from likewire.methods.general.clues import Clues, gather_clues
from likewire.methods.general.stream import GeneralStream
from likewire.methods.general.views import PaddedBags
from likewire.model import Model
from likewire.model_file.examples import Example, read_example
from likewire.model_file.ragged import owners
from likewire.model_file.stream import STRENGTH_SCALE
from likewire.text.corpus import read_corpus

CORPORA = """
    20newsgroups agnews banking77 bbc debian huffpost ohsumed reuters21578 sib200-eng stackoverflow-titles
    wikipedia-schools
    """.split()  # noqa: SIM905
STREAMS_EACH = 56
LED_STREAMS_EACH = 16  # more streams, of which one topic makes up a large part
SUBSCRIBERS = 40
ARRIVING = 1000
_MOST_DOCUMENTS = 5000
_FEWEST_IN_TOPIC = 15
_SAMPLE_SIZES = [0, 0, 3, 8, 20, 50, 100, 100, 100, 300, 800, 2000, 2000, 2000]
_LED_SIZES = [8, 20, 50, 100, 300, 300, 2000, 2000]
_EXAMPLE_COUNTS = [0, 1, 1, 1, 2, 3, 5, 5, 5, 5, 10, 24]  # with none, the subscriber types the topic's name
_FOREIGN_SUBSCRIBERS = 0.08
_NEW_TOPICS = 0.05
_BROADER = 0.2
_NARROWER = 0.15
_FORMULAIC_WORDS = 16_384
_MADE_UP = "|"  # in the label of a topic that has no name to type


class Corpus(NamedTuple):
    name: str
    codes: np.ndarray
    examples: list[Example]
    labels: np.ndarray
    meanings: np.ndarray


class Subscriber(NamedTuple):
    corpus: str
    clues: Clues  # with no more of the sample than the threshold needs
    ranks: np.ndarray
    values: np.ndarray  # of each clue for each arriving code, in spreads
    wanted: np.ndarray


def load(model: Model, folder: Path, name: str) -> Corpus:
    documents = read_corpus(folder / name / "train.jsonl.gz")
    documents = [documents[place] for place in np.random.default_rng(1).permutation(len(documents))[:_MOST_DOCUMENTS]]
    return _corpus(model, name, [document.text for document in documents], [document.label for document in documents])


def formulaic(model: Model, topics: int) -> Corpus:
    """Made-up texts that draw on a few words for each topic, as machines' reports and listings do."""
    rng = np.random.default_rng(topics)
    codec = model.stream().codec
    words = np.array(model.vocabulary.readable[:_FORMULAIC_WORDS])
    vectors = codec.vectors(np.arange(len(words)))
    filler = rng.choice(words[:1024], 20)
    texts = []
    labels = []
    for seed in rng.choice(len(words), topics, replace=False):
        own = rng.choice(words[np.argsort(-vectors @ vectors[seed])[: rng.choice([50, 400])]], rng.choice([6, 12, 30]))
        length = rng.integers(5, 20)
        filling = rng.integers(20)
        for _ in range(3000 // topics):
            texts.append(" ".join(rng.permutation([*rng.choice(own, length), *rng.choice(filler, filling)])))
            labels.append(f"{_MADE_UP}{seed}")
    return _corpus(model, f"formulaic-{topics}", texts, labels)


def _corpus(model: Model, name: str, texts: list[str], own_labels: list[str]) -> Corpus:
    examples = [read_example(one, model.vocabulary) for one in model.codec.examples(texts, model.vocabulary.denied([]))]
    labels = np.array([f"{name}:{label}" for label in own_labels])
    meanings = model.stream().learn().sample.meaning(PaddedBags.of_examples(examples))
    return Corpus(name, np.array(model.encode_many(texts), object), examples, labels, meanings)


def subscribers(model: Model, corpora: list[Corpus]) -> Iterator[Subscriber]:
    for number, own in enumerate(corpora):
        rng = np.random.default_rng(number)
        for turn in range(STREAMS_EACH + LED_STREAMS_EACH):
            others = [corpora[place] for place in rng.permutation(len(corpora)) if place != number]
            led = turn >= STREAMS_EACH
            sizes = _LED_SIZES if led else _SAMPLE_SIZES
            yield from _of_one_stream(model, own, others, sizes[turn % len(sizes)], led, rng)


def _of_one_stream(
    model: Model, own: Corpus, others: list[Corpus], size: int, led: bool, rng: np.random.Generator
) -> Iterator[Subscriber]:
    if not led:
        own = own._replace(labels=_relabelled(own, rng))
    # A server's first documents are what its owner tries it with, and so are of all kinds.
    elsewhere = rng.choice([0.6, 0.9] if size < 100 else [0, 0, 0, 0, 0.5, 0.95])
    beside = others[: rng.integers(1, 5)]
    labels = np.concatenate([one.labels for one in (own, *beside)])
    codes = np.concatenate([one.codes for one in (own, *beside)])
    odds = _topic_odds(own.labels, rng)
    if led:
        leading = rng.choice(own.labels)
        odds = _led_odds(own.labels == leading, rng)
        elsewhere = rng.choice([0, 0, 0.3])
    drawn = _drawn(odds, len(labels) - len(odds), elsewhere, size + ARRIVING, rng)
    sample, arriving = np.split(drawn, [min(size, len(drawn) * 2 // 3)])
    topics = _large_topics(own.labels[odds > 0])
    sample = sample[~np.isin(labels[sample], topics[rng.random(len(topics)) < _NEW_TOPICS])]
    if 0 < size < 100 or (size == 300 and rng.random() < 0.5):
        # On a young server, a batch is matched with the stream that includes it.
        arriving = sample
        topics = np.concatenate([topics, *[np.intersect1d(topics, labels[sample])] * len(topics)])
    if led:
        topics = np.concatenate([topics, np.full(len(topics) + 1, leading)])

    arrivals = Arrivals(GeneralStream(model, codes[sample].tolist()), codes[arriving].tolist())
    for _ in range(SUBSCRIBERS):
        source = others[-1] if rng.random() < _FOREIGN_SUBSCRIBERS else own
        topic = rng.choice(topics if source is own else _large_topics(source.labels))
        members = np.flatnonzero(source.labels == topic)
        unsampled = np.setdiff1d(members, sample) if source is own else members
        count = rng.choice(_EXAMPLE_COUNTS) or int(_MADE_UP in topic)
        chosen = rng.permutation(unsampled if len(unsampled) >= 10 else members)[:count]
        examples = [source.examples[place] for place in chosen] or [_typed(model, topic)]
        if examples := [example for example in examples if example.counts]:
            fresh = ~np.isin(arriving, chosen) | (source is not own)
            if fresh.any():
                yield arrivals.subscriber(own.name, examples, labels[arriving] == topic, fresh)


class Arrivals:
    def __init__(self, stream: GeneralStream, codes: list[bytes]) -> None:
        self._reference = stream.learn()
        self._resolved = stream.resolve(codes)
        self._strengths, vectors = stream.features(self._resolved)
        self._vectors = vectors.T.astype(np.float32)

    def subscriber(self, corpus: str, examples: list[Example], wanted: np.ndarray, counted: np.ndarray) -> Subscriber:
        clues = gather_clues(self._reference, PaddedBags.of_examples(examples))
        words = self._resolved.words
        places = clues.words.searchsorted(words).clip(max=len(clues.words) - 1)
        points = clues.word_weights[:, places] * (clues.words[places] == words) * self._strengths
        by_words = [np.bincount(owners(self._resolved.starts), row, len(wanted)) for row in points]
        values = np.vstack([clues.vectors @ self._vectors, *by_words]) / STRENGTH_SCALE
        values = ((values - clues.means[:, None]) / clues.spreads[:, None]).astype(np.float16)
        kept = clues._replace(vectors=None, word_weights=None, examples=None, sampled=clues.sampled.astype(np.float16))
        return Subscriber(corpus, kept, self._reference.ranks, values[:, counted], wanted[counted])


def _relabelled(corpus: Corpus, rng: np.random.Generator) -> np.ndarray:
    """Often broader or narrower than its own, so that a kind of text does not tell how broad an interest is."""
    topics, places = np.unique(corpus.labels, return_inverse=True)
    choice = rng.random()
    if _MADE_UP in topics[0]:
        return corpus.labels
    if choice < _BROADER and len(topics) > 10:
        if all("/" in topic for topic in topics[: len(topics) // 2]):
            return np.array([label.partition("/")[0] for label in corpus.labels])
        centres = np.array([corpus.meanings[places == place].mean(0) for place in range(len(topics))])
        groups = fcluster(linkage(centres, "complete", "cosine"), max(len(topics) // rng.integers(3, 7), 4), "maxclust")
        return np.char.add(f"{corpus.name}:{_MADE_UP}", groups[places].astype(str))
    if choice > 1 - _NARROWER and len(topics) < 30:
        parts = np.zeros(len(places), int)
        for place in range(len(topics)):
            if count := min(np.count_nonzero(places == place) // 40, 60 // len(topics)):
                parts[places == place] = KMeans(count, random_state=0).fit_predict(corpus.meanings[places == place])
        return np.char.add(np.char.add(corpus.labels, _MADE_UP), parts.astype(str))
    return corpus.labels


def _topic_odds(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each document. Some streams carry only a few of a corpus's topics."""
    topics, places = np.unique(labels, return_inverse=True)
    shares = rng.gamma(rng.choice([1.5, 30, 30]), size=len(topics))
    if rng.random() < 0.2:
        shares *= np.isin(topics, rng.permutation(_large_topics(labels))[: rng.integers(4, 16)])
    return shares[places]


def _led_odds(leading: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Of the other documents, so few are kept that the leading ones are from a third to nine tenths."""
    share = rng.uniform(0.33, 0.9)
    kept = leading.sum() * (1 - share) / share / (~leading).sum()
    return (leading | (rng.random(len(leading)) < kept)).astype(float)


def _drawn(odds: np.ndarray, others: int, elsewhere: float, most: int, rng: np.random.Generator) -> np.ndarray:
    """Places among the corpus's own documents and, after those, the others'."""
    own = min(round(most * (1 - elsewhere)), int(0.9 * np.count_nonzero(odds)))
    beside = min(round(own * elsewhere / (1 - elsewhere)), others)
    places = rng.choice(len(odds), own, replace=False, p=odds / odds.sum())
    return rng.permutation(np.concatenate([places, len(odds) + rng.choice(others, beside, replace=False)]))


def _large_topics(labels: np.ndarray) -> np.ndarray:
    topics, counts = np.unique(labels, return_counts=True)
    return topics[counts >= _FEWEST_IN_TOPIC]


def _typed(model: Model, topic: str) -> Example:
    name = " ".join(topic.partition(":")[2].rpartition("/")[2].split(".")[-2:])
    return read_example(model.example(name), model.vocabulary)
