"""The topics' health and `likewire maintain`, against a live server."""

import json

import pytest

import likewire
from likewire.text.corpus import read_corpus, write_corpus
from support import toy
from support.commands import run, write_toy_corpus
from support.servers import embedded

pytestmark = pytest.mark.server

KNOWN = [topic for topic in toy.TOPICS if topic != "sport/cycling"]


@pytest.fixture(scope="module")
def lacking_cycling():
    return likewire.train(*zip(*(row for row in zip(*toy.corpus(), strict=True) if row[1] in KNOWN), strict=True))


def publish(caller, topics, first, model=None):
    caller.publish({f"{topic}{n}": toy.text(topic, n) for n in range(first, first + 50) for topic in topics}, model)


def command(caller, line, **options):
    return run(f"{line} --url {caller.url} --token {caller.token}", **options).out


def maintain(caller, line):
    return json.loads(command(caller, f"maintain {line} --subscribers 18 --tolerance 0.15 --json"))


def test_drift_is_noticed_and_is_not_forgotten_while_it_lasts(server, lacking_cycling):
    space = server.new_space(lacking_cycling)
    assert "too few codes" in command(space, "topics health --check")
    for first in (1000, 1100):
        publish(space, KNOWN, first)
    assert "is healthy" in command(space, "topics health --check --all")
    for first in (1200, 1300, 1400):
        publish(space, toy.TOPICS, first)
    assert "is drifting" in command(space, "topics health --check --window 250", fails=True)


def test_health_reads_only_its_own_model_s_codes_in_its_own_space(server, space, lacking_cycling):
    space.push(lacking_cycling)
    publish(space, KNOWN, 1000, lacking_cycling)
    publish(space, toy.TOPICS, 2000)
    publish(other := server.new_space(toy.model()), ["home/baking"], 3000)

    def codes(caller, **params):
        health = caller.call("GET", "/v1/topics/health", 200, params=params)
        return health["codes"] + health["earlier_codes"]

    assert (codes(space), codes(space, model=lacking_cycling.id), codes(other)) == (300, 250, 50)
    assert other.http.get("/v1/topics/health", params={"model": lacking_cycling.id}).json()["code"] == "unknown_model"
    space.as_("reader", "subscriber", "publisher").call("GET", "/v1/topics/health", 403)


def test_the_drift_signal_is_a_metric(tmp_path, lacking_cycling):
    with embedded(tmp_path, lacking_cycling) as server:
        publish(server, KNOWN, 1000)
        publish(server, toy.TOPICS, 2000)
        signal = server.call("GET", "/v1/topics/health", 200)["signal"]
        assert signal >= 1
        assert f'likewire_drift_signal{{model="{lacking_cycling.id}"}} {signal}' in server.metrics()
        assert 'likewire_topic_share{topic="home/baking"}' in server.metrics()


def test_maintain_activates_a_better_model_once_and_never_undoes_a_rollback(server, lacking_cycling, tmp_path):
    space = server.new_space(lacking_cycling)
    write_toy_corpus(corpus := tmp_path / "corpus.csv", each=80, first=100)
    assert maintain(space, f"{corpus} --dry-run")["objections"] == []
    assert len(space.call("GET", "/v1/models", 200)["items"]) == 1

    first = maintain(space, corpus)
    assert (first["outcome"], first["basis"], first["active"]) == ("activated", "unseen", first["new"])
    assert maintain(space, corpus) == {"outcome": "unchanged", "active": first["new"]}

    space.call("PUT", "/v1/models/current", 200, json={"id": lacking_cycling.id})
    assert "rolled back" in command(space, f"maintain {corpus} --subscribers 18 --tolerance 0.15")
    states = [model["state"] for model in space.call("GET", "/v1/models", 200)["items"]]
    assert states == ["active", "live"]


def test_maintain_pushes_but_does_not_activate_a_model_from_half_a_corpus(space, tmp_path):
    write_toy_corpus(corpus := tmp_path / "corpus.csv", each=80, first=100)
    write_corpus(read_corpus(corpus)[:240], corpus)
    result = maintain(space, corpus)
    assert (result["outcome"], result["active"]) == ("pushed", toy.model().id)
    assert "lacks 3 of the old topics" in result["objections"][-1]
    assert maintain(space, f"{corpus} --drop-topics")["active"] == result["new"]
