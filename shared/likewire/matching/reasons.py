"""Why a code matched, in words."""

from typing import NamedTuple

from likewire.matching.interest import Interest
from likewire.matching.scoring import look_up
from likewire.model.model import Model
from likewire.model.resolved import ADDED, Resolved


class Reason(NamedTuple):
    interest: str
    topics: list[str]  # the document's, best first
    keywords: list[str]  # those that the document shares with the interest, weightiest first
    added: list[str]  # shared ones that the document lacks, and that extension gave it


def reason(model: Model, interest: Interest, resolved: Resolved, row: int) -> Reason:
    span, readable = slice(*resolved.starts[row : row + 2].tolist()), model.vocabulary.readable
    weights = look_up(interest.words, interest.word_weights, resolved.words[span]).tolist()
    keywords = zip(weights, resolved.words[span].tolist(), resolved.marks[span].tolist(), strict=True)
    shared = sorted((-weight, word, mark) for weight, word, mark in keywords if weight > 0)
    topics = zip(resolved.topics[row].tolist(), resolved.confidences[row].tolist(), strict=True)
    return Reason(
        interest.name,
        list(dict.fromkeys(model.topics[topic] for topic, confidence in topics if topic >= 0 and confidence)),
        [readable[word] for _, word, mark in shared if mark < ADDED],
        [readable[word] for _, word, mark in shared if mark >= ADDED and interest.extend],
    )
