"""Training: checks what it is given, finds the labels that are missing, and hands over to the method."""

import os
import re
from collections.abc import Iterable, Sequence

from likewire import limits
from likewire.errors import InputError
from likewire.methods.learning.wordnet import WordNet
from likewire.methods.pks.training.choices import PksChoices
from likewire.methods.protocol import TrainingJob
from likewire.methods.table import DEFAULT_TRAINED_METHOD, METHODS, TRAINED_METHODS
from likewire.model import Model
from likewire.model_file.abstract import checked_texts
from likewire.model_file.examples import MOST_NAME_CHARACTERS
from likewire.model_file.resolved import MOST_LEVELS
from likewire.progress import Progress, silent
from likewire.text.stems import primary_language
from likewire.training.lineage import successors
from likewire.training.provenance import stamped


def train(
    texts: Iterable[str],
    labels: Iterable[str | None] | None,
    budget: int = 20,
    language: str = "en",
    method: str = DEFAULT_TRAINED_METHOD,
    *,
    levels: int | None = None,
    min_mp: float = 0,
    topics_per_code: int = 1,
    wordnet: WordNet | str | os.PathLike[str] | None = None,
    also: Iterable[str] = (),
    parent: Model | None = None,
    progress: Progress = silent,
) -> Model:
    """A model whose codes have at most `budget` bytes.

    A label may be a path such as `sci/space`. Texts whose label is None get one from similar texts, and with no labels
    at all, topics are discovered. `levels` is the most cascade levels to train, and `wordnet` a folder of WordNet's
    files to learn generalisations from. `also` is unlabelled text to learn words from. The model records `parent`, and
    what became of its topics.

    Under `pks`, `min_mp` is the least precision of a keyword, from 0 to 1, and a code names up to `topics_per_code`
    topics in place of cascade levels.
    """
    _check_options(budget, language, method, levels)
    choices = PksChoices.checked(min_mp, topics_per_code, budget)
    if choices.settings() and method != "pks":
        raise InputError("only the pks method has a least precision, or a choice of how many topics a code names")
    if topics_per_code > 1 and (levels or 1) > 1:
        raise InputError("a code holds either several topics or several cascade levels, not both")
    if wordnet is not None and not isinstance(wordnet, WordNet):
        wordnet = WordNet(wordnet)  # a wrong folder is refused now, not after the work
    all_texts = checked_texts(texts)
    also = checked_texts(also)
    trainer = TRAINED_METHODS[method]
    if also and not trainer.learns_from_unlabelled:
        raise InputError("only the weighted method learns from unlabelled text")
    given = [None] * len(all_texts) if labels is None else [None if label is None else str(label) for label in labels]
    found = _labels(all_texts, given, language, progress)
    kept = [text for text, label in zip(all_texts, found, strict=True) if label is not None]
    names = [label for label in found if label is not None]
    _check_topics(sorted(set(names)))

    also += [text for text, label in zip(all_texts, found, strict=True) if label is None]
    job = TrainingJob(kept, names, also, budget, language, levels, wordnet, progress, *choices)
    model = Model.of(trainer.train(job))
    if parent:
        model = model.revised(parent=parent.id, successors=successors(parent, kept, names))
    return stamped(model, all_texts, None if labels is None else given)


def _check_options(budget: int, language: str, method: str, levels: int | None) -> None:
    if method not in tuple(TRAINED_METHODS):  # which takes an unhashable one too
        why = ", which is the starter model's and is not trained" if method in tuple(METHODS) else ""
        raise InputError(f"the method must be one of {', '.join(TRAINED_METHODS)}, not {method!r}{why}")
    if type(budget) is not int or budget < 1:
        raise InputError("the budget must be a whole number of bytes")
    limits.CODE_BYTES.check(budget)
    if levels is not None and (type(levels) is not int or not 1 <= levels <= MOST_LEVELS):
        raise InputError(f"levels must be a whole number from 1 to {MOST_LEVELS}")
    if not isinstance(language, str) or not re.fullmatch("[a-z]{2,3}", primary_language(language)):
        raise InputError(f"the language must be a tag such as 'en', 'de' or 'pt-BR', not {language!r}")


def _labels(texts: list[str], given: Sequence[str | None], language: str, progress: Progress) -> Sequence[str | None]:
    if not texts:
        raise InputError("there are no documents to train on", code="no_documents")
    if len(given) != len(texts):
        raise InputError(f"there are {len(texts):,} texts but {len(given):,} labels")
    given = [label if label and label.strip() else None for label in given]
    if not any(given):
        from likewire.extracts.discover import discover

        return discover(texts, language, progress)
    if not all(given):
        from likewire.extracts.linking import spread_labels

        return spread_labels(texts, given, language)
    return given


def _check_topics(topics: list[str]) -> None:
    if len(topics) < 2:
        only = f"only one topic, {topics[0]!r}" if topics else "no topic"
        raise InputError(f"the documents have {only}; a model needs two topics or more", code="too_few_topics")
    limits.TOPICS.check(len(topics))
    if len(longest := max(topics, key=len)) > MOST_NAME_CHARACTERS:
        raise InputError(f"the label {longest[:40]!r}... is over {MOST_NAME_CHARACTERS} characters long")
