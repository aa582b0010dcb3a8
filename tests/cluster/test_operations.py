"""What an operator relies on, and what must be the same on both runtimes."""

import asyncio
import json
import os
import re
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest
from aiokafka import AIOKafkaProducer

import likewire
from likewire.messages.batch import Item
from likewire.messages.records import Submission
from likewire_services.runtime.settings import SERVICES
from likewire_services.storage.kafka.connection import connection_options
from support import needs, toy
from support.servers import Caller, embedded
from support.traffic import patiently
from support.waits import until

pytestmark = pytest.mark.server

FLOOD = 5
SETTINGS = {"dead_letter_flood": FLOOD, "stall_seconds": 8}


def command(caller, *arguments):
    environment = os.environ | {"LIKEWIRE_URL": caller.url, "LIKEWIRE_TOKEN": caller.token}
    line = [sys.executable, "-m", "likewire_services", *map(str, arguments)]
    done = subprocess.run(line, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def write_directly(server, space, *batches):
    """As a gateway with a Kafka client of its own would. Each is `({id: text}, model)`, or a record's bytes."""
    name = space.call("GET", "/v1/whoami", 200)["space"]

    def record(texts, model):
        items = [Item(id_, model.encode(text)) for id_, text in texts.items()]
        return Submission.of(items, model.id, kind="codes", space=name, publisher="operator").to_bytes()

    async def write():
        async with AIOKafkaProducer(**connection_options(server.settings), enable_idempotence=True) as producer:
            for batch in batches:
                value = batch if isinstance(batch, bytes) else record(*batch)
                await producer.send_and_wait(
                    f"{server.settings.prefix}.submissions", value, f"{name}/operator".encode()
                )

    asyncio.run(write())


def letters(server):
    return server.call("GET", "/v1/dead-letters", 200)["items"]


def test_both_runtimes_give_the_librarys_feeds_for_the_20newsgroups_test_set(server, tmp_path):
    texts, labels = needs.corpus("20newsgroups", "train")
    documents, _ = needs.corpus("20newsgroups", "test")
    model = likewire.train(texts[::5], labels[::5])
    topics = sorted(set(labels))
    unseen = list(zip(texts[1::5], labels[1::5], strict=True))
    profiles = [model.profile([text for text, label in unseen if label == topic][:5]) for topic in topics]

    def feeds(runtime):
        space = runtime.new_space(model)
        subscriptions = [space.subscribe(profile) for profile in profiles]
        for start in range(0, len(documents), 250):
            batch = {str(number): text for number, text in enumerate(documents[start : start + 250], start)}
            if start % 1000:
                space.publish(batch)
            else:
                space.call(
                    "POST", "/v1/documents", 202, json={"items": [{"id": i, "text": t} for i, t in batch.items()]}
                )
        of_one_server = {"id", "cursor", "revision", "published_at"}
        read = [patiently(lambda each=each: space.feed(each)) for each in subscriptions]
        return [[{name: item[name] for name in item.keys() - of_one_server} for item in feed] for feed in read]

    with embedded(tmp_path, toy.model()) as single:
        expected = feeds(single)
    assert feeds(server) == expected
    codes = model.encode_many(documents)
    for feed, profile in zip(expected, profiles, strict=True):
        assert [int(item["document"]) for item in feed] == list(profile.matches(codes).nonzero()[0])
    print(f"{len(documents)} documents, {sum(map(len, expected))} notifications")
    assert sum(map(len, expected)) > 1000


def test_a_backup_of_the_embedded_runtime_is_restored_to_the_cluster(server, sailing, boat, tmp_path):
    with embedded(tmp_path / "single", toy.model()) as single:
        space = single.new_space(toy.model())
        later = space.push(toy.model(first=100))["id"]
        space.call("PUT", "/v1/models/current", 200, json={"id": later})
        ada = space.as_("ada", "subscriber", "publisher")
        subscription = ada.subscribe(sailing)
        command(single, "backup", tmp_path / "backup")
    command(server, "restore", tmp_path / "backup")
    moved = Caller(server.url, ada.token, toy.model())
    moved.publish({"after the move": boat})
    assert moved.documents(subscription) == ["after the move"]
    assert moved.http.get("/v1/whoami").headers["likewire-model"] == later


def test_bad_records_written_to_kafka_block_nothing_and_are_replayed_once_mended(server, space, sailing, boat):
    subscription = space.subscribe(sailing)
    unknown = toy.model(first=100)
    secret = "a text in no known wrapping"
    early = {"waits": boat, "withdrawn": boat}
    write_directly(server, space, secret.encode(), (early, unknown), ({"direct": boat}, space.model))
    assert space.documents(subscription) == ["direct"]
    listed = [json.loads(line) for line in command(server, "dead-letters", "--json").splitlines()]
    assert sorted((each["service"], each["replayable"]) for each in listed) == [
        ("document-extension", True),
        ("topic-identification", False),
    ]
    assert all(each["reason"] for each in listed)
    assert secret not in str(listed) + server.log("topic-identification-1")
    space.withdraw("withdrawn")
    space.push(unknown)
    command(server, "dead-letters", "replay", "--all")
    assert space.documents(subscription) == ["direct", "waits"]
    command(server, "dead-letters", "discard", "--all")
    assert letters(server) == []


def test_a_flood_of_dead_letters_stops_the_service_and_restarts_drain_no_more(server, space, sailing, boat):
    subscription = space.subscribe(sailing)
    unknown = toy.model(first=200)
    stage = "document-extension-1"
    before = server.supervisor.exits(stage)
    write_directly(server, space, *(({f"d{number}": boat}, unknown) for number in range(3 * FLOOD)))
    until(lambda: server.supervisor.exits(stage) >= before + 2)
    assert len(letters(server)) == FLOOD
    assert "likewire dead-letters" in server.log(stage)
    space.push(unknown)
    command(server, "dead-letters", "replay", "--all")
    assert sorted(patiently(lambda: space.documents(subscription))) == sorted(f"d{n}" for n in range(3 * FLOOD))


def test_a_stage_that_cannot_go_on_fails_liveness_and_shows_its_lag(server, space, sailing, boat):
    """It has a record whose model it can get from nowhere."""
    subscription = space.subscribe(sailing)
    model = toy.model(first=300)
    stage = "document-extension-1"

    def lag():
        return {each["name"]: each["lag"] for each in server.call("GET", "/v1/status", 200)["services"]}

    space.push(model)
    assert server.private(stage, "/healthz").status_code == 200
    server.stop("redis", "keyword-repository-1")
    write_directly(server, space, ({"stuck": boat}, model))
    until(lambda: server.private(stage, "/healthz").status_code == 503)
    until(lambda: lag()["document-extension"] == server.metric(stage, "likewire_lag_records") > 0)
    assert server.http.get("/readyz").status_code == 503
    server.start()
    assert patiently(lambda: space.documents(subscription)) == ["stuck"]
    until(lambda: server.private(stage, "/healthz").status_code == 200)


def test_matching_that_falls_behind_shows_its_lag_refuses_no_publisher_and_loses_nothing(server, space, sailing, boat):
    """After its restart it can archive, but can get the model to match with from nowhere."""
    subscription = space.subscribe(sailing)
    replica = "cascade-selection-1"
    space.publish({"before": boat})
    [before] = patiently(lambda: space.feed(subscription))

    def lag():
        with suppress(httpx.TransportError):
            records = server.metric(replica, "likewire_lag_records", component="cascade-selection")
            return records, server.metric(replica, "likewire_matching_lag_seconds") > 1

    server.stop("redis", "keyword-repository-1", replica)
    server.plan.start(replica)
    for number in range(5):
        space.publish({f"d{number}": boat})
    until(lambda: lag() == (5, True))
    assert server.private(replica, "/healthz").status_code == 200
    space.call("GET", f"/v1/subscriptions/{subscription}/feed", 503, params={"after": before["cursor"]})
    server.start()
    assert patiently(lambda: space.documents(subscription, before["cursor"])) == [f"d{n}" for n in range(5)]
    until(lambda: lag() == (0, False))


def test_status_counts_replicas_as_they_come_and_go(server):
    def counts():
        return {each["name"]: each["ready"] for each in server.call("GET", "/v1/status", 200)["services"]}

    server.start("notifier-2")
    until(lambda: counts() == dict.fromkeys(SERVICES, 1) | {"notifier": 2})
    assert re.search(r"^notifier +2 +2 +0$", command(server, "status"), re.MULTILINE)
    server.stop("notifier-2")
    until(lambda: counts() == dict.fromkeys(SERVICES, 1))


def test_calls_between_services_need_the_service_token(server):
    for replica, call in (("cascade-selection-1", "Select"), ("keyword-repository-1", "WantedParts")):
        for headers in ({}, server.http.headers):
            url = f"{server.plan.replicas[replica].private_url}/internal/{call}"
            assert httpx.post(url, headers=headers).status_code == 401
    assert server.http.get("/metrics").status_code == server.http.post("/internal/Select").status_code == 404


def test_every_service_logs_json_alone(server):
    for service in SERVICES:
        lines = [json.loads(line) for line in server.log(f"{service}-1").splitlines()]
        assert {line["service"] for line in lines} == {service}
        assert server.token not in str(lines)
