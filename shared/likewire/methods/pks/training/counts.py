"""Keyword selection with no central corpus: sites exchange counts in two rounds, and never a document.

1. Each site counts, by topic, the documents that hold each word (`count_words`), and `add_up` gives the totals.
2. The totals fix every candidate list. Each site counts the documents that those lists select (`count_selected`).

`select_from_counts` then picks the lists that PKS picks on all the documents together, if no word was left out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from likewire.errors import InputError
from likewire.methods.learning.selection import (
    LIMITS,
    Sweep,
    Sweeper,
    candidate_floors,
    choose,
    grade,
    lowest_floor,
    numbered,
)
from likewire.methods.learning.topic_sets import topic_counts
from likewire.methods.pks.training.bags import StemPresence, common_forms
from likewire.methods.pks.training.cascade import Level
from likewire.methods.pks.training.count_files import SelectionCounts, Site, Word, WordCounts
from likewire.progress import Progress, silent
from likewire.text.stems import primary_language

SAFE_DOCUMENTS = 5  # a word that fewer of a site's documents hold may be a name, and stays there


def count_words(
    texts: Sequence[str],
    labels: Sequence[str],
    language: str = "en",
    least: int = SAFE_DOCUMENTS,
    progress: Progress = silent,
) -> WordCounts:
    """A site's first round. Word forms that fewer than `least` of its documents hold are left out."""
    return _first_round(StemPresence.of(texts, language, progress, least), labels, language, least)


def _first_round(bags: StemPresence, labels: Sequence[str], language: str, least: int) -> WordCounts:
    if not labels:
        raise InputError("there are no labelled documents to count", code="empty_corpus")
    names, own = numbered(labels)
    sizes = dict(zip(names, np.bincount(own).tolist(), strict=True))
    table = topic_counts(bags.presence, own, len(names)).T.tocsr()
    topics = table.indices.tolist()
    documents = table.data.tolist()
    ends = table.indptr.tolist()
    words = {
        stem: Word(
            forms=dict(bags.forms[stem]),
            topics={names[topics[at]]: documents[at] for at in range(*ends[row : row + 2])},
        )
        for row, stem in enumerate(bags.stems)
    }
    counts = WordCounts.model_construct(language=language, sites=[], topics=sizes, words=words)
    counts.sites = [Site(id=counts.fingerprint(), least=least)]
    return counts


def add_up(parts: Sequence[WordCounts]) -> WordCounts:
    """The totals of several first rounds, whatever their order."""
    if len(languages := {primary_language(part.language) for part in parts}) != 1:
        raise InputError(
            f"the counts must be of one language, not of {', '.join(sorted(languages))}", code="bad_counts"
        )
    sites = sorted((site for part in parts for site in part.sites), key=lambda site: site.id)
    if len({site.id for site in sites}) < len(sites):
        raise InputError("one site's word counts are there twice", code="bad_counts")
    sizes: Counter[str] = Counter()
    words: dict[str, tuple[Counter[str], Counter[str]]] = defaultdict(lambda: (Counter(), Counter()))
    for part in parts:
        sizes.update(part.topics)
        for stem, word in part.words.items():
            words[stem][0].update(word.forms)
            words[stem][1].update(word.topics)
    return WordCounts(
        language=min(part.language for part in parts),
        sites=sites,
        topics=dict(sorted(sizes.items())),
        words={stem: Word(forms=forms, topics=topics) for stem, (forms, topics) in sorted(words.items())},
    )


class KeywordCandidates:
    """What the totals fix: the words that may be keywords, their grades, and the floors to try."""

    def __init__(self, totals: WordCounts) -> None:
        self.topics = sorted(totals.topics)
        lowest = lowest_floor(sum(totals.topics.values()))
        self.forms = common_forms({stem: word.forms for stem, word in totals.words.items()}, lowest)
        self.frequencies = np.array([sum(totals.words[stem].topics.values()) for stem in self.forms], np.int64)
        self.floors = candidate_floors(lowest, int(self.frequencies.max(initial=0)))
        self._inside: dict[str, dict[int, int]] = defaultdict(dict)
        for column, stem in enumerate(self.forms):
            for topic, documents in totals.words[stem].topics.items():
                self._inside[topic][column] = documents

    def grades(self) -> Iterator[tuple[str, NDArray[np.uint8]]]:
        for topic in self.topics:
            inside = np.zeros(len(self.forms), np.int64)
            inside[list(self._inside[topic])] = list(self._inside[topic].values())
            yield topic, grade(inside, self.frequencies)


def count_selected(
    texts: Sequence[str], labels: Sequence[str], totals: WordCounts, progress: Progress = silent
) -> SelectionCounts:
    """A site's second round, on the documents of its first. The words left out then play no part now either."""
    for least in sorted({site.least for site in totals.sites}):
        bags = StemPresence.of(texts, totals.language, progress, least)
        if (site := _first_round(bags, labels, totals.language, least).sites[0]) in totals.sites:
            break
    else:
        raise InputError(
            "the totals do not include these documents: count the same ones in both rounds", code="bad_counts"
        )
    candidates = KeywordCandidates(totals)
    own = np.array(labels, object)
    sweeper = Sweeper(bags.columns(list(candidates.forms)), candidates.frequencies, candidates.floors)
    hits = {}
    selected = {}
    for done, (topic, grades) in enumerate(candidates.grades(), 1):
        sweep = sweeper.sweep(grades, own == topic)
        hits[topic] = sweep.hits.tolist()
        selected[topic] = sweep.selected.tolist()
        progress("Counting what each list selects", done, len(candidates.topics))
    return SelectionCounts(totals=totals.fingerprint(), site=site.id, hits=hits, selected=selected)


def select_from_counts(
    totals: WordCounts, answers: Sequence[SelectionCounts], capacity: int, least_mp: int = 0
) -> tuple[KeywordCandidates, Level]:
    _check_answers(totals, answers)
    candidates = KeywordCandidates(totals)
    level = []
    for topic, grades in candidates.grades():
        tables = [(answer.hits.get(topic, []), answer.selected.get(topic, [])) for answer in answers]
        if any(np.shape(table) != (len(candidates.floors), LIMITS) for both in tables for table in both):
            raise InputError(f"a second-round file has no complete counts for {topic}", code="bad_counts")
        hits, selected = np.sum(tables, axis=0)
        sweep = Sweep(hits, selected, totals.topics[topic])
        level.append(choose(sweep, grades, candidates.frequencies, candidates.floors, capacity, least_mp))
    return candidates, level


def _check_answers(totals: WordCounts, answers: Sequence[SelectionCounts]) -> None:
    """Every site must have answered these very totals, once."""
    asked = sorted(site.id for site in totals.sites)
    fingerprint = totals.fingerprint()
    answered = sorted(answer.site for answer in answers)
    if any(answer.totals != fingerprint for answer in answers):
        problem = "a second-round file answers other totals than those of these first-round counts"
    elif len(set(answered)) < len(answered):
        problem = "one site's second round is there twice"
    elif asked != answered:
        problem = (
            f"the second round of {len(set(asked) - set(answered))} of the {len(asked)} sites is missing: "
            "each makes it with `likewire counts CORPUS --totals TOTALS`"
        )
    else:
        return
    raise InputError(problem, code="bad_counts")
