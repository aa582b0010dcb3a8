"""The steps that choose among candidates. Each takes a query's slots, and returns them with new weights."""

import math
from collections import defaultdict
from itertools import product

from likewire.translation.candidates import Candidate, Slot
from likewire.translation.usage import Usage
from likewire.wikipedia.index import WikipediaIndex

REACH = 12  # slots on either side that count as a slot's context, about a sentence
MOST_CANDIDATES = 12
COUNT_POWER = 0.2
BIGRAM_LOSER = 0.5
LINK_LOSER = 0.5
PASSAGE_POWER = 0.5
TOP_WORDS = 3

Scores = list[list[float]]  # by slot, and then candidate


def _context(slots: list[Slot], place: int) -> list[int]:
    return [other for other in range(max(place - REACH, 0), min(place + REACH + 1, len(slots))) if other != place]


def _favour_best(slot: Slot, scores: list[float], loser: float) -> Slot:
    """The thesis drops all but the best. A small collection's evidence is thin, so here the rest only lose weight."""
    best = max(scores)
    return slot.reweighed([loser + (1 - loser) * score / best for score in scores]) if best else slot


def by_vocabulary(slots: list[Slot], usage: Usage) -> list[Slot]:
    """Drop what the collection never says, and lean to what it often says."""
    known = (slot.reweighed([usage.count(each.stems) ** COUNT_POWER for each in slot.candidates]) for slot in slots)
    return [Slot(slot.source, slot.candidates[:MOST_CANDIDATES]) for slot in known]


def bigram_scores(slots: list[Slot], place: int, usage: Usage) -> list[float]:
    """Sw: the highest probability that a candidate follows, or is followed by, a candidate of another slot."""
    others = [each.stems for other in _context(slots, place) for each in slots[other].candidates]
    return [
        max(
            (
                max(usage.follows(other[-1], own[0]), usage.follows(own[-1], other[0]))
                for other in others
                if not set(own) & set(other)
            ),
            default=0,
        )
        for own in (each.stems for each in slots[place].candidates)
    ]


def by_bigrams(slots: list[Slot], usage: Usage) -> list[Slot]:
    return [_favour_best(slot, bigram_scores(slots, place, usage), BIGRAM_LOSER) for place, slot in enumerate(slots)]


def _link_scores_within(slots: list[Slot], index: WikipediaIndex) -> Scores:
    """For each candidate, Sc = Lc · Fc / (1 + Mc) of the best article that it names, alone or with a neighbour.

    Fc slots name the article c, Lc other slots name an article that is linked with c, and Mc of the query's
    articles share a title word with c.
    """
    mentions: list[tuple[int, int, Candidate]] = []
    title_words: dict[int, set[str]] = {}
    for place in range(len(slots)):
        for span in (slots[place : place + size] for size in (1, 2) if place + size <= len(slots)):
            for phrase in product(*(slot.candidates for slot in span)):
                stems = [stem for each in phrase for stem in each.stems]
                for article in index.articles_with_stems(stems):
                    title_words.setdefault(article, set()).update(stems)
                    mentions += [(article, place + offset, each) for offset, each in enumerate(phrase)]
    places: dict[int, set[int]] = {article: set() for article in title_words}
    for article, place, _ in mentions:
        places[article].add(place)

    def score(article: int) -> float:
        others = [other for other in places if other != article]
        linked = {place for other in others if index.linked(article, other) for place in places[other]}
        rivals = sum(bool(title_words[other] & title_words[article]) for other in others)
        return len(linked - places[article]) * len(places[article]) / (1 + rivals)

    scores = {article: score(article) for article in places}
    best: dict[tuple[int, Candidate], float] = {}
    for article, place, each in mentions:
        best[place, each] = max(best.get((place, each), 0), scores[article])
    return [[best.get((place, each), 0) for each in slot.candidates] for place, slot in enumerate(slots)]


def link_scores(slots: list[Slot], index: WikipediaIndex) -> Scores:
    """A long query is scored in stretches, since every pair of a stretch's articles is looked up."""
    stretches = (slots[start : start + 2 * REACH] for start in range(0, len(slots), 2 * REACH))
    return [scores for stretch in stretches for scores in _link_scores_within(stretch, index)]


def by_links(slots: list[Slot], scores: Scores) -> list[Slot]:
    return [_favour_best(*each, LINK_LOSER) for each in zip(slots, scores, strict=True)]


def word_ranks(slots: list[Slot], scores: Scores) -> dict[tuple[str, ...], float]:
    """Rw, by a candidate's stems: the sum of Sc over the slots in which its article has the highest."""
    ranks: dict[tuple[str, ...], float] = defaultdict(float)
    for slot, own in zip(slots, scores, strict=True):
        for each, score in zip(slot.candidates, own, strict=True):
            if score == max(own) > 0:
                ranks[each.stems] += score
    return dict(ranks)


def by_ranks(slots: list[Slot], ranks: dict[tuple[str, ...], float]) -> list[Slot]:
    """The top words get full weight, so that they are kept beside what the other steps chose."""
    top = sorted(ranks, key=lambda stems: -ranks[stems])[:TOP_WORDS]
    return [slot.reweighed([1 / each.weight if each.stems in top else 1 for each in slot.candidates]) for slot in slots]


def by_passages(slots: list[Slot], usage: Usage) -> list[Slot]:
    """Favour the candidates that share a passage with the other slots' candidates, the rarer those the more.

    Most pairs of words that belong together never stand side by side in a collection, so bigrams miss them.
    """
    passages = [[usage.passages_with(each.stems) for each in slot.candidates] for slot in slots]
    evidence: list[dict[int, float]] = []
    for slot, found in zip(slots, passages, strict=True):
        strongest: dict[int, float] = {}
        for each, own in zip(slot.candidates, found, strict=True):
            strength = math.log1p(each.weight * usage.passage_count / (len(own) + 1) / 4)
            strongest |= {passage: strength for passage in own if strength > strongest.get(passage, 0)}
        evidence.append(strongest)

    chosen = []
    for place, slot in enumerate(slots):
        context = [evidence[other] for other in _context(slots, place)]
        support = {passage: sum(other.get(passage, 0) for other in context) for passage in evidence[place]}
        best = [max((support[passage] for passage in own), default=0) for own in passages[place]]
        chosen.append(slot.reweighed([math.exp(PASSAGE_POWER * (each - max(best))) for each in best]))
    return chosen
