"""From the table to a model's parts."""

import numpy as np

from likewire.methods.general import layout
from likewire.methods.general.codec import BACKGROUND_CODES, DIMENSIONS
from likewire.methods.general.method import FIRST_SPAN
from likewire.model import Model
from likewire.text.stop_words import STOP_WORDS
from likewire.text.tokens import tokens
from tools.starter import english
from tools.starter.table import Table

RARE = 1.5e-6  # a word this rare has three quarters of its appeal, since few other documents will have it
APPEALS = np.rint(3 * (255 / 3) ** np.linspace(0, 1, 15))  # few, so that a small device keeps one in four bits
USUAL_APPEAL = 120
HASHED_APPEAL = 29
USUAL_WEIGHT = 64
HASHED_WEIGHT = 80
# Words are in alphabetical order within each of these spans, so that a device can count a word's number out.
SPAN_ENDS = tuple(FIRST_SPAN << doublings for doublings in range(7))
STEP = 0.40  # between a vector's values, in standard deviations. A smaller one packs worse


def model_of(table: Table, irregular: dict[str, set[str]], background: list[str]) -> Model:
    counting = np.array([word not in STOP_WORDS for word in table.words])
    liking = table.weights * (0.5 + 0.5 * table.frequencies / (table.frequencies + RARE))
    appeal = APPEALS[np.abs(np.log(USUAL_APPEAL * liking[:, None] / APPEALS)).argmin(1)] * counting
    order = _order(table.words, table.frequencies * np.minimum(appeal / USUAL_APPEAL, 1) ** 2)
    listed = set(table.words)
    forms = [
        " ".join([form, *sorted(bases & listed)])
        for form, bases in sorted(irregular.items())
        if bases & listed and tokens(form) == [form]
    ]
    parts = {
        "vocabulary": "\n".join(table.words[word] for word in order).encode(),
        "appeal": appeal[order].astype(np.uint8).tobytes(),
        "irregular": "\n".join(forms).encode(),
        "weights": np.rint(USUAL_WEIGHT * np.sqrt(table.weights[order])).clip(1, 255).astype(np.uint8).tobytes(),
        "vectors": _packed(table.vectors[order]),
    }
    settings = {
        "hashed_appeal": HASHED_APPEAL,
        "hashed_weight": HASHED_WEIGHT,
        "plurals": english.PLURALS,
        "inflections": english.INFLECTIONS,
        "suffixes": english.SUFFIXES,
    }
    model = Model.create(parts, method="general", language="en", budget=20, topics=[], settings=settings)
    words = layout.read(model.encode_many(background[:BACKGROUND_CODES]), model.budget).words
    return model.revised({"background": words.astype("<i4").tobytes()})


def _order(words: list[str], chances: np.ndarray) -> list[int]:
    """The words that codes hold most often get the lowest numbers, which are the cheapest."""
    spans = np.split(np.argsort(-chances, kind="stable"), SPAN_ENDS)
    return [word for span in spans for word in sorted(span.tolist(), key=lambda word: words[word].encode())]


def _packed(vectors: np.ndarray) -> bytes:
    """A random rotation gives every number the same spread, so that one step suits all."""
    rotation = np.linalg.qr(np.random.default_rng(0).standard_normal((DIMENSIONS, DIMENSIONS)))[0]
    halves = (np.rint(vectors @ rotation * DIMENSIONS**0.5 / STEP).clip(-7, 7) + 8).astype(np.uint8)
    return (halves[:, : DIMENSIONS // 2] | halves[:, DIMENSIONS // 2 :] << 4).tobytes()
