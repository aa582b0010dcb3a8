"""An earlier release's data folder, Kafka records, backup and client state, under this release's servers."""

import asyncio
import shutil
import subprocess
import sys
from contextlib import aclosing
from functools import partial
from unittest.mock import ANY, patch

import httpx
import pytest

from likewire.agent.agent import state_path
from likewire_services.storage import log
from likewire_services.storage.kafka import creation
from likewire_services.storage.kafka.brokers import END, Brokers
from likewire_services.storage.kafka.connection import connection_options, wait_for_brokers
from likewire_services.storage.kafka.writing import Writer
from likewire_services.storage.waiting import persistently
from support.cluster import cluster
from support.general import batches, stream_of
from support.receivers import receiving, redirect
from support.samples import DEVICE, FOR_EVER, SECRETS_KEY, Device, move_paths
from support.servers import Caller, embedded

pytestmark = pytest.mark.server

SETTINGS = {"retention_seconds": FOR_EVER, "webhook_networks": "127.0.0.1", "secrets_key": SECRETS_KEY}


def holder(server, sample, name):
    return Caller(server.url, sample.expected["install"]["tokens"][name], sample.model("weighted"))


def assert_same_notifications(found, stored):
    """Later releases may add fields, and choose the reasons better. Cursors are judged by resuming from them."""
    assert len(found) == len(stored)
    for notification, old in zip(found, stored, strict=True):
        assert {field: notification[field] for field in old} == old | dict.fromkeys(
            ["keywords", "added", "cursor"], ANY
        )


def assert_same_access(server, sample):
    models = sample.expected["models"]
    subscriptions = sample.expected["install"]["subscriptions"]
    for name, model in (("ann", "weighted"), ("club", "pks")):
        caller = holder(server, sample, name)
        assert [each["id"] for each in caller.call("GET", "/v1/subscriptions", 200)["items"]] == [subscriptions[name]]
        served = caller.http.get(f"/v1/models/{models[model]['id']}")
        assert served.content == (sample.folder / f"{model}.model").read_bytes()
        assert served.headers["Likewire-Model"] == models[model]["id"]
    holder(server, sample, "pier").call("GET", "/v1/subscriptions", 403)
    holder(server, sample, "revoked").call("GET", "/v1/subscriptions", 401)


def assert_same_streams_and_marks(server, sample):
    if (expected := sample.expected["install"].get("general")) is None:
        return  # the generation is from before the general method
    space = Caller(server.url, expected["token"], sample.model("general"))
    subscription = expected["subscription"]
    assert [batch.stream for batch in batches(space)] == expected["streams"]
    assert [stream_of(space, name).id for name in expected["streams"]] == expected["streams"]
    notification, *_ = space.feed(subscription)
    for field in ("id", "revision", "code", "model", "stream"):
        assert notification[field] == expected["notification"][field]
    space.publish({f"{name} again": text for name, text in expected["texts"].items()})
    stored = expected.get("documents", ["right"])  # until the third generation, a mark also changed the past
    assert space.documents(subscription) == [*stored, "right again"]


def assert_same_edits_and_read_position(server, sample):
    if (expected := sample.expected["install"].get("edited")) is None:
        return  # the generation is from before profiles had versions
    space = Caller(server.url, expected["token"], sample.model("weighted"))
    subscription = expected["subscription"]
    assert_same_notifications(space.feed(subscription), expected["feed"])
    shown = space.call("GET", f"/v1/subscriptions/{subscription}", 200)
    assert shown["unread"] == 2
    assert space.documents(subscription, after=shown["read"]) == ["second boat", "third loaf"]
    assert httpx.get(server.url + expected["atom"], timeout=60).text.count("<entry") == 3
    space.publish(expected["texts"])
    assert space.documents(subscription, after=expected["feed"][-1]["cursor"]) == ["loaf"]


def assert_goes_on_where_it_stopped(server, sample):
    expected = sample.expected["install"]
    subscriptions = expected["subscriptions"]
    texts = expected["texts"]
    stored = expected["feeds"]["ann"]
    ann, pier, club = (holder(server, sample, name) for name in ("ann", "pier", "club"))
    assert_same_access(server, sample)
    assert_same_streams_and_marks(server, sample)
    assert_same_edits_and_read_position(server, sample)

    *old, pending = ann.feed(subscriptions["ann"])
    assert_same_notifications(old, stored)
    assert pending["document"] == "pending"
    assert_same_notifications(club.feed(subscriptions["club"]), expected["feeds"]["club"])
    documents = ["plain", "described", "revised", "as-text", "pending"]
    for read, notification in enumerate(stored, 1):
        assert ann.documents(subscriptions["ann"], after=notification["cursor"]) == documents[read:]

    # It remembers each document: resends and late versions notify no one.
    pier.publish({"plain": texts["plain"]})
    pier.publish({"revised": texts["revised"], "withdrawn": texts["withdrawn"]}, version=1)
    pier.call("POST", "/v1/documents", 202, json={"items": [{"id": "as-text", "text": texts["as-text"]}]})
    assert ann.feed(subscriptions["ann"], after=pending["cursor"]) == []

    with receiving() as receiver:
        hook = {"id": subscriptions["webhook"]}
        redirect(server, hook, receiver.target(secret=expected["webhook_secret"]))
        server.new_token("bob", ["subscriber"])
        assert receiver.documents(4) == ["described", "revised", "as-text", "pending"]  # "plain" it had taken
        server.call("DELETE", f"/v1/subscriptions/{hook['id']}", 204)

    pier.publish({"plain": texts["new"]})
    [revision] = ann.feed(subscriptions["ann"], after=pending["cursor"])
    assert revision["id"] == stored[0]["id"] and revision["revision"] > stored[0]["revision"]

    # A stage that reads its log again sets the same record aside again. No other record may have failed.
    letter = expected["dead_letter"]
    letters = server.call("GET", "/v1/dead-letters", 200)["items"]
    assert any(letter.items() <= each.items() for each in letters)
    assert all(sample.expected["models"]["weighted-child"]["id"] in each["reason"] for each in letters)
    server.push(sample.model("weighted-child"))
    server.call("POST", f"/v1/dead-letters/{letter['id']}/replay", 202)
    assert ann.documents(subscriptions["ann"], after=revision["cursor"]) == ["dead"]


@pytest.mark.parametrize("lost", [[], ["archive", "copies"]], ids=["whole", "logs-alone"])
def test_a_data_folder_goes_on_where_it_stopped(sample, tmp_path, lost):
    data = sample.copy("data", tmp_path)
    for name in lost:
        shutil.rmtree(data / name)
    with embedded(tmp_path, **SETTINGS) as server:
        assert_goes_on_where_it_stopped(server, sample)


async def write_to_kafka(settings, records):
    options = connection_options(settings)
    topics = [f"{settings.prefix}.{record.log}" for record in records]
    await wait_for_brokers(settings)
    written = {record.log for record in records}
    # The cluster must add the logs that the sample's release did not have.
    with patch.object(log, "ALL_LOGS", [spec for spec in log.ALL_LOGS if spec.name in written]):
        async with aclosing(Brokers(options)) as brokers:
            await persistently(partial(creation.create_logs, brokers, settings))
    async with aclosing(Brokers(options, sorted(set(topics)))) as brokers, aclosing(Writer(options)) as writer:

        async def append_once(topic, record):
            if await brokers.offsets(topic, 1, END) == [record.offset]:  # an attempt that failed may have landed
                await writer.append(topic, record.partition, record.key, record.value)

        for topic, record in zip(topics, records, strict=True):
            await persistently(partial(append_once, topic, record))


def test_a_cluster_goes_on_from_the_records_in_kafka(sample, tmp_path):
    def fill(server):
        server.plan.start("kafka-1")
        asyncio.run(write_to_kafka(server.settings, sample.records()))

    with cluster(tmp_path, partitions=1, prepare=fill, **SETTINGS) as server:
        assert_goes_on_where_it_stopped(server, sample)


def test_a_backup_restores_into_a_new_install(sample, tmp_path):
    expected = sample.expected["install"]
    with embedded(tmp_path, sample.model("weighted-child"), secrets_key=SECRETS_KEY) as server:
        restore = ["restore", sample.folder / "likewire.backup", "--url", server.url, "--token", server.token]
        subprocess.run([sys.executable, "-m", "likewire_services", *restore], check=True, timeout=120)
        assert_same_access(server, sample)
        holder(server, sample, "pier").publish({"plain": expected["texts"]["plain"]})
        assert holder(server, sample, "ann").documents(expected["subscriptions"]["ann"]) == ["plain"]


def test_clients_go_on_from_their_state_and_repeat_nothing(sample, tmp_path):
    expected = sample.expected["device"]
    home = tmp_path.resolve() / "device"
    states = sample.copy("state", tmp_path)
    move_paths(states, DEVICE, home)
    state_path(states, DEVICE / "garden").rename(state_path(states, home / "garden"))
    sample.copy("data", tmp_path)
    with embedded(tmp_path, **SETTINGS) as server:
        device = Device(home, states, expected["files"], server.url, expected["token"])
        model = sample.model("weighted")
        subscriptions = {each["id"] for each in server.call("GET", "/v1/subscriptions", 200)["items"]}
        # Under another model, a document that the device had forgotten would get a new code, and notify again.
        server.call("PUT", "/v1/models/current", 200, json={"id": server.push(sample.model("pks"))["id"]})
        its_files = server.subscribe(model.profile(list(expected["files"].values()), strictness="many"))

        assert device.watch() == []
        assert device.run("subscribe", "--name", "reading", "--once") == []
        [published] = device.publish()
        assert (published["id"], published["model"]) == (expected["published"], model.id)
        assert server.feed(its_files) == []

        server.publish({"weeds": expected["files"]["garden/0.txt"]}, sample.model("pks"))
        assert server.documents(its_files) == ["weeds"]
        assert [each["document"] for each in device.watch()] == ["weeds"]
        assert {each["id"] for each in server.call("GET", "/v1/subscriptions", 200)["items"]} == {
            *subscriptions,
            its_files,
        }
