"""The starter on the toy corpus, and the streams of a server."""

import base64
import random
from functools import cache

import pytest

import likewire
from likewire.messages.pages import CodePage
from likewire.methods.general.stream import GeneralStream
from support import toy

VOLCANO = "The volcano erupted, and lava and ash poured from its crater."
ERUPTION = "Lava and ash poured from the crater as the volcano erupted again."
RATES = "The central bank raised interest rates, and bond markets fell on fears of inflation."


def model():
    return likewire.Model.starter()


@cache
def texts(count, first=0):
    """On the toy topics in turn, each with a code of its own."""
    found = {}
    for seed in range(first, first + count):
        rng = random.Random(seed)
        words = rng.sample(toy.OWN_WORDS[toy.TOPICS[seed % len(toy.TOPICS)]].split(), 7)
        words += rng.sample(" ".join(toy.OWN_WORDS.values()).split(), 2)
        found[f"d{seed}"] = " ".join(words)
    return found


def codes(documents):
    return set(model().encode_many(list(documents.values())))


def code_of(notification):
    return base64.b64decode(notification["code"])


def stream_of(caller, name="current"):
    answer = caller.http.get(f"/v1/streams/{name}")
    assert answer.status_code == 200, answer.text
    return GeneralStream.from_bytes(answer.content, caller.model or model())


def batches(caller):
    """Every live batch of the space."""
    found, params = [], {}
    while (page := CodePage.from_bytes(caller.http.get("/v1/codes", params=params).content)).batches:
        found += page.batches
        params = {"after": page.cursor}
    return found


def matched_by_the_library(caller, subscription):
    """Each matching document with its stream and score, from what a device can fetch."""
    stored, found = caller.call("GET", f"/v1/subscriptions/{subscription}", 200)["profile"], []
    streams = {}
    for batch in batches(caller):
        if batch.stream not in streams:
            streams[batch.stream] = stream_of(caller, batch.stream)
        stream, own = streams[batch.stream], batch.column("codes")
        profile = likewire.Profile.from_dict(stored, stream.model, stream=stream)
        for item, matches, score in zip(batch.items(), profile.matches(own), profile.scores(own), strict=True):
            if matches:
                found.append((item.id, batch.stream, pytest.approx(float(score), abs=1e-3)))
    return found


def told(notifications):
    return [(each["document"], each["stream"], each["score"]) for each in notifications]
