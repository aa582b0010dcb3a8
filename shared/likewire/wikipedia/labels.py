"""From each document's ranked categories to one label each, few and large enough to train on."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath

from likewire.progress import Progress, silent
from likewire.text.document import Document
from likewire.wikipedia.categories import Categoriser

MOST_TOPICS = 100
FEWEST_DOCUMENTS = 5
RANKED = 20
_LONGEST_TITLE = 255

Ranking = list[tuple[str, float]]


def own_names(document: Document) -> set[str]:
    """What a document that is itself a Wikipedia article may be called: its id, file name, title or first line."""
    first_line = document.text.lstrip()[: _LONGEST_TITLE + 1].partition("\n")[0]
    file = PurePath(document.id)
    return {document.id, file.name, file.stem, document.title, first_line} - {""}


def rank_categories(
    documents: Sequence[Document], categoriser: Categoriser, most: int = RANKED, progress: Progress = silent
) -> list[Ranking]:
    rankings = []
    for done, document in enumerate(documents, 1):
        rankings.append(categoriser.categories(document.text, own_names(document), most))
        progress("Finding categories", done, len(documents))
    return rankings


def _discounted(rankings: Sequence[Ranking]) -> list[list[str]]:
    """Each document's categories, with those set back that score everywhere because their titles are common words."""
    totals = [sum(score for _, score in ranking) for ranking in rankings]
    shares = [{name: score / total for name, score in own} for own, total in zip(rankings, totals, strict=True)]
    everywhere: dict[str, float] = defaultdict(lambda: 1)
    for own in shares:
        for name, share in own.items():
            everywhere[name] += share
    return [sorted(own, key=lambda name: -own[name] / math.sqrt(everywhere[name])) for own in shares]


def choose_labels(rankings: Sequence[Ranking], most_topics: int = MOST_TOPICS) -> list[str | None]:
    """Each document's best category that is left after a run-off, or None.

    Wikipedia has more categories than a collection has documents. So while there are too many, or one is too small
    to learn from, the smallest is struck out and its documents move on to their next choice.
    """
    fewest = min(FEWEST_DOCUMENTS, len(rankings) // 20)
    choices = [iter(names) for names in _discounted(rankings)]
    labels = [next(own, None) for own in choices]
    members = defaultdict(list)
    for document, label in enumerate(labels):
        if label is not None:
            members[label].append(document)
    queue = sorted((len(documents), label) for label, documents in members.items())
    while queue and (len(members) > most_topics or queue[0][0] < fewest):
        size, label = heapq.heappop(queue)
        if size < len(members[label]):  # it has grown since it was queued
            heapq.heappush(queue, (len(members[label]), label))
            continue
        for document in members.pop(label):
            labels[document] = following = next((name for name in choices[document] if name in members), None)
            if following is not None:
                members[following].append(document)
    return labels
