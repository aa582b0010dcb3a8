"""The warning that examples seem to be in another language than the model's."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from likewire_services.app.cli.common import terminal

if TYPE_CHECKING:
    from likewire.model import Model

# The starter knows over 0.85 of most English texts' words, about 0.6 of German ones' and 0.7 of Spanish ones'.
_LEAST_GENERAL = 0.75
_LEAST_TRAINED = 0.7
_FEWEST_WORDS = 10  # a general model hashes what it does not list, so a few rare names are no trouble
_SAMPLE = 50
_CHARACTERS = 20_000


def warn_if_foreign(model: "Model", texts: Sequence[str]) -> None:
    sample = [text[:_CHARACTERS] for text in texts[:: max(1, len(texts) // _SAMPLE)]]
    if not sample or (not model.trained and sum(len(text.split()) for text in sample) < _FEWEST_WORDS):
        return
    coverage = sum(map(model.coverage, sample)) / len(sample)
    if coverage < (_LEAST_TRAINED if model.trained else _LEAST_GENERAL):
        terminal.note(
            f"warning: the model knows only {coverage:.0%} of the examples' words, so its matches will be poor. "
            f"Its language is {model.language!r}; `likewire train` makes one from documents like yours."
        )
