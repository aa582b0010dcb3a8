"""The models, texts and profiles that every run draws on.

There are few, so that streams and bound profiles recur. Each is then worked out once in a process, for all its runs.
"""

import json
import random
from functools import cache

import numpy as np

from likewire.methods.general import layout
from likewire.methods.general.codec import BACKGROUND_CODES, DIMENSIONS
from likewire.methods.general.stream import GeneralStream
from likewire.model import Model
from likewire.model_file.container import model_id
from likewire.profile import Profile
from support import toy
from tools.starter import english

TOPICS = ("sport/sailing", "home/baking", "science/space")
INTERESTS = [(0,), (1,), (0, 2), (1, 2)]  # they overlap, so that some matches hold through an edit
TEXTS = [toy.text(topic, 2000 + number) for number, topic in enumerate([*TOPICS, TOPICS[0]])]


def _general_model():
    """The words of one toy topic have vectors that lie close together."""
    rng = np.random.default_rng(0)
    groups = [words.split() for words in toy.OWN_WORDS.values()]
    groups += [[f"filler{letter}{other}" for other in "abcdefghijkl"] for letter in "abcdefghijklmnopqrst"]
    words = [word for group in groups for word in group]
    centres = np.repeat(rng.normal(0, 2, (len(groups), DIMENSIONS)), [len(group) for group in groups], axis=0)
    halves = (centres + rng.normal(0, 2, centres.shape)).round().clip(-7, 7).astype(np.int8) + 8
    low, high = np.split(halves.astype(np.uint8), 2, axis=1)
    background = np.full((BACKGROUND_CODES, layout.MOST_KEYWORDS), -1, "<i4")
    for number, row in enumerate(background):
        fillers = groups[len(toy.TOPICS) + number % 20]
        row[:8] = [words.index(word) for word in random.Random(number).sample(fillers, 8)]
    parts = {
        "vocabulary": "\n".join(words).encode(),
        "appeal": bytes([255]) * len(words),
        "irregular": b"mice mouse",
        "weights": bytes([64]) * len(words),
        "vectors": (low | high << 4).tobytes(),
        "background": background.tobytes(),
    }
    rules = {"plurals": english.PLURALS, "inflections": english.INFLECTIONS, "suffixes": english.SUFFIXES}
    settings = {"hashed_appeal": 1, "hashed_weight": 1, **rules}
    return Model.create(parts, method="general", language="en", budget=20, topics=[], settings=settings)


@cache
def models():
    """By id: two trained ones, and one that learns streams."""
    return {model.id: model for model in (toy.model(), toy.model(first=100), _general_model())}


@cache
def code(model, text):
    return models()[model].encode(text)


@cache
def profile(model, interests):
    examples = [text for number in interests for text in toy.texts(TOPICS[number], 3)]
    return models()[model].profile(examples, strictness="many").to_dict()


_stream = cache(GeneralStream.from_bytes)
_from_dict = Profile.from_dict


@cache
def _bound(data, model, stream):
    return _from_dict(json.loads(data), model, stream)


def share_between_runs(patch):
    patch.setattr(Model, "assemble", lambda manifest, parts: models()[model_id(manifest)])
    patch.setattr(GeneralStream, "from_bytes", _stream)
    patch.setattr(Profile, "from_dict", lambda data, model, stream=None: _bound(json.dumps(data), model, stream))
