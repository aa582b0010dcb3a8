"""The kinds of subscriber that a model must serve.

topic     wants one of the model's topics
narrow    wants part of one, so the keywords must do the work
unseen    wants a subject that the model has no topic for
stranger  wants one of the model's topics, among documents on subjects that it has none for
mixed     wants three subjects at once
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from likewire.errors import InputError
from likewire.evaluation.alerts import (
    SPARE,
    SUBSCRIBERS,
    EncodedCorpus,
    Measurement,
    draw_subscribers,
    measurable_topics,
)
from likewire.model import Model

TASKS = ("topic", "narrow", "unseen", "stranger", "mixed")
_MIXED_INTERESTS = 3


class Labelled(NamedTuple):
    texts: Sequence[str]
    labels: Sequence[str]


def task_of(label: str, model: Model) -> str:
    if label in model.topics:
        return "topic"
    return "narrow" if any(label.startswith(f"{topic}/") for topic in model.topics) else "unseen"


def measure_model(
    trial: EncodedCorpus, *, examples: int = 5, subscribers: int = SUBSCRIBERS, seed: int = 0, **options: Any
) -> dict[str, Measurement]:
    """Each task that a trial's labels pose to its model. A small corpus is measured on what it has."""
    labels = trial.labels.tolist()
    topics = measurable_topics(labels, examples, SPARE) or measurable_topics(labels, examples, 1)
    if not topics or len(set(labels)) < 2:
        message = (
            f"too few labelled documents: it takes two labels, and more than {examples} documents with one of them"
        )
        raise InputError(message, code="too_few_documents")
    wanted: dict[str, list[str]] = {}
    for topic in topics:
        wanted.setdefault(task_of(topic, trial.model), []).append(topic)
    if "topic" in wanted and "unseen" in wanted:
        wanted["stranger"] = wanted.pop("topic")
    if len(topics) > _MIXED_INTERESTS:
        wanted["mixed"] = topics
    return {
        task: measure_task(trial, task, wanted[task], examples, subscribers, seed, options)
        for task in TASKS
        if task in wanted
    }


def measure_task(
    trial: EncodedCorpus,
    task: str,
    topics: Sequence[str],
    examples: int,
    count: int,
    seed: int,
    options: dict[str, Any],
) -> Measurement:
    interests = _MIXED_INTERESTS if task == "mixed" else 1
    drawn = draw_subscribers(
        trial.labels.tolist(), topics, examples=examples, interests=interests, count=count, seed=seed
    )
    return trial.run(drawn, **options)
