"""Whether a new model's alerts are no worse than an old one's: the same subscribers, on the same documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from likewire.evaluation.alerts import EncodedCorpus, Figures, draw_subscribers, measurable_topics
from likewire.evaluation.tasks import Labelled
from likewire.maintenance.held_out import EXAMPLES, SPARE
from likewire.model import Model
from likewire.progress import Progress, silent

TOLERANCE = 0.01
CARRIED_TOLERANCE = 0.05  # a carried profile has only its examples' keywords to go on
_NAMES = ("average precision", "alert precision", "alert recall")
_LEAST_SKILL = 0.15  # of the way from guessing to perfection


@dataclass(frozen=True)
class Comparison:
    documents: int
    topics: int  # those with subscribers
    old: Figures
    new: Figures
    carried: Figures  # profiles made under the old model, matching the new one's codes
    guessing: float  # the average precision of a random order

    def objections(self, tolerance: float = TOLERANCE) -> list[str]:
        """None if the new model is no worse."""
        found = []
        for whose, figures, allowed in (
            ("", self.new, tolerance),
            ("existing subscriptions' ", self.carried, max(tolerance, CARRIED_TOLERANCE)),
        ):
            # A false alert costs more than a missed one, so precision may be bought with recall, and never the reverse.
            slack = (allowed, allowed, allowed + max(0.0, figures.precision - self.old.precision))
            for name, before, after, most in zip(_NAMES, self.old[:3], figures[:3], slack, strict=True):
                if after < before - most:
                    found.append(f"{whose}{name} would fall from {before:.3f} to {after:.3f}")
        # With scrambled labels both models look equally bad, which must not pass for a tie.
        if self.new.average_precision < self.guessing + _LEAST_SKILL * (1 - self.guessing):
            found.append("it does little better than guessing, so the corpus's labels may be wrong")
        return found


def compare(
    old: Model,
    new: Model,
    documents: Labelled,
    subscribers: int,
    progress: Progress = silent,
    corpus: Sequence[str] = (),
) -> Comparison:
    """A general model learns its stream from the codes of `corpus` too, so that a small sample does not hamper it."""

    def encoded_by(model: Model) -> EncodedCorpus:
        stream = None if model.trained else model.stream(model.encode_many([*documents.texts, *corpus]))
        return EncodedCorpus(model, *documents, stream=stream)

    topics = measurable_topics(documents.labels, EXAMPLES, SPARE)
    drawn = draw_subscribers(documents.labels, topics, examples=EXAMPLES, count=subscribers)
    before = encoded_by(old)
    after = encoded_by(new)

    def measured(step: str, trial: EncodedCorpus, made_with: Model | None = None) -> Figures:
        return trial.run(drawn, made_with=made_with, progress=lambda _, done, total: progress(step, done, total)).mean

    return Comparison(
        documents=len(documents.texts),
        topics=len(topics),
        old=measured("Measuring the old model", before),
        new=measured("Measuring the new model", after),
        carried=measured("Measuring existing subscriptions", after, old),
        guessing=float(np.isin(before.labels, topics).mean()) / len(topics),
    )
