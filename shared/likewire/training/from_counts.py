"""Training a `pks` model from several sites' counts, with no documents."""

from collections.abc import Iterable
from os import PathLike

from likewire.errors import InputError
from likewire.methods.pks.training.choices import PksChoices
from likewire.methods.pks.training.count_files import SelectionCounts, WordCounts, read_counts
from likewire.methods.pks.training.counts import add_up, select_from_counts
from likewire.methods.pks.training.train import build_model, checked_capacity
from likewire.model import Model


def train_from_counts(
    paths: Iterable[str | PathLike[str]],
    budget: int = 20,
    parent: Model | None = None,
    *,
    min_mp: float = 0,
    topics_per_code: int = 1,
) -> Model:
    """A model of one level, from the sites' first rounds (or their totals) and all their second rounds.

    With no documents to show what became of the topics of `parent`, each is succeeded by the topic of its name.
    """
    choices = PksChoices.checked(min_mp, topics_per_code, budget)
    most = checked_capacity(budget, topics_per_code)
    files = [read_counts(path) for path in paths]
    if not (first_rounds := [file for file in files if isinstance(file, WordCounts)]):
        raise InputError("the totals, or the sites' word counts, must be among the files", code="bad_counts")
    totals = add_up(first_rounds)
    if len(totals.topics) < 2:
        raise InputError("a model needs at least two topics, and the counts have one", code="too_few_topics")
    second_rounds = [file for file in files if isinstance(file, SelectionCounts)]
    known, level = select_from_counts(totals, second_rounds, most, choices.least_percent)
    model = Model.of(
        build_model(known.forms, known.frequencies, known.topics, [level], budget, totals.language, choices)
    )
    if parent is None:
        return model
    successors = {topic: [topic] if topic in totals.topics else [] for topic in parent.topics}
    return model.revised(parent=parent.id, successors=successors)
