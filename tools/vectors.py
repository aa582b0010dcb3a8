"""Writes the test vectors of docs/reference/formats.md: `python -m tools.vectors`.

A model that is already there is kept, so a change in training moves no vector. If this command changes a committed
file, the format has changed.
"""

import json
import random
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import likewire
from likewire.messages.batch import Batch, Item
from likewire.methods.general import keywords, layout
from likewire.methods.general.codec import BACKGROUND_CODES, DIMENSIONS
from likewire.methods.general.vocabulary import GeneralVocabulary
from likewire.methods.weighted import confidence
from likewire.methods.weighted.codec import WeightedCodec
from likewire.methods.weighted.weighing import weigh
from likewire.model import Model
from likewire.model_file.bags import count_words
from likewire.text.tokens import tokens
from tools.starter import english

FOLDER = Path(__file__).parents[1] / "docs" / "vectors"
MODELS = {
    "weighted": ("weighted", 20),
    "weighted-short": ("weighted", 12),
    "pks": ("pks", 20),
    "pks-short": ("pks", 6),
    "general": ("general", 20),
    "general-short": ("general", 11),
    "pks-several": ("pks", 12),
}
OPTIONS: dict[str, dict[str, Any]] = {"pks-several": {"topics_per_code": 3}}
LIST_SIZE = 300  # shorter than the vocabulary, as in a real model

SYLLABLES = {
    "land/hills": "ka ro mi tel van su",
    "land/towns": "bé lo gün ta ří pa",
    "sea/coast": "ка ро ми тел ван су",
    "sea/deep": "κα ρο μι τελ βαν σος",
    "sky": "山 川 日 月 星 雲",
}
TOKEN_TEXTS = (
    "",
    "Hello, World! It's 2-for-10 at snake_case.example",
    f"a bb {'c' * 40} {'d' * 41}",
    "Straße İSTANBUL Cafe\u0301 CAFÉ q\u0323uiet co\u00adoperate",
    "ﬁne Ｗｉｄｅ x² ½ Ⅻ 𝐁𝐨𝐥𝐝 Brand™s",
    "ΟΔΟΣ ΟΔΟΣ. σοφός ΟΔΟΣ\u00adΑ ΣΣ ςα",
    "Привет, МИР! Ёж",
    "مَرْحَبًا بالعـــالم שָׁלוֹם",
    "नमस्ते दुनिया। क्\u200dष",
    "東京タワーへ go語 𠀀𠀁 山",
    "ﾃﾞｰﾀ 한국어 \u1112\u1161\u11ab",
    "ภาษาไทย ก น้ำ",
    "one😀two\ufeffthree\u200bfour\x00five",
)
# Under the general method, which has rules for English endings.
LISTED = "volcano volcanic lava ash city box mouse mice run running stop leaf happy nation café cafe news new 3d"
STOP_WORDS = "the and of its it"
IRREGULAR = "mice mouse\nran run\nleaves leaf leave"
FORMS = (
    "Volcanoes, volcanic volcanism; mice, mouse; ran, running, stopped; leaves; happiness; nationalised; café, cafés"
)
GENERAL_TRIALS = (
    ("The volcanoes of Zorbia: lava, lava and 42 boxes, by ann@example.org", []),
    ("cities boxes news its ands 3d 3ds 1999 7up", []),
    ("zorb zorbs zorbss gas gass", []),
    ("the and of 1999", []),
    ("lava https://example.org/volcano?ash=1 city,<mouse@example.org>;é box:/leaf @", []),
    (f"lava {'ash-' * 20}city@example.org\u00a0mouse ash＠city", []),
    ("the " * 15 + "ash city " + "the " * 22 + "box leaf", []),
    ("ash " * 300 + "lava " * 260 + "the " * 1439 + "volcano mouse", []),
    ("山川" * 700 + " lava", []),
    (FORMS, []),
    *((FORMS, [word]) for word in ("volcano", "MICE", "run", "stop", "leaf", "happy", "nation", "cafe")),
    ("Zorbia, Zorbias, Zorbian and Quenby", ["zorbia"]),
)


class Language:
    """Made-up words. Each topic has its own, and a few quiet ones that only later cascade levels pick up."""

    def __init__(self) -> None:
        self.rng = random.Random(1)
        self.own = {topic: self._words(syllables, 60) for topic, syllables in SYLLABLES.items()}
        self.quiet = {topic: self._words(f"z{number} qu ix", 3) for number, topic in enumerate(SYLLABLES)}
        self.common = self._words("an de wo fi her ost", 90)

    def _words(self, syllables: str, count: int) -> list[str]:
        return ["".join(self.rng.choices(syllables.split(), k=self.rng.randint(2, 4))) for _ in range(count)]

    def text(self, topic: str, size: int, purity: float = 0.9) -> str:
        def word() -> str:
            if self.rng.random() < 0.5:
                return self.rng.choice(self.common) + self.rng.choice(["", "", "", "s"])
            return self.rng.choice(self.own[topic if self.rng.random() < purity else self.rng.choice(list(self.own))])

        noise = [quiet for words in self.quiet.values() for quiet in words if self.rng.random() < 0.2]
        return " ".join([*(word() for _ in range(size)), *noise])

    def corpus(self) -> tuple[list[str], list[str]]:
        texts = []
        for topic in self.own:
            texts += [self.text(topic, 50) for _ in range(45)]
            texts += [" ".join(self.quiet[topic] + self.rng.sample(self.common, 10)) for _ in range(15)]
        return texts, [topic for topic in self.own for _ in range(60)]

    def trials(self) -> Iterator[tuple[str, list[str]]]:
        """Texts, each with its deny-list."""
        hills = self.own["land/hills"]
        towns = self.own["land/towns"]
        yield f"{hills[4].title()} {hills[5]}, {hills[4]} {self.quiet['land/hills'][1]} stranger", []
        yield from (("", []), ("no word is known", []), (hills[2], []), (f"{hills[3]} " * 300 + towns[1], []))
        yield " ".join(f"{word}{'y' * (place % 8)}" for place, word in enumerate(hills[:16])), []
        for topic in self.own:
            yield " ".join(self.quiet[topic]), []
            yield from ((self.text(topic, size, purity), []) for size, purity in ((6, 0.5), (30, 0.1), (160, 0.7)))
            text = self.text(topic, 24) + " stranger unheard"
            yield text, [*text.upper().split()[:8], "Stranger"]


def general_model(language: Language, budget: int) -> Model:
    """Only its words and their appeal bear on a code, so the parts for matching are fillers."""
    made_up = [word for words in (language.common, *language.own.values()) for word in words]
    words = list(dict.fromkeys([*LISTED.split(), *STOP_WORDS.split(), *made_up]))
    appeals = random.Random(2).choices([11, 29, 52, 98, 255], k=len(words))
    background = np.full((BACKGROUND_CODES, layout.MOST_KEYWORDS), -1, "<i4")
    background[:, 0] = np.arange(BACKGROUND_CODES)
    parts = {
        "vocabulary": "\n".join(words).encode(),
        "appeal": bytes(0 if word in STOP_WORDS.split() else own for word, own in zip(words, appeals, strict=True)),
        "irregular": "\n".join(sorted(IRREGULAR.split("\n"))).encode(),
        "weights": bytes([64]) * len(words),
        "vectors": bytes(range(0x60, 0x60 + DIMENSIONS // 2)) * len(words),
        "background": background.tobytes(),
    }
    rules = {"plurals": english.PLURALS, "inflections": english.INFLECTIONS, "suffixes": english.SUFFIXES}
    settings = {"hashed_appeal": 29, "hashed_weight": 80, **rules}
    return Model.create(parts, method="general", language="en", budget=budget, topics=[], settings=settings)


def range_trials(model: Model) -> Iterator[tuple[str, list[str]]]:
    """So short a list fills one range of numbers. These hashed words lie in each of the others."""
    by_range: dict[int, str] = {}
    for token in (f"x{number}" for number in range(5000)):
        by_range.setdefault(int(layout.FIRSTS.searchsorted(model.vocabulary.find(token), "right")), token)
    found = [token for _, token in sorted(by_range.items())]
    yield from ((" ".join(some), []) for some in (found, found[5:], found[-1:]))


def general_steps(model: Model, text: str, deny: list[str]) -> dict[str, Any]:
    """The best words with their counts, to show where a port goes astray."""
    vocabulary = model.vocabulary
    assert isinstance(vocabulary, GeneralVocabulary)
    numbers = keywords.Numbers(vocabulary, vocabulary.denied(deny))
    words, counts = keywords.choose([text], numbers, layout.MOST_KEYWORDS)
    return {"words": words[words >= 0].tolist(), "counts": counts[words >= 0].tolist()}


def weighted_steps(model: Model, text: str, deny: list[str]) -> dict[str, Any]:
    """The weighted encoder's values on the way, to show where a port goes astray."""
    codec = model.codec
    assert isinstance(codec, WeightedCodec)
    bags = count_words(model.vocabulary, [text], model.vocabulary.denied(deny))
    weighed = weigh(bags, codec.rarity)
    if not len(weighed.words):
        return {}
    topics, confidences = confidence.best_two(*codec.read(weighed)[:2])
    places = codec.layout.read([model.encode(text, deny)])[3][0]
    return {
        "words": weighed.words.tolist(),
        "counts": bags.counts[: len(weighed.words)].tolist(),
        "weights": weighed.weights.tolist(),
        "length": float(weighed.lengths[0]),
        "total": int(weighed.totals[0]),
        "topics": topics[0].tolist(),
        "confidences": confidences[0].tolist(),
        "places": places[places >= 0].tolist(),
    }


def code_rows(name: str, model: Model, trials: list[tuple[str, list[str]]]) -> Iterator[dict[str, Any]]:
    steps = {"weighted": weighted_steps, "general": general_steps}.get(name)
    for text, deny in trials:
        code = model.encode(text, deny)
        row = {"model": f"{name}.model", "id": model.id, "text": text, "deny": deny, "code": code.hex()}
        yield row | model.explain(code)._asdict() | ({"steps": steps(model, text, deny)} if steps else {})


def batch_rows() -> Iterator[dict[str, Any]]:
    versions = (None, 0, 127, 128, 256, 1 << 16, 1 << 32)
    for items in (
        [Item("a1", b"\x00\x01\x05"), Item("b2", b"\x00")],
        [Item("é", b"\x01\x02", "hut-7", 3, "Tides ≈ 潮", "https://example.org/t", "A line."), Item("bb", b"\x03\x04")],
        [Item(f"{n:08}", bytes(range(n, n + 20)), version=versions[n % len(versions)]) for n in range(16)],
    ):
        model = "0123456789abcdef" * 2
        fields = [asdict(item) | {"code": (item.code or b"").hex()} for item in items]
        given = [{name: value for name, value in each.items() if value is not None} for each in fields]
        yield {"model": model, "items": given, "batch": Batch.of(items, model).to_bytes().hex()}


def files() -> dict[Path, str]:
    language = Language()
    corpus = language.corpus()
    trials = list(language.trials())
    codes: list[dict[str, Any]] = []
    for name, (method, budget) in MODELS.items():
        path = FOLDER / f"{name}.model"
        if not path.exists() and method == "general":
            general_model(language, budget).save(path)
        elif not path.exists():
            with patch("likewire.methods.weighted.training.keyword_lists.LIST_SIZES", (LIST_SIZE, LIST_SIZE)):
                likewire.train(*corpus, budget=budget, method=method, **OPTIONS.get(name, {})).save(path)
        model = Model.load(path)
        codes += code_rows(name, model, trials if model.trained else [*GENERAL_TRIALS, *range_trials(model), *trials])
    tables = {"tokens": [{"text": text, "tokens": tokens(text)} for text in TOKEN_TEXTS], "codes": codes}
    return {
        FOLDER / f"{name}.jsonl": "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        for name, rows in (tables | {"batches": list(batch_rows())}).items()
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, content in files().items():
        path.write_text(content, "utf-8")
