import json
import random
import resource
import sqlite3
import subprocess
import threading
import time
from contextlib import closing, suppress

import httpx
import pytest

import likewire
from support import toy
from support.samples import FOR_EVER, Sample
from support.servers import Caller, command, embedded, notifications
from support.waits import until

pytestmark = pytest.mark.server


@pytest.fixture
def sailing():
    return toy.model().profile(toy.texts("sport/sailing", 5))


@pytest.fixture
def boat(sailing):
    return next(text for text in toy.texts("sport/sailing", 50, 2000) if sailing.matches([toy.model().encode(text)])[0])


def test_kill_9_while_publishing_loses_and_repeats_nothing(tmp_path):
    model = toy.model()
    rng = random.Random(0)
    acknowledged = {}
    stop = threading.Event()
    profiles = [model.profile(toy.texts(topic, 5)) for topic in toy.TOPICS]

    def publish(caller, name):
        for number in range(100_000):
            batch = {f"{name}-{number}-{n}": toy.text(rng.choice(toy.TOPICS), rng.random()) for n in range(10)}
            while True:
                try:
                    if name == "texts":
                        items = [{"id": id_, "text": text} for id_, text in batch.items()]
                        caller.call("POST", "/v1/documents", 202, json={"items": items})
                    else:
                        caller.publish(batch)
                    break
                except httpx.TransportError:
                    time.sleep(0.05)
            acknowledged.update(batch)
            if stop.is_set():
                return

    with embedded(tmp_path, model) as server:
        subscriptions = [server.subscribe(profile) for profile in profiles]
        callers = {name: server.as_(name, "publisher") for name in ("codes", "texts")}
        threads = [threading.Thread(target=publish, args=(c, name), daemon=True) for name, c in callers.items()]
        for thread in threads:
            thread.start()
        read = []
        cursor = None
        for _ in range(3):
            goal = len(acknowledged) + 300
            until(lambda goal=goal: len(acknowledged) > goal)
            page = server.page(subscriptions[0], cursor)
            read = read + [item["document"] for item in page["items"]]
            cursor = page["cursor"]
            server.kill()
            server.start()
        stop.set()
        for thread in threads:
            thread.join()
        ids = list(acknowledged)
        codes = model.encode_many(list(acknowledged.values()))
        for profile, subscription in zip(profiles, subscriptions, strict=True):
            expected = sorted(id_ for id_, hit in zip(ids, profile.matches(codes), strict=True) if hit)
            assert expected
            assert sorted(server.documents(subscription)) == expected
        assert read + server.documents(subscriptions[0], cursor) == server.documents(subscriptions[0])


def test_sent_text_leaves_the_disk_and_is_never_logged(tmp_path, sailing, boat):
    def holders():
        files = [path for path in tmp_path.rglob("*") if path.is_file()]
        return [path for path in files if b"confidential" in path.read_bytes()]

    with embedded(tmp_path, toy.model(), log_level="debug") as server:
        subscription = server.subscribe(sailing)
        text = f"{boat} confidential" + " " * 20_000 + "confidential"
        server.call("POST", "/v1/documents", 202, json={"items": [{"id": "a", "text": text}]})
        server.call("POST", "/v1/documents", 422, json={"items": [{"id": "", "text": text}]})
        assert server.documents(subscription) == ["a"]
        until(lambda: not holders())


def test_a_reader_whose_documents_expired_is_told_of_the_gap(tmp_path, sailing, boat):
    with embedded(tmp_path, toy.model(), retention_seconds=4) as server:
        subscription = server.subscribe(sailing)
        server.publish({"expires": boat})
        with server.events(subscription) as events:
            assert "id" in next(events)
        read = server.page(subscription)["cursor"]
        page = until(lambda: (page := server.page(subscription))["gap"] and page)
        assert page["items"] == []
        assert not server.page(subscription, page["cursor"])["gap"]
        assert not server.page(subscription, read)["gap"]
        assert not server.page(server.subscribe(sailing, since="earliest"))["gap"]
        with server.events(subscription) as events:
            assert next(events)["event"] == "gap"


def test_sigterm_with_a_stream_open_exits_cleanly_and_the_archive_can_be_deleted(tmp_path, sailing, boat):
    with embedded(tmp_path, toy.model()) as server:
        subscription = server.subscribe(sailing)
        with server.events(subscription) as events:
            server.publish({"a": boat})
            seen = notifications(events, 1)
            metrics = server.metrics()
            assert server.stop() == 0
            assert all("data" not in event for event in events)
        for line in ("likewire_open_streams 1.0", 'likewire_published_documents_total{kind="codes"} 1.0'):
            assert line in metrics
        assert "likewire_publish_to_notify_seconds_count 1.0" in metrics
        assert {json.loads(line)["level"] for line in server.log.read_text().splitlines()} == {"info"}
        subprocess.run(["rm", "-r", server.data / "archive", server.data / "copies"], check=True)
        server.start()
        assert server.feed(subscription) == seen


def test_each_token_has_its_own_rate_limit(tmp_path):
    with embedded(tmp_path, toy.model(), rate_limit=0.5) as server:
        greedy = server.as_("greedy", "publisher")
        modest = server.as_("modest", "publisher")
        answers = [greedy.http.get("/v1/whoami") for _ in range(30)]
        refused = next(answer for answer in answers if answer.status_code == 429)
        assert answers[4].status_code == 200
        assert (refused.json()["code"], refused.headers["retry-after"] in "1234") == ("rate_limited", True)
        modest.call("GET", "/v1/whoami", 200)


def test_a_restart_undoes_no_activation_and_a_backup_carries_everything(tmp_path, sailing, boat):
    later = toy.model(first=100)
    file = tmp_path / "backup"
    with embedded(tmp_path / "old", toy.model()) as old:
        ann = old.new_space(toy.model()).as_("ann", "subscriber", "publisher")
        subscription = ann.subscribe(sailing)
        old.call("PUT", "/v1/models/current", 200, json={"id": old.push(later)["id"]})
        old.kill()
        old.start()
        assert likewire.Model.from_bytes(old.http.get("/v1/models/current").content).id == later.id
        assert "notifier" in command(old, "status").stdout
        assert "2 tokens, 1 subscriptions" in command(old, "backup", file).stdout
        assert "another server is using" in command(old, "serve", "--data", old.data).stderr
    with embedded(tmp_path / "new") as new:
        (cut := tmp_path / "cut").write_bytes(file.read_bytes()[:-1])
        assert "cut short" in command(new, "restore", cut).stderr
        assert len(new.call("GET", "/v1/models", 200)["items"]) == 1
        assert command(new, "restore", file).returncode == 0
        assert new.http.get("/v1/models/current").headers["etag"] == f'"{later.id}"'
        ann = Caller(new.url, ann.token, toy.model())
        ann.publish({"a": boat})
        assert ann.documents(subscription) == ["a"]


def test_a_running_server_rebuilds_a_damaged_archive_unaided(tmp_path, sailing, boat):
    with embedded(tmp_path, toy.model()) as server:
        subscription = server.subscribe(sailing)
        server.publish({"a": boat})
        expected = server.feed(subscription)
        until(lambda: '"event": "ready"' in server.log.read_text())
        server.stop()  # or the batch would be among the newest, which are read from memory
        server.start()
        until(lambda: server.log.read_text().count('"event": "ready"') == 2)
        [archive] = server.data.glob("archive/*/archive.sqlite")
        with closing(sqlite3.connect(archive, isolation_level=None)) as database:
            database.execute("UPDATE batches SET resolved = zeroblob(9)")
        with suppress(httpx.TransportError):
            assert server.http.get("/v1/codes").status_code == 503
        until(lambda: server.log.read_text().count('"event": "ready"') == 3)
        assert server.feed(subscription) == expected
        assert "Traceback" not in server.log.read_text()


@pytest.mark.parametrize(("room", "was_used"), [(0, False), (20_000, False), (0, True), (50_000, True)])
def test_a_start_on_a_full_disk_names_the_cause_and_loses_nothing(tmp_path, room, was_used):
    data = Sample(1).copy("data", tmp_path) if was_used else tmp_path / "data"

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    result = command(Caller("", ""), "serve", "--data", data, "--port", 0, preexec_fn=fill_disk)
    assert (result.returncode, "Traceback" in result.stderr) == (1, False), result.stderr
    assert "free space" in result.stderr.splitlines()[-1]
    with embedded(tmp_path, toy.model(), retention_seconds=FOR_EVER) as server:
        assert bool(server.call("GET", "/v1/subscriptions", 200)["items"]) == was_used


def test_a_data_folder_of_a_later_format_is_refused_untouched(tmp_path):
    with sqlite3.connect(tmp_path / "logs.sqlite") as database:
        database.execute("PRAGMA user_version = 99")
    before = (tmp_path / "logs.sqlite").read_bytes()
    result = command(Caller("", ""), "serve", "--data", tmp_path, "--port", 0)
    assert (result.returncode, "has format 99" in result.stderr) == (1, True)
    assert (tmp_path / "logs.sqlite").read_bytes() == before
