"""From a table of words to a general model's file."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from likewire.methods.general import layout
from likewire.methods.general.codec import BACKGROUND_CODES, DIMENSIONS, GeneralCodec
from likewire.methods.general.method import FIRST_SPAN
from likewire.model_file.file import ModelFile
from likewire.model_file.ragged import Array
from likewire.model_file.vocabulary import NOTHING

LISTED = 120_000
RARE = 1.5e-6  # a word this rare has three quarters of its appeal, since few other documents will have it
APPEALS = np.rint(3 * (255 / 3) ** np.linspace(0, 1, 15))  # few, so that a small device keeps one in four bits
USUAL_APPEAL = 120
HASHED_APPEAL = 29
USUAL_WEIGHT = 64
HASHED_WEIGHT = 80
# Words are in alphabetical order within each of these spans, so that a device can count a word's number out.
SPAN_ENDS = tuple(FIRST_SPAN << doublings for doublings in range(7))
STEP = 0.40  # between a vector's values, in standard deviations. A smaller one packs worse


class WordTable(NamedTuple):
    words: list[str]
    frequencies: Array
    vectors: Array  # of length 1, with the same spread in every dimension
    weights: Array  # 1 is usual
    counting: Array  # false for a stop word


def unit(rows: Array) -> Array:
    scaled: Array = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)
    return scaled


def packed_model(
    table: WordTable, language: str, endings: Mapping[str, Any], irregular: Sequence[str], background: Sequence[str]
) -> ModelFile:
    """`endings` has the settings `plurals`, `inflections` and `suffixes`."""
    liking = table.weights * (0.5 + 0.5 * table.frequencies / (table.frequencies + RARE))
    appeal = APPEALS[np.abs(np.log(USUAL_APPEAL * liking[:, None] / APPEALS)).argmin(1)] * table.counting
    order = _order(table.words, table.frequencies * np.minimum(appeal / USUAL_APPEAL, 1) ** 2)
    halves = (np.rint(table.vectors[order] * DIMENSIONS**0.5 / STEP).clip(-7, 7) + 8).astype(np.uint8)
    parts = {
        "vocabulary": "\n".join(table.words[word] for word in order).encode(),
        "appeal": appeal[order].astype(np.uint8).tobytes(),
        "irregular": "\n".join(irregular).encode(),
        "weights": np.rint(USUAL_WEIGHT * np.sqrt(table.weights[order])).clip(1, 255).astype(np.uint8).tobytes(),
        "vectors": (halves[:, : DIMENSIONS // 2] | halves[:, DIMENSIONS // 2 :] << 4).tobytes(),
    }
    settings = {"hashed_appeal": HASHED_APPEAL, "hashed_weight": HASHED_WEIGHT, **endings}
    model = ModelFile.create(parts, method="general", language=language, budget=20, topics=[], settings=settings)
    codes = GeneralCodec(model).encode(background[:BACKGROUND_CODES], NOTHING)
    return model.revised({"background": layout.read(codes, model.budget).words.astype("<i4").tobytes()})


def _order(words: list[str], chances: Array) -> list[int]:
    """The words that codes hold most often get the lowest numbers, which are the cheapest."""
    spans = np.split(np.argsort(-chances, kind="stable"), SPAN_ENDS)
    return [word for span in spans for word in sorted(span.tolist(), key=lambda word: words[word].encode())]
