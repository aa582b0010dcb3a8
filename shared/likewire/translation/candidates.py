"""The first step: every English phrase that each word of a query may stand for."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from likewire.text.tokens import tokens
from likewire.translation.dictd import headword
from likewire.translation.freedict import Dictionary
from likewire.translation.language import Language
from likewire.translation.usage import Usage, unaccented

PER_CHANGE = 0.3  # what a guess at a headword keeps of its weight with each change to the word
PER_EXTRA_WORD = 0.3  # a translation of several words is mostly an explanation
LIKENESS = 0.8  # how near a word of the collection must be to count as the same name or loanword
LIKELY = 0.3  # a word is not split if the collection has a candidate of this weight
SHORTEST_PART = 3

Weights = dict[str, float]


@dataclass(frozen=True)
class Candidate:
    words: tuple[str, ...]
    stems: tuple[str, ...]
    weight: float  # the slot's likeliest has 1


@dataclass(frozen=True)
class Slot:
    """A word, phrase or part of a compound in the query, with its candidates, the likeliest first."""

    source: str
    candidates: tuple[Candidate, ...]

    def reweighed(self, factors: list[float]) -> "Slot":
        """Each weight times its factor. A factor of 0 drops a candidate, unless that would drop them all."""
        weights = [each.weight * factor for each, factor in zip(self.candidates, factors, strict=True)]
        if not any(weights):
            return self
        kept = [replace(each, weight=w / max(weights)) for each, w in zip(self.candidates, weights, strict=True) if w]
        return Slot(self.source, tuple(sorted(kept, key=lambda each: -each.weight)))


class CandidateFinder:
    def __init__(self, language: Language, dictionary: Dictionary, usage: Usage) -> None:
        self.language = language
        self.dictionary = dictionary
        self.usage = usage
        self._headwords = lru_cache(maxsize=50_000)(self._find_headwords)
        self._word_slots = lru_cache(maxsize=10_000)(self._find_word_slots)

    def slots(self, query: str) -> list[Slot]:
        found: list[Slot] = []
        for clause in re.split(r"[,;:.?!](?!\d)", unicodedata.normalize("NFKC", query)):
            words = tokens(clause)
            for phrase, weights in self._phrases(clause, words):
                found.append(self._slot(phrase, weights))
            for word in words:
                if word not in self.language.stop_words:
                    found += self._word_slots(word)
        return [slot for slot in {slot.source: slot for slot in found}.values() if slot.candidates]

    def _phrases(self, clause: str, words: list[str]) -> Iterator[tuple[str, Weights]]:
        """Headwords that span several words: set phrases, hyphenated words, and verbs whose particle came loose."""
        for joined in re.findall(r"\b\w+(?:-\w+)+", clause):
            yield joined.lower(), self._translations({headword(joined): 1})
        for start, first in enumerate(words):
            for phrase in (words[start : start + 2], words[start : start + 3]):
                if len(phrase) > 1 and not {first, phrase[-1]} & self.language.stop_words:
                    rest = " ".join(phrase[1:])
                    forms = {first, *(lemma for lemma, changes in self.language.lemmas(first) if changes <= 2)}
                    yield " ".join(phrase), self._translations({f"{form} {rest}": 1 for form in sorted(forms)})
        if words and words[-1] in self.language.particles:
            written = set(clause.split())
            for verb in words[:-1]:
                if len(verb) > 2 and verb in written:  # in lower case, so not a noun
                    guesses = self._headwords(words[-1] + verb) | self._framed(f"{verb} {words[-1]}", 1)
                    yield f"{verb} {words[-1]}", self._translations(guesses)

    def _find_word_slots(self, word: str) -> list[Slot]:
        if any(map(str.isdigit, word)):
            return [self._slot(word, {word: 1, re.sub(r"\D+$", "", word): 1})]
        headwords = self._headwords(word)
        weights = self._translations(headwords)
        for name, weight in self._names(word, bool(headwords)).items():
            weights[name] = weights.get(name, 0) + weight
        whole = self._slot(word, weights)
        is_stop_word = headwords and not whole.candidates
        if is_stop_word or any(self.usage.count(each.stems) and each.weight > LIKELY for each in whole.candidates):
            return [whole]
        parts = [self._slot(part, self._part_weights(part)) for part in self._parts(word)]
        known = [any(self.usage.count(each.stems) for each in part.candidates) for part in parts]
        may_be_name = not whole.candidates and not (known and all(known))
        return [self._slot(word, {word: 1}) if may_be_name else whole, *parts]

    def _find_headwords(self, word: str) -> Weights:
        """The headwords that a word may be a form of. Guesses far worse than the best are left out."""
        changes: Weights = {}
        for lemma, count in sorted(set(self.language.lemmas(word)), key=lambda guess: (-guess[1], guess[0])):
            changes |= self._framed(lemma, count)
        fewest = min(changes.values(), default=0)
        return {lemma: PER_CHANGE ** (count - fewest) for lemma, count in changes.items() if count <= fewest + 2}

    def _framed(self, lemma: str, value: float) -> Weights:
        return {each: value for frame in self.language.frames if (each := frame.format(lemma)) in self.dictionary}

    def _translations(self, headwords: Weights) -> Weights:
        """English phrases, with weights up to 1."""
        weights: Weights = {}
        for lemma, likelihood in headwords.items():
            for phrase, weight in self.dictionary.translations(lemma):
                weights[phrase] = weights.get(phrase, 0) + weight * likelihood
        most = max(weights.values(), default=1)
        return {phrase: weight / most for phrase, weight in weights.items()}

    def _names(self, word: str, in_dictionary: bool) -> Weights:
        """The collection's words that are this one: the same name, less any suffix, or the same loanword."""
        found: Weights = {}
        for lemma, changes in self.language.lemmas(word):
            for form in (lemma, unaccented(lemma)):
                if form in self.usage.words and (not changes or len(form) > 3):
                    found[form] = max(found.get(form, 0), (PER_CHANGE if in_dictionary else 0.8) ** changes)
        if len(word) > 4 and word not in found:
            roots = {lemma for lemma, changes in self.language.lemmas(word) if changes <= 2 and word.startswith(lemma)}
            for root in sorted(roots | {word}):
                for old, new in self.language.spellings:
                    root = root.replace(old, new)
                for other, likeness in self.usage.spelled_like(root) if len(root) > 4 else ():
                    if likeness >= LIKENESS:
                        found[other] = max(found.get(other, 0), likeness**4 * (0.6 if in_dictionary else 1))
        return found

    def _part_weights(self, part: str) -> Weights:
        return self._translations(self._headwords(part)) | ({part: 1} if part in self.usage.words else {})

    def _parts(self, word: str) -> list[str]:
        """A compound's parts: as few as can be, and of those splits the one whose parts are the commonest words."""
        best: dict[int, tuple[float, list[str]]] = {0: (0, [])}  # by where the next part starts
        for start in range(len(word)):
            for end in range(start + SHORTEST_PART, len(word) + 1) if start in best else ():
                part = word[start:end]
                last = end == len(word)
                if part == word or not (cost := self._part_cost(part, last)):
                    continue
                split = (best[start][0] + cost, [*best[start][1], part])
                for joint in ("",) if last else self.language.joints:
                    if word.startswith(joint, end) and (last or end + len(joint) < len(word)):
                        best[end + len(joint)] = min(best.get(end + len(joint), split), split)
        parts = best.get(len(word), (0, []))[1]
        return parts if len(parts) <= len(word) / 3.5 else []

    def _part_cost(self, part: str, last: bool) -> float:
        """0 for what is no word. Only the last part inflects; another may have lost its ending (Schul-, Fahr-)."""
        if part in self.language.stop_words:
            return 0
        if part in self.dictionary:
            return 1 + 1 / (len(part) + len(self.dictionary.translations(part)))
        if len(part) > SHORTEST_PART and (part in self.usage.words or self._headwords(part if last else part + "e")):
            return 1.5
        return 0

    def _slot(self, source: str, weights: Weights) -> Slot:
        """Phrases with the same stems are one candidate."""
        totals: dict[tuple[str, ...], float] = defaultdict(float)
        spelled: dict[tuple[str, ...], tuple[str, ...]] = {}
        for phrase, weight in sorted(weights.items(), key=lambda item: -item[1]):
            words = self.usage.stems.words(phrase)
            stems = tuple(self.usage.stems.of_words(words))
            totals[stems] += weight * PER_EXTRA_WORD ** max(len(stems) - 1, 0)
            spelled.setdefault(stems, tuple(map(self.usage.spelling, words, stems)))
        if totals and max(totals, key=totals.__getitem__) == () and source not in self.usage.words:
            return Slot(source, ())  # its usual translation is a stop word
        candidates = tuple(Candidate(spelled[stems], stems, weight) for stems, weight in totals.items() if stems)
        return Slot(source, candidates).reweighed([1.0] * len(candidates))
