"""A model's figures on a labelled corpus, by task and by topic, fit for JSON."""

from collections import Counter
from typing import Any

import numpy as np

from likewire.evaluation.alerts import EncodedCorpus, Measurement
from likewire.evaluation.tasks import task_of
from likewire.evaluation.topics import TopicFigures, first_topics, topic_figures


def summary_of(trial: EncodedCorpus, tasks: dict[str, Measurement]) -> dict[str, Any]:
    model = trial.model
    labels = trial.labels.tolist()
    codes = trial.codes[: len(labels)]
    sizes = Counter(labels)
    identified = topic_figures(labels, first_topics(model, codes))
    known = [figures for topic, figures in identified.items() if topic in model.topics]
    alerts = {topic: each for task in tasks if task != "mixed" for topic, each in tasks[task].by_topic().items()}
    return {
        "model": model.id,
        "documents": len(labels),
        "mean_code_bytes": round(float(np.mean([len(code) for code in codes])), 2),
        "tasks": {task: measured.mean.to_dict() for task, measured in tasks.items()},
        "first_topic": TopicFigures.mean(known)._asdict() if known else None,
        "topics": {
            topic: {
                "documents": sizes[topic],
                "task": task_of(topic, model),
                "alerts": alerts[topic].to_dict() if topic in alerts else None,
                "first_topic": figures._asdict() if topic in model.topics else None,
            }
            for topic, figures in identified.items()
        },
    }
