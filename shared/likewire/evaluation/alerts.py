"""How good a model's alerts are, measured with simulated subscribers.

Each subscriber makes a profile from a few labelled documents. All the other documents then arrive as codes, and those
with the subscriber's label are the ones wanted. One who gets no alert has a precision of 0.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from likewire.errors import InputError
from likewire.model import Model
from likewire.model_file.ragged import Array
from likewire.model_file.stream import Stream
from likewire.profile import Profile
from likewire.progress import Progress, silent

SUBSCRIBERS = 200
SPARE = 10  # documents that a topic needs beyond a subscriber's examples


class Subscriber(NamedTuple):
    topics: tuple[str, ...]
    examples: Array  # places in the documents


class Figures(NamedTuple):
    average_precision: float
    precision: float
    recall: float  # of the subscriber's worst served topic
    foreign: float | None = None  # alerts in 10,000 documents of another source

    @staticmethod
    def mean(several: Sequence["Figures"]) -> "Figures":
        means = [float(np.mean(column)) for column in zip(*several, strict=True) if None not in column]
        return Figures(*means)

    def to_dict(self) -> dict[str, float]:
        return {name: round(value, 4) for name, value in self._asdict().items() if value is not None}


@dataclass(frozen=True)
class Measurement:
    subscribers: Sequence[Subscriber]
    figures: Sequence[Figures]  # one for each subscriber

    @property
    def mean(self) -> Figures:
        return Figures.mean(self.figures)

    def by_topic(self) -> dict[str, Figures]:
        groups: dict[str, list[Figures]] = {}
        for subscriber, figures in zip(self.subscribers, self.figures, strict=True):
            groups.setdefault(subscriber.topics[0], []).append(figures)
        return {topic: Figures.mean(group) for topic, group in groups.items()}


def average_precision(wanted: Array, scores: Array) -> float:
    """The mean, over wanted documents, of the precision among all that score as high. So ties earn no luck."""
    hits = np.sort(scores[wanted])
    as_high = len(scores) - np.searchsorted(np.sort(scores), hits)
    return float(np.mean((len(hits) - np.searchsorted(hits, hits)) / as_high))


def measurable_topics(labels: Iterable[str], examples: int = 5, spare: int = SPARE) -> list[str]:
    return sorted(topic for topic, count in Counter(labels).items() if count >= examples + spare)


def draw_subscribers(
    labels: Sequence[str],
    topics: Sequence[str] | None = None,
    *,
    examples: int = 5,
    interests: int = 1,
    count: int = SUBSCRIBERS,
    seed: int = 0,
) -> list[Subscriber]:
    """At least `count`, as many for each topic. Each has `interests` topics, and `examples` documents of each."""
    topics = measurable_topics(labels, examples) if topics is None else topics
    if len(topics) < interests or len(set(labels)) <= interests:
        need = f"{interests + 1} labels, {interests} of them on {examples + SPARE} documents or more"
        raise InputError(f"too few labelled documents to measure alerts: it takes {need}", code="too_few_documents")
    places: dict[str, list[int]] = {}
    for place, label in enumerate(labels):
        places.setdefault(label, []).append(place)
    rng = np.random.default_rng(seed)
    subscribers = []
    for first, topic in enumerate(topics):
        for _ in range(math.ceil(count / len(topics))):
            steps = 1 + rng.choice(len(topics) - 1, interests - 1, replace=False)
            wanted = (topic, *(topics[(first + step) % len(topics)] for step in steps))
            own = [rng.choice(places[each], examples, replace=False) for each in wanted]
            subscribers.append(Subscriber(wanted, rng.permutation(np.concatenate(own))))
    return subscribers


class EncodedCorpus:
    """Labelled documents, encoded once, for any number of subscribers to be tried on."""

    def __init__(
        self,
        model: Model,
        texts: Sequence[str],
        labels: Sequence[str],
        foreign: Sequence[str] = (),
        *,
        stream: Stream | None = None,
    ) -> None:
        """With no `stream`, it is learned from these documents' codes, as a server would learn it."""
        self.model = model
        self.texts = texts
        self.labels = np.array(labels)
        self.codes = model.encode_many([*texts, *foreign])
        self.stream = stream or model.stream(self.codes)
        self.resolved = self.stream.resolve(self.codes)

    def run(
        self,
        subscribers: Sequence[Subscriber],
        *,
        made_with: Model | None = None,
        progress: Progress = silent,
        **options: Any,
    ) -> Measurement:
        """`options` are those of `Model.profile`. Profiles `made_with` an earlier model are bound to this one."""
        figures = []
        for done, subscriber in enumerate(subscribers, 1):
            profile = self.profile([self.texts[place] for place in subscriber.examples], made_with, **options)
            figures.append(self._figures(subscriber, profile))
            progress("Simulating subscribers", done, len(subscribers))
        return Measurement(subscribers, figures)

    def profile(self, texts: Iterable[Any], made_with: Model | None = None, **options: Any) -> Profile | None:
        """Of texts or examples. None if the model knows none of their words."""
        try:
            if made_with:
                return Profile.from_dict(made_with.profile(texts, **options).to_dict(), self.model, self.stream)
            return self.model.profile(texts, stream=self.stream, **options)
        except InputError as error:
            if error.code != "no_known_words":
                raise
            return None

    def _figures(self, subscriber: Subscriber, profile: Profile | None) -> Figures:
        scores = np.zeros(len(self.codes))
        alerts = np.zeros(len(self.codes), bool)
        if profile is not None:
            verdicts = profile.judge(self.resolved)
            scores = verdicts.scores
            alerts = verdicts.levels > 0
        foreign = alerts[len(self.texts) :]
        arriving = np.delete(np.arange(len(self.texts)), subscriber.examples)
        scores = scores[arriving]
        alerts = alerts[arriving]
        by_topic = [(self.labels == topic)[arriving] for topic in subscriber.topics]
        wanted = np.any(by_topic, axis=0)
        return Figures(
            average_precision(wanted, scores),
            float(wanted[alerts].mean()) if alerts.any() else 0.0,
            min(float(alerts[of_topic].mean()) for of_topic in by_topic),
            10_000 * float(foreign.mean()) if len(foreign) else None,
        )


def measure(
    model: Model,
    texts: Sequence[str],
    labels: Sequence[str],
    *,
    topics: Sequence[str] | None = None,
    examples: int = 5,
    interests: int = 1,
    subscribers: int = SUBSCRIBERS,
    foreign: Sequence[str] = (),
    seed: int = 0,
    **options: Any,
) -> Measurement:
    """The alerts of subscribers to `topics`, or to every label with enough documents."""
    drawn = draw_subscribers(labels, topics, examples=examples, interests=interests, count=subscribers, seed=seed)
    return EncodedCorpus(model, texts, labels, foreign).run(drawn, **options)
