"""Training a `pks` model from documents."""

from collections.abc import Sequence

import numpy as np

from likewire import limits
from likewire.errors import InputError
from likewire.methods.learning.generalisation import by_cooccurrence, upper_topics
from likewire.methods.learning.selection import Ints, KeywordSelector, lowest_floor, numbered
from likewire.methods.learning.topic_sets import TopicSet, find_topic_sets
from likewire.methods.pks.codec import list_name
from likewire.methods.pks.layout import HEADER, capacity
from likewire.methods.pks.topic_sets import write_sets
from likewire.methods.pks.training.bags import Forms, StemPresence
from likewire.methods.pks.training.cascade import Level, add_levels
from likewire.methods.pks.training.choices import PksChoices
from likewire.methods.protocol import TrainingJob
from likewire.model_file import generalisations
from likewire.model_file.file import ModelFile
from likewire.model_file.generalisations import Generalisations
from likewire.model_file.vocabulary import MOST_WORDS, Vocabulary

USUAL_LEVELS = 3
SEVERAL_TOPICS_FORMAT = 2  # the model format that has `topics_per_code`


def train_pks(job: TrainingJob) -> ModelFile:
    """WordNet's generalisations join those learnt by co-occurrence."""
    lowest = lowest_floor(len(job.texts))
    choices = PksChoices(job.min_mp, job.topics_per_code)
    most = checked_capacity(job.budget, choices.topics_per_code)
    least_mp = choices.least_percent
    names, topics = numbered(job.labels)
    bags = StemPresence.of(job.texts, job.language, job.progress).common(lowest)
    selector = KeywordSelector(bags.presence, lowest)
    first = []
    for topic in range(len(names)):
        first.append(selector.select(topics == topic, most, least_mp))
        job.progress("Selecting keywords", topic + 1, len(names))
    job.progress("Adding cascade levels", 0, 0)
    levels = (job.levels or USUAL_LEVELS) if choices.topics_per_code == 1 else 1
    cascade = add_levels(bags.presence, topics, first, levels, most, lowest, least_mp)
    job.progress("Finding topic sets", 0, 0)
    sets = find_topic_sets(selector, topics, len(names), most)
    job.progress("Learning generalisations", 0, 0)
    groups = upper_topics(selector, topics, names)
    pairs = np.array(by_cooccurrence(selector, topics, [one.words for one in first], groups).nonzero())
    if job.wordnet:
        keywords = np.unique(np.concatenate([pairs[1], *(one.words for level in cascade for one in level)])).tolist()
        forms = {form: word for word in keywords for form in bags.forms[bags.stems[word]]}
        pairs = np.hstack([pairs, job.wordnet.generalisations(forms, len(bags.stems)).nonzero()])
    return build_model(bags.forms, selector.frequencies, names, cascade, job.budget, job.language, choices, sets, pairs)


def checked_capacity(budget: int, topics_per_code: int = 1) -> int:
    """The most keywords in a list, so that a code has room for all its topics."""
    limits.CODE_BYTES.check(budget)
    if not capacity(budget):
        raise InputError(f"a pks code needs a budget of at least {HEADER + 1} bytes", code="budget_too_small")
    return min(capacity(budget), 8 * (budget // topics_per_code - HEADER))


def build_model(
    forms: Forms,
    frequencies: Ints,
    names: Sequence[str],
    cascade: Sequence[Level],
    budget: int,
    language: str,
    choices: PksChoices,
    sets: Sequence[TopicSet] = (),
    pairs: Ints | None = None,
) -> ModelFile:
    """Words are numbered as in `forms`. `pairs` has two rows: keywords, and a generalisation of each."""
    pairs = np.zeros((2, 0), np.int64) if pairs is None else pairs
    needed = np.unique(np.concatenate([*pairs, *(one.words for level in cascade for one in level)]))
    if not len(needed):
        remedy = "add documents, or lower min-mp" if choices.min_mp else "add documents"
        raise InputError(f"no word tells any topic from the others: {remedy}", code="no_known_words")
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
        **choices.settings(),
    }
    return ModelFile.create(
        parts,
        method="pks",
        language=language,
        budget=budget,
        topics=names,
        settings=settings,
        levels=max(len(cascade), choices.topics_per_code),
        format=SEVERAL_TOPICS_FORMAT if choices.topics_per_code > 1 else 1,
    )
