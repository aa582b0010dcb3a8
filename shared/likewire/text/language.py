"""Which language a text is in, and whether that is the one that a model has, or is about to be given."""

from collections.abc import Sequence
from functools import cache
from itertools import zip_longest
from typing import Any, Protocol

from likewire.text.stems import primary_language, usual_tag
from likewire.text.tokens import tokens

# The starter knows over 0.85 of most English texts' words, about 0.6 of German ones' and 0.7 of Spanish ones'.
_LEAST_GENERAL = 0.75
_LEAST_TRAINED = 0.7
_FEWEST_WORDS = 10  # a general model hashes what it does not list, so a few rare names are no trouble
_SAMPLE = 50
_CHARACTERS = 20_000

# The detector gives no English document of ten corpora a chance this low, and 99 in 100 German or Spanish sentences.
_RULED_OUT = 0.001
_DETECTED_CHARACTERS = 600
_SURELY_GENERAL = 0.9  # a text so well known is not worth loading the detector for
_USUAL_ODDS = 10  # for the language that a source declares, or else the space's first
_NO_LANGUAGE = "zxx"
_DETECTOR_TAGS = {"nb": ("no", "nn"), "fil": ("tl",), "sh": ("hr", "sr", "bs"), "zh": ("zh", "yue", "wuu")}

# English prose has over a tenth.
_ENGLISH = {"the", "of", "and", "to", "with"}
_LEAST_ENGLISH = 0.02


class WordCoverage(Protocol):
    @property
    def language(self) -> str: ...
    @property
    def trained(self) -> bool: ...
    def coverage(self, text: str) -> float: ...


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _middle(text: str) -> str:
    return text[max(0, min(len(text), _CHARACTERS) - _DETECTED_CHARACTERS) // 2 :][:_DETECTED_CHARACTERS]


def _detect(text: str, languages: Sequence[str]) -> tuple[dict[str, float], str | None]:
    """The chance of each of these languages, and the text's own if it is surely none of them."""
    ranked: dict[str, float] = dict(_detector().rank(text))
    chances = {own: sum(ranked.get(tag, _RULED_OUT) for tag in _DETECTOR_TAGS.get(own, (own,))) for own in languages}
    likeliest = next(iter(ranked))
    return chances, likeliest if sum(chances.values()) < _RULED_OUT and likeliest != _NO_LANGUAGE else None


def foreign_language(model: WordCoverage, text: str) -> str | None:
    """The text's language, if that is surely not the model's, and the model lacks many of its words."""
    if model.coverage(_middle(text)) >= (_LEAST_TRAINED if model.trained else _SURELY_GENERAL):
        return None
    return _detect(_middle(text), [usual_tag(model.language)])[1]


def detected_languages(texts: Sequence[str], languages: Sequence[str], hints: Sequence[str] = ()) -> list[str | None]:
    """For each text the likeliest of these languages, or None if it is surely in another. A lone one takes all."""
    if len(languages) == 1:
        return [languages[0]] * len(texts)
    detected = []
    for text, hint in zip_longest(texts, map(usual_tag, hints), fillvalue=""):
        chances, foreign = _detect(_middle(text), languages)
        chances[hint if hint in chances else languages[0]] *= _USUAL_ODDS
        detected.append(None if foreign else max(chances, key=chances.__getitem__))
    return detected


def coverage_warning(model: WordCoverage, examples: Sequence[object]) -> str | None:
    """What to tell someone whose examples have too many words that the model lacks."""
    texts = [example for example in examples if isinstance(example, str)]
    sample = [text[:_CHARACTERS] for text in texts[:: max(1, len(texts) // _SAMPLE)]]
    if foreign := next(filter(None, (foreign_language(model, text) for text in sample)), None):
        return f"examples in the language {foreign!r} are left out, since the model's is {model.language!r}"
    if not sample or (not model.trained and sum(len(text.split()) for text in sample) < _FEWEST_WORDS):
        return None
    coverage = sum(map(model.coverage, sample)) / len(sample)
    if coverage >= (_LEAST_TRAINED if model.trained else _LEAST_GENERAL):
        return None
    return (
        f"the model knows only {coverage:.0%} of the examples' words, so its matches will be poor. "
        f"Its language is {model.language!r}; `likewire train` makes one from documents like yours."
    )


def is_wrongly_english(texts: Sequence[str], language: str) -> bool:
    """English is the default. Under the wrong language, profiles of English models are bound to the new one."""
    words = tokens(" ".join(text[:1000] for text in texts[:: 1 + len(texts) // 200]))
    return primary_language(language) == "en" and sum(word in _ENGLISH for word in words) < _LEAST_ENGLISH * len(words)


def split_languages(*lists: str | None) -> list[str]:
    """The tags in lists such as `en,de`."""
    return list(dict.fromkeys(usual_tag(tag) for each in lists for tag in (each or "").replace(",", " ").split()))
