"""Training a `pks` model, from documents or from several sites' counts."""

from collections.abc import Iterable, Sequence
from os import PathLike

import numpy as np

from likewire import limits
from likewire.errors import InputError
from likewire.methods.pks.codec import list_name
from likewire.methods.pks.layout import HEADER, capacity
from likewire.methods.pks.topic_sets import write_sets
from likewire.methods.pks.training.bags import Bags, Forms, numbered
from likewire.methods.pks.training.cascade import Level, add_levels
from likewire.methods.pks.training.count_files import Selected, WordCounts, read_counts
from likewire.methods.pks.training.counts import add_up, select_from_counts
from likewire.methods.pks.training.selection import Ints, Selector, lowest_floor
from likewire.methods.pks.training.topic_sets import TopicSet, find_topic_sets
from likewire.model import Model
from likewire.model_file import generalisations
from likewire.model_file.generalisations import Generalisations
from likewire.model_file.vocabulary import MOST_WORDS, Vocabulary
from likewire.progress import Progress, silent
from likewire.training.generalisation import by_cooccurrence, upper_topics
from likewire.training.wordnet import WordNet

USUAL_LEVELS = 3


def train_pks(
    texts: Sequence[str],
    labels: Sequence[str],
    *,
    budget: int,
    language: str,
    levels: int | None = None,
    wordnet: WordNet | str | PathLike[str] | None = None,
    progress: Progress = silent,
) -> Model:
    """With `wordnet`, its generalisations join those learnt by co-occurrence."""
    lowest = lowest_floor(len(texts))
    most = _checked_capacity(budget)
    if wordnet is not None and not isinstance(wordnet, WordNet):
        wordnet = WordNet(wordnet)
    names, topics = numbered(labels)
    bags = Bags.of(texts, language, progress).common(lowest)
    selector = Selector(bags.presence, lowest)
    first = []
    for topic in range(len(names)):
        first.append(selector.select(topics == topic, most))
        progress("Selecting keywords", topic + 1, len(names))
    progress("Adding cascade levels", 0, 0)
    cascade = add_levels(bags.presence, topics, first, levels or USUAL_LEVELS, most, lowest)
    progress("Finding topic sets", 0, 0)
    sets = find_topic_sets(selector, topics, len(names), most)
    progress("Learning generalisations", 0, 0)
    groups = upper_topics(selector, topics, names)
    pairs = np.array(by_cooccurrence(selector, topics, [one.words for one in first], groups).nonzero())
    if wordnet:
        keywords = np.unique(np.concatenate([pairs[1], *(one.words for level in cascade for one in level)])).tolist()
        forms = {form: word for word in keywords for form in bags.forms[bags.stems[word]]}
        pairs = np.hstack([pairs, wordnet.generalisations(forms, len(bags.stems)).nonzero()])
    return build_model(bags.forms, selector.frequencies, names, cascade, budget, language, sets, pairs)


def train_from_counts(paths: Iterable[str | PathLike[str]], budget: int = 20, parent: Model | None = None) -> Model:
    """A model of one level, from the sites' first rounds (or their totals) and all their second rounds.

    With no documents to show what became of the topics of `parent`, each is succeeded by the topic of its name.
    """
    most = _checked_capacity(budget)
    files = [read_counts(path) for path in paths]
    if not (first_rounds := [file for file in files if isinstance(file, WordCounts)]):
        raise InputError("the totals, or the sites' word counts, must be among the files", code="bad_counts")
    totals = add_up(first_rounds)
    if len(totals.topics) < 2:
        raise InputError("a model needs at least two topics, and the counts have one", code="too_few_topics")
    known, level = select_from_counts(totals, [file for file in files if isinstance(file, Selected)], most)
    model = build_model(known.forms, known.frequencies, known.topics, [level], budget, totals.language)
    if parent is None:
        return model
    successors = {topic: [topic] if topic in totals.topics else [] for topic in parent.topics}
    return model.revised(parent=parent.id, successors=successors)


def _checked_capacity(budget: int) -> int:
    limits.CODE_BYTES.check(budget)
    if not capacity(budget):
        raise InputError(f"a pks code needs a budget of at least {HEADER + 1} bytes", code="budget_too_small")
    return capacity(budget)


def build_model(
    forms: Forms,
    frequencies: Ints,
    names: Sequence[str],
    cascade: Sequence[Level],
    budget: int,
    language: str,
    sets: Sequence[TopicSet] = (),
    pairs: Ints | None = None,
) -> Model:
    """Words are numbered as in `forms`. `pairs` has two rows: keywords, and a generalisation of each."""
    pairs = np.zeros((2, 0), np.int64) if pairs is None else pairs
    needed = np.unique(np.concatenate([*pairs, *(one.words for level in cascade for one in level)]))
    if not len(needed):
        raise InputError("no word tells any topic from the others: add documents", code="no_known_words")
    if len(needed) > MOST_WORDS:
        message = f"over the limit of {MOST_WORDS:,} keywords for a pks model: train fewer topics or levels"
        raise InputError(message, code="limit_exceeded")
    lines = [list(of_stem) for of_stem in forms.values()]

    def commonest_first(words: Ints) -> Ints:
        return words[np.lexsort((words, -frequencies[words]))]

    def written(words: Ints) -> bytes:
        return Vocabulary.write(lines[word] for word in commonest_first(words))

    others = commonest_first(np.setdiff1d(np.arange(len(lines)), needed))[: MOST_WORDS - len(needed)]
    vocabulary = commonest_first(np.concatenate([needed, others]))
    parts = {"vocabulary": written(vocabulary)}
    for level, lists in enumerate(cascade):
        parts |= {list_name(level, topic): written(one.words) for topic, one in enumerate(lists)}
    if sets:
        parts |= write_sets([(found.topics, written(found.keywords.words)) for found in sets])
    if pairs.size:
        numbers = np.zeros(len(lines), np.int64)
        numbers[vocabulary] = np.arange(len(vocabulary))
        parts[generalisations.PART] = Generalisations.write(*numbers[pairs])
    settings = {
        "sizes": [[len(one.words) for one in lists] for lists in cascade],
        "mp": [[one.mp for one in lists] for lists in cascade],
        "floors": [[one.floor for one in lists] for lists in cascade],  # only for the record
    }
    return Model.create(
        parts, method="pks", language=language, budget=budget, topics=names, settings=settings, levels=len(cascade)
    )
