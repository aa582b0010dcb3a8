"""Precision and recall of simulated subscribers as one setting changes: the threshold, the examples or the levels."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from likewire.evaluation.alerts import EncodedCorpus, draw_subscribers, measurable_topics
from likewire.methods.pks.interests import with_thresholds
from likewire.methods.table import method_of
from likewire.model import Model
from likewire.model_file.ragged import Array
from likewire.profile import Profile


class Searches(EncodedCorpus):
    """With `upper`, every document of a subscriber's upper topic is wanted."""

    def __init__(
        self, model: Model, texts: Sequence[str], labels: Sequence[str], subscribers: int, upper: bool = False
    ) -> None:
        super().__init__(model, texts, labels)
        self._labels = labels
        self._subscribers = subscribers
        self._wanted_as = np.array([label.partition("/")[0] for label in labels] if upper else labels)
        self._examples: dict[int, dict[str, Any]] = {}

    def possible(self, examples: int) -> bool:
        return bool(measurable_topics(self._labels, examples)) and len(set(self._labels)) > 1

    def at_own_threshold(self, examples: int, **options: Any) -> Array:
        """Mean precision and recall. `options` are those of `Model.profile`."""
        both: Array = self._run(examples, options, 1, lambda profile: [profile.judge(self.resolved).levels > 0])[0]
        return both

    def by_threshold(self, examples: int, thresholds: Sequence[float], **options: Any) -> Array:
        """A row of mean precision and recall for each threshold.

        For `pks` it is the number of keywords in common. Otherwise it is a score, and a profile's own threshold is 0.
        """

        def alerts(profile: Profile) -> list[Array]:
            if method_of(self.model).counts_keywords:
                return [with_thresholds(profile, int(least)).judge(self.resolved).levels > 0 for least in thresholds]
            scores = profile.judge(self.resolved).scores
            return [scores >= least for least in thresholds]

        return self._run(examples, options, len(thresholds), alerts)

    def _run(
        self, examples: int, options: dict[str, Any], rows: int, alerts: Callable[[Profile], list[Array]]
    ) -> Array:
        """Precision is a mean over the subscribers who get an alert (NaN if none does), and recall over them all."""
        subscribers = draw_subscribers(self._labels, examples=examples, count=self._subscribers)
        precision, recall, alerted = np.zeros((3, rows))
        for subscriber in subscribers:
            if (profile := self.profile(map(self._example, subscriber.examples.tolist()), **options)) is None:
                continue
            raised = np.delete(alerts(profile), subscriber.examples, axis=1)
            wanted = np.delete(self._wanted_as == self._wanted_as[subscriber.examples[0]], subscriber.examples)
            hits = (raised & wanted).sum(axis=1)
            counts = raised.sum(axis=1)
            precision += hits / np.maximum(counts, 1)
            recall += hits / wanted.sum()
            alerted += counts > 0
        return np.column_stack([precision / np.where(alerted, alerted, np.nan), recall / len(subscribers)])

    def _example(self, place: int) -> dict[str, Any]:
        if place not in self._examples:
            self._examples[place] = self.model.example(self.texts[place])
        return self._examples[place]
