"""The tasks of `likewire.evaluation.tasks`, each with a model that is trained to pose it."""

from collections.abc import Callable, Sequence
from typing import Any

from likewire.errors import InputError
from likewire.evaluation.alerts import SUBSCRIBERS, EncodedCorpus, Measurement, measurable_topics
from likewire.evaluation.tasks import TASKS, Labelled, measure_task
from likewire.model import Model


def measure_tasks(
    train: Callable[[Sequence[str], Sequence[str]], Model],
    training: Labelled,
    test: Labelled,
    tasks: Sequence[str] = TASKS,
    *,
    examples: int = 5,
    subscribers: int = SUBSCRIBERS,
    foreign: Sequence[str] = (),
    seed: int = 0,
    **options: Any,
) -> dict[str, Measurement]:
    """Poses each task by training for it: on the labels' top level for `narrow`, and without every fourth topic for
    `unseen` and `stranger`."""
    if unknown := set(tasks) - set(TASKS):
        raise InputError(f"there is no task {min(unknown)!r}: choose from {', '.join(TASKS)}")
    topics = measurable_topics(test.labels, examples)
    if "narrow" in tasks and not any("/" in topic for topic in topics):
        raise InputError("the task 'narrow' needs labels with levels, such as science/space")
    withheld = topics[2::4]
    wanted = {"unseen": withheld, "stranger": [topic for topic in topics if topic not in withheld]}
    rows = list(zip(*training, strict=True))
    setups = {
        ("topic", "mixed"): rows,
        ("narrow",): [(text, label.partition("/")[0]) for text, label in rows],
        ("unseen", "stranger"): [(text, label) for text, label in rows if label not in withheld],
    }
    results = {}
    for served, chosen in setups.items():
        if asked := [task for task in served if task in tasks]:
            trial = EncodedCorpus(train([text for text, _ in chosen], [label for _, label in chosen]), *test, foreign)
            for task in asked:
                results[task] = measure_task(
                    trial, task, wanted.get(task, topics), examples, subscribers, seed, options
                )
    return {task: results[task] for task in tasks}
