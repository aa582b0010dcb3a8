"""Subscribers, each with a few examples of one topic, as the calibration sees them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.calibrate.scenarios import Scenario
from likewire.methods.weighted.background import CodeFeatures
from likewire.methods.weighted.evidence import gather_evidence
from likewire.methods.weighted.examples import example_features
from likewire.model_file.examples import read_example

SUBSCRIBERS = 300
EXAMPLES = (5, 1, 5, 2, 5, 5, 3, 5, 1, 10, 5, 30)  # taken in turn
MOST_DRAWN_FROM = 60  # documents of a topic that may be examples, which bounds the work


class Subscriber(NamedTuple):
    """The clues' scores for the stream, the foreign texts, the examples and the background: codes by clues."""

    scenario: str
    importance: float
    examples: int
    wanted: np.ndarray
    stream: np.ndarray
    foreign: np.ndarray
    own: np.ndarray
    baseline: np.ndarray
    traits: np.ndarray
    topic_overlap: np.ndarray


def simulate(scenario: Scenario, rng: np.random.Generator) -> Iterator[Subscriber]:
    model = scenario.model
    texts = scenario.stream.texts
    labels = np.array(scenario.stream.labels)
    stream, foreign = (
        CodeFeatures.of(model, model.resolve(model.encode_many(some))) for some in (texts, scenario.foreign)
    )
    for topic in scenario.topics:
        drawn = rng.permutation(np.flatnonzero(labels == topic))[:MOST_DRAWN_FROM]
        pool = example_features(model, [read_example(model.example(texts[place]), model.vocabulary) for place in drawn])
        for _ in range(-(-SUBSCRIBERS // len(scenario.topics))):
            count = min(rng.choice(EXAMPLES), len(drawn) // 2)
            chosen = rng.choice(len(drawn), count, replace=False)
            examples = pool.take(chosen)
            evidence = gather_evidence(model, examples)
            arriving = np.delete(np.arange(len(texts)), drawn[chosen])
            clues = [evidence.clues(codes) for codes in (stream, foreign, examples.codes)]
            about = (scenario.name, scenario.importance, count, labels[arriving] == topic)
            yield Subscriber(
                *about, clues[0][arriving], *clues[1:], evidence.baseline, evidence.traits, evidence.topic_overlap
            )
