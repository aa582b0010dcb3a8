"""What is done for many texts or codes at once gives what doing it for each alone gives."""

import random

import numpy as np
import pytest

from likewire.methods.general import keywords, views
from likewire.model_file.bags import batches
from support import general, toy

PIECES = [
    *" ".join(toy.OWN_WORDS.values()).split(),
    *("The", "of", "volcanoes", "Zorblax", "zorblaxes", "1999", "83741", "x", "y" * 41, "internationalization"),
    *("ada@example.org", "https://example.org/orbit", "comet@", "a/b", "keel,mast", "\n", "\0"),
]
FOREIGN = ["café", "東京大学", "ภาษาไทย", "ﬁsh", "orbit\u00a0moon", "ΟΔΟΣ", "\ud800", "sail東京boat", "\u2026"]


def test_texts_get_the_same_codes_in_bulk_as_alone():
    rng = random.Random(0)
    model = general.model()
    texts = []
    for size in [0, 1, 15, 17, 39, 41, 200, 2100, 9000] * 3 + [rng.randrange(60) for _ in range(200)]:
        foreign_share = rng.choice([0, 0.02, 0.5])
        texts.append(" ".join(rng.choice(FOREIGN if rng.random() < foreign_share else PIECES) for _ in range(size)))
    texts += ["the " * 1999 + "comet orbit", "." * 50_000 + "comet"]
    alone = [model.encode(text) for text in texts[:-1]] + [model.encode("comet")]
    numbers = keywords.Numbers(model.vocabulary, model.vocabulary.denied([]))
    plain, bulk = (keywords.choose(texts, numbers, 32, in_bulk) for in_bulk in (False, True))
    assert np.array_equal(plain, bulk)
    assert model.encode_many(texts) == alone
    assert model.encode_many(texts[-100:-2] * 30) == alone[-100:-2] * 30  # more than a batch has rows for
    assert alone[-2] == alone[-1]


def test_batches_end_at_their_number_of_texts_or_once_they_are_large():
    texts = ["a"] * 5 + ["a" * 400_000, "", "a" * 300_000, "a" * 300_000, "a"]
    assert [len(batch) for batch in batches(texts, 4)] == [4, 2, 2, 2]
    assert [text for batch in batches(texts) for text in batch] == texts


@pytest.mark.parametrize("size", [100, 239, 241, 1997])
@pytest.mark.parametrize("grid", [2, 64, 1 << 20])
def test_the_nearest_codes_are_those_above_the_edge(size, grid):
    likeness = (np.random.default_rng(size).integers(-grid, grid, (40, size)) / grid).astype(np.float32)
    likeness[0] = -np.abs(likeness[0])
    likeness[1].sort()
    likeness[2, 10:] = 0
    edges = np.sort(likeness)[:, -26, None].clip(0)
    columns, shortlisted = views._shortlist(likeness, 25)
    shares = views._nearest(shortlisted, 25)
    found = np.zeros_like(likeness)
    np.add.at(found, (np.arange(40)[:, None], columns), shares)
    assert np.array_equal(found, np.rint(likeness * (likeness > edges) * 512) / 512)
