"""The live services give the library's matches, whatever the method and the profile's options."""

import itertools

import pytest

import likewire
from likewire.client.publishing import Publication
from likewire.client.thin import ThinClient
from support import pks, toy
from support.servers import notifications

pytestmark = pytest.mark.server

SAILING = "sport/sailing"
CYCLING = "sport/cycling"


def model_of(method):
    return pks.layered_model() if method == "pks" else toy.model()


def stream():
    """Texts of every topic: plain, quiet, of a word or two, and blended with sailing."""
    texts = [text for topic in toy.TOPICS for text in (*toy.texts(topic, 4, first=3000), pks.quiet_text(topic))]
    texts += [
        " ".join(own.split()[at : at + n]) for own in toy.OWN_WORDS.values() for at, n in ((0, 1), (4, 2), (9, 1))
    ]
    texts += [f"{toy.text(SAILING, 7)[:60]} {text}" for text in texts]
    return {f"d{place}": text for place, text in enumerate(texts)}


@pytest.mark.parametrize("method", ["weighted", "pks"])
def test_feeds_hold_the_librarys_matches_for_every_option(server, method):
    model = model_of(method)
    texts = stream()
    space = server.new_space(model)
    examples = [*toy.texts(SAILING, 4), pks.quiet_text(SAILING)]
    choices = {
        "strictness": ["many", "balanced", "strict"],
        "levels": [1, 2],
        "extend": [False, True],
        "unlike": [[], ["regatta keel mast harbour", toy.text(CYCLING)]],
    }
    options = [dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())]
    profiles = [model.profile(examples, **chosen) for chosen in options]
    # The server builds every third profile itself, and must come to the same.
    subscriptions = [
        space.call("POST", "/v1/subscriptions", 201, json={"texts": examples, **chosen})["id"]
        if place % 3 == 0
        else space.subscribe(profile)
        for place, (chosen, profile) in enumerate(zip(options, profiles, strict=True))
    ]
    space.publish(texts)

    resolved = model.extend(model.resolve(model.encode_many(texts.values())))
    ids = list(texts)
    outcomes = set()
    for subscription, profile in zip(subscriptions, profiles, strict=True):
        matcher = likewire.Matcher([profile])
        matches = matcher.select(resolved)
        expected = [
            (ids[row], level, reason.keywords, reason.added)
            for row, level, reason in zip(matches.rows, matches.levels, matcher.reasons(resolved, matches), strict=True)
        ]
        feed = space.feed(subscription)
        assert [(one["document"], one["level"], one["keywords"], one["added"]) for one in feed] == expected
        assert [one["score"] for one in feed] == pytest.approx(matches.scores.tolist(), abs=1e-3)
        outcomes.add(tuple(matches.rows.tolist()))
    assert len(outcomes) >= (8 if method == "pks" else 3), "the options must make a difference to this stream"


def test_extension_alone_causes_a_live_notification(server):
    model = pks.layered_model()
    space = server.new_space(model)
    plain, extended = (space.subscribe(model.profile(["keel mast"], extend=extend)) for extend in (False, True))
    with space.events(extended) as events:
        space.publish({"bicycle": "pedal saddle"})
        (found,) = notifications(events, 1)
    assert (found["document"], found["topics"], found["keywords"]) == ("bicycle", [CYCLING], [])
    assert "trophy" in found["added"]
    assert space.feed(plain) == []


def test_second_level_alone_causes_a_live_notification(server):
    model = pks.layered_model()
    quiet = pks.quiet_text(SAILING)
    space = server.new_space(model)
    one, two = (space.subscribe(model.profile(["keel mast", quiet], levels=levels)) for levels in (1, 2))
    with space.events(two) as events:
        space.publish({"quiet": quiet})
        (found,) = notifications(events, 1)
    assert (found["document"], found["level"], sorted(found["keywords"])) == ("quiet", 2, pks.QUIET_WORDS[SAILING])
    assert space.feed(one) == []


@pytest.mark.parametrize("method", ["weighted", "pks"])
def test_thin_client_publishes_with_only_some_of_the_lists(server, method, tmp_path):
    model = model_of(method)
    texts = toy.texts(SAILING, 8)
    space = server.new_space(model)
    subscription = space.subscribe(model.profile(texts, strictness="many"))
    with likewire.Client(space.url, space.token) as client:
        assert ThinClient(client, tmp_path).publish([Publication("boat", "keel mast regatta hull tide trophy")]) == 1
    assert space.documents(subscription) == ["boat"]
    kept = {path.read_bytes() for path in (tmp_path / "parts").iterdir()}
    assert model.parts[f"list-{model.topics.index(SAILING)}"] in kept and len(kept) < len(set(model.parts.values()))
