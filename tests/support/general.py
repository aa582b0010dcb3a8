"""The starter on the toy corpus, and the streams of a server."""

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
def _pool():
    rng = random.Random(0)
    found = []
    for topic in toy.TOPICS * 800:
        words = rng.sample(toy.OWN_WORDS[topic].split(), 7) + rng.sample(" ".join(toy.OWN_WORDS.values()).split(), 2)
        found.append(" ".join(words))
    return list(dict(zip(model().encode_many(found), found, strict=True)).values())


def texts(count, first=0):
    """By id. They are on the toy topics, and each has a code of its own."""
    return {f"d{number}": _pool()[number] for number in range(first, first + count)}


def codes(documents):
    return set(model().encode_many(list(documents.values())))


def subscribe(caller, examples, **fields):
    return caller.call("POST", "/v1/subscriptions", 201, json={"texts": examples, **fields})["id"]


@cache
def sailing():
    """A profile that matches some of `texts` under any calibration, since it has them marked right."""
    profile = model().profile(toy.texts("sport/sailing", 5), strictness="many")
    return profile.marked(right=model().encode_many(_pool()[2:3000:30]))


def _fetched(caller, path, params=None):
    answer = caller.http.get(path, params=params)
    assert answer.status_code == 200, answer.text
    return answer.content


def stream_of(caller, name="current"):
    return GeneralStream.from_bytes(_fetched(caller, f"/v1/streams/{name}"), caller.model or model())


def batches(caller):
    """Every live batch of the space."""
    found = []
    params = {}
    while (page := CodePage.from_bytes(_fetched(caller, "/v1/codes", params))).batches:
        found += page.batches
        params = {"after": page.cursor}
    return found


def matched_by_the_library(caller, subscription):
    """Each matching document with its stream and score, from what a device can fetch."""
    stored = caller.call("GET", f"/v1/subscriptions/{subscription}", 200)["profile"]
    found = []
    streams = {}
    for batch in batches(caller):
        if batch.stream not in streams:
            streams[batch.stream] = stream_of(caller, batch.stream)
        stream = streams[batch.stream]
        own = batch.column("codes")
        profile = likewire.Profile.from_dict(stored, stream.model, stream=stream)
        for item, matches, score in zip(batch.items(), profile.matches(own), profile.scores(own), strict=True):
            if matches:
                found.append((item.id, batch.stream, pytest.approx(float(score), abs=1e-3)))
    return found


def without_cursors(notifications):
    """The last of a page has the page's cursor, and where a page ends depends on time."""
    return [each | {"cursor": None} for each in notifications]


def told(notifications):
    return [(each["document"], each["stream"], each["score"]) for each in notifications]
