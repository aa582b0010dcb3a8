"""The samples that a server leaves: its data folder, its logs' records, a backup, and its clients' state."""

import asyncio
import base64
import json
import shutil
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path
from unittest.mock import patch

from likewire.messages.batch import Item
from likewire.messages.records import Submission
from likewire.messages.transfers import Asked, Piece, Relayed, Reply
from likewire.model import Model
from likewire_services.app import wiring
from likewire_services.cascade_selection import archive
from likewire_services.cascade_selection.index import Index
from likewire_services.runtime.health import ReplicaReport
from likewire_services.runtime.settings import Settings
from likewire_services.storage import log
from likewire_services.storage.kafka.creation import INSTALL, Install
from likewire_services.storage.sqlite.logs import SqliteLogs
from support import toy
from support.receivers import delivery, pushing, receiving
from support.samples import FOR_EVER, SECRETS_KEY
from support.servers import Caller, Embedded
from support.web_feeds import follow, item, rss, serving
from tools.samples import clients, general

# Kafka holds the same keys and values as SQLite. The stages erase what they have read, so a trigger keeps a copy.
_TAP = """
CREATE TABLE tapped AS SELECT log, partition, offset, key, value FROM records;
CREATE TRIGGER tap AFTER INSERT ON records BEGIN
    INSERT INTO tapped VALUES (new.log, new.partition, new.offset, new.key, new.value);
END
"""
TEXTS = {
    name: toy.text("sport/sailing", 4000 + place)
    for place, name in enumerate(
        ["plain", "described", "revised", "revision", "withdrawn", "as-text", "dead", "pending", "new"]
    )
}


def _submission(model: Model, publisher: str, name: str, text: str) -> Submission:
    return Submission.of([Item(name, model.encode(text))], model.id, kind="codes", space="default", publisher=publisher)


def _write_directly(data: Path, *parts: Submission) -> None:
    """What a stopped server finds acknowledged and unprocessed."""
    batch = Submission.joined(parts)
    with closing(SqliteLogs(data / "logs.sqlite", 1)) as logs:
        asyncio.run(logs[log.SUBMISSIONS].append(batch.to_bytes(), key=batch.key))


def _publish(pier: Caller) -> None:
    pier.publish({"plain": TEXTS["plain"], "off-topic": toy.text("science/space")})
    fields = {"source": "buoy", "title": "Wind über Nacht", "url": "https://example.org/wind", "preview": "It blew."}
    pier.publish({"described": TEXTS["described"]}, **fields)
    pier.publish({"revised": TEXTS["revised"]}, version=1)
    pier.publish({"withdrawn": TEXTS["withdrawn"]}, version=1)
    pier.publish({"revised": TEXTS["revision"]}, version=2)
    pier.withdraw("withdrawn", version=2)
    pier.call("POST", "/v1/documents", 202, json={"items": [{"id": "as-text", "text": TEXTS["as-text"]}]})


def _populate(server: Embedded, pks: Model) -> dict:
    sailing = server.model.profile(toy.texts("sport/sailing", 5))
    pier = server.as_("pier", "publisher")
    ann = server.as_("ann", "subscriber")
    subscription = ann.subscribe(sailing, name="boats")

    with receiving() as receiver:
        bob = server.call("POST", "/v1/tokens", 201, json={"principal": "bob", "roles": ["subscriber"]})
        hook = pushing(Caller(server.url, bob["token"]), sailing, receiver.target())
        pier.publish({"plain": TEXTS["plain"]})
        delivery(server, hook, lambda shown: shown["delivered"] == 1)
        # With no token his pushes are suspended, so a server that opens the sample calls no one.
        server.call("DELETE", f"/v1/tokens/{bob['id']}", 204)
        delivery(server, hook, lambda shown: shown["state"] == "suspended")
        _publish(pier)

    club = server.new_space(pks)
    baking = club.subscribe(pks.profile(toy.texts("home/baking", 5)))
    club.publish({"loaf": toy.text("home/baking"), "comet": toy.text("science/space")})
    feeds = {"ann": ann.feed(subscription), "club": club.feed(baking)}
    assert [item["document"] for item in feeds["ann"]] == ["plain", "described", "revised", "as-text"]
    assert [item["document"] for item in feeds["club"]] == ["loaf"]
    ann.call("PUT", f"/v1/subscriptions/{subscription}/read", 204, json={"cursor": feeds["ann"][0]["cursor"]})
    return {
        "texts": TEXTS,
        "tokens": {"pier": pier.token, "ann": ann.token, "club": club.token, "revoked": bob["token"]},
        "subscriptions": {"ann": subscription, "club": baking, "webhook": hook["id"]},
        "webhook_secret": hook["deliver"]["secret"],
        "feeds": feeds,
    }


def _edit(server: Embedded) -> dict:
    """In a space of its own: a backfill and then an edit, with a read position and an Atom feed."""
    reader = server.new_space(server.model)
    sailing, baking = (server.model.profile(toy.texts(topic, 5)) for topic in ("sport/sailing", "home/baking"))
    texts = {"boat": TEXTS["plain"], "loaf": toy.text("home/baking")}

    def publish(round_: str) -> None:
        reader.publish({f"{round_} {name}": text for name, text in texts.items()})

    publish("first")
    subscription = reader.subscribe(sailing, since="earliest")
    path = f"/v1/subscriptions/{subscription}"
    publish("second")
    reader.call("PUT", path, 200, json={"profile": baking.to_dict(), "forbid": ["auction"], "languages": ["en"]})
    publish("third")
    feed = reader.feed(subscription)
    assert [item["document"] for item in feed] == ["first boat", "second boat", "third loaf"]
    reader.call("PUT", f"{path}/read", 204, json={"cursor": feed[0]["cursor"]})
    atom = reader.call("POST", f"{path}/atom", 201)["path"]
    return {"token": reader.token, "subscription": subscription, "texts": texts, "feed": feed, "atom": atom}


def _follow(server: Embedded) -> dict:
    """In a space of its own. The feed is left paused, so a server that opens the sample calls no one."""
    reader = server.new_space(server.model)
    with serving() as site:
        site.body = rss(item(1))
        feed = follow(reader, site.url)
        reader.call("PATCH", f"/v1/webfeeds/{feed['id']}", 200, json={"paused": True})
    return {"token": reader.token, "id": feed["id"], "url": feed["url"]}


def _cluster_records(identity: bytes) -> list[tuple]:
    """Records that only a cluster writes, or that live for no more than minutes."""
    about = {"space": "default", "publisher": "laptop", "ticket": "t" * 16}
    asked = Asked(publisher="laptop", document="notes", transfer="f" * 16, ticket=about["ticket"], requester="ann")
    reply = Reply(outcome=Piece(data=b"compost", size=7, sha256="0" * 64, ending=".txt"))
    logs = {
        INSTALL: [Install(identity=identity, partitions=1)],
        log.REPLICAS: [ReplicaReport(service="notifier", id="gone", ready=False, lag=3, leaving=True)],
        log.TRANSFERS: [Relayed(**about, asked=asked), Relayed(**about, reply=reply)],
    }
    return [
        (spec.name, 0, offset, None, record.to_bytes())
        for spec, records in logs.items()
        for offset, record in enumerate(records)
    ]


def _write_records(data: Path, path: Path) -> bytes:
    with closing(sqlite3.connect(data / "logs.sqlite")) as database:
        [(identity,)] = database.execute("SELECT identity FROM install")
        rows = [*_cluster_records(identity), *database.execute("SELECT * FROM tapped ORDER BY rowid")]
        database.executescript("DROP TRIGGER tap; DROP TABLE tapped; VACUUM")
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for name, partition, offset, key, value in rows:
            place = {"log": name, "partition": partition, "offset": offset, "key": key and key.decode()}
            print(json.dumps(place | {"value": None if value is None else base64.b64encode(value).decode()}), file=file)
    return identity


async def _write_match_index(settings: Settings) -> None:
    """A server does so only after thousands of records."""
    async with wiring.embedded(settings) as process, process.running():
        await process.ready()
        await process.public.state.cascade_selection.store.write()


def _keep_data(data: Path, identity: bytes, folder: Path) -> None:
    # A server writes a run of its index only after tens of thousands of documents.
    with patch.object(archive, "Index", partial(Index, gathered=1)):
        archive.Archive(data / "archive", identity, 1, FOR_EVER).close()
    for path in data.rglob("*.sqlite"):
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    shutil.copytree(data, folder / "data", ignore=shutil.ignore_patterns("lock", "*-wal", "*-shm"))


def write(folder: Path, scratch: Path) -> dict:
    model, child, pks = (Model.load(folder / f"{name}.model") for name in ("weighted", "weighted-child", "pks"))
    networks = {"webhook_networks": "127.0.0.1", "webfeed_networks": "127.0.0.1"}
    server = Embedded(scratch / "server", model, **networks, secrets_key=SECRETS_KEY)
    server.data.mkdir()
    _write_directly(server.data, _submission(child, "pier", "dead", TEXTS["dead"]))  # the server lacks that model
    with closing(sqlite3.connect(server.data / "logs.sqlite")) as database:
        database.executescript(_TAP)
    try:
        server.start()
        expected = {"install": _populate(server, pks), **clients.write(server, folder, scratch)}
        expected["install"]["general"] = general.populate(server, Model.load(folder / "general.model"))
        expected["install"]["edited"] = _edit(server)
        expected["install"]["webfeed"] = _follow(server)
        (folder / "likewire.backup").write_bytes(server.http.get("/v1/backup").raise_for_status().content)
        [expected["install"]["dead_letter"]] = server.call("GET", "/v1/dead-letters", 200)["items"]
    finally:
        server.stop()
    asyncio.run(_write_match_index(Settings(**server.settings)))
    beside = _submission(model, "observatory", "beside", toy.text("science/space"))
    _write_directly(server.data, beside, _submission(model, "pier", "pending", TEXTS["pending"]))
    _keep_data(server.data, _write_records(server.data, folder / "records.jsonl"), folder)
    return expected
