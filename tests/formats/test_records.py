"""The logs' records, the backup and the bridge's queue, read with no server."""

import shutil
from contextlib import closing

import msgpack

from likewire.messages.backup import read_backup
from likewire.messages.control import Checkpoint, DeadLetter, ModelEntry, ModelPiece, ReadPosition, Subscription, Token
from likewire.messages.matches import Matched, VersionEntry
from likewire.messages.records import JOINED_FORMAT, STAMPED_FORMAT, Staged, Submission
from likewire.messages.streams import Renewal, StreamEntry
from likewire.messages.transfers import Relayed
from likewire.messages.webfeeds import WebFeed, WebFeedState, WebFeedStories
from likewire.model_file.resolved import Resolved
from likewire_services.mqtt.bindings import Bindings
from likewire_services.mqtt.connection import Packet
from likewire_services.mqtt.spool import Spool
from likewire_services.runtime.health import ReplicaReport
from likewire_services.storage.kafka.creation import INSTALL, Install
from likewire_services.storage.log import ALL_LOGS
from support.samples import Sample, generations

KINDS = {
    "install": Install,
    "submissions": Submission,
    "codes": Staged,
    "extended": Staged,
    "matches": Matched,
    "versions": VersionEntry,
    "tokens": Token,
    "subscriptions": Subscription,
    "models": ModelEntry,
    "model-pieces": ModelPiece,
    "streams": StreamEntry,
    "renewals": Renewal,
    "deliveries": Checkpoint,
    "read-positions": ReadPosition,
    "dead-letters": DeadLetter,
    "replicas": ReplicaReport,
    "transfers": Relayed,
    "webfeeds": WebFeed,
    "webfeed-states": WebFeedState,
    "webfeed-stories": WebFeedStories,
}


def test_the_newest_generation_has_a_record_of_every_log_in_its_present_version():
    records = [record for record in Sample(max(generations())).records() if record.value]
    found = {(record.log, msgpack.unpackb(record.value)["v"]) for record in records}
    present = {(spec.name, KINDS[spec.name].model_fields["v"].default) for spec in (INSTALL, *ALL_LOGS)}
    assert found == {*present, ("extended", STAMPED_FORMAT), ("submissions", JOINED_FORMAT)}


def test_every_record_opens_with_all_its_fields_and_under_the_same_key(sample):
    for record in (record for record in sample.records() if record.value):
        opened = KINDS[record.log].from_bytes(record.value)
        fields = msgpack.packb(opened.model_dump(exclude_unset=True))  # tuples are stored as lists
        assert msgpack.unpackb(fields) == msgpack.unpackb(record.value)
        if key := getattr(opened, "key", None):
            assert record.key == (key if isinstance(key, bytes) else key.encode())


def test_extended_records_hold_what_their_codes_mean(sample):
    models = {model.id: model for model in map(sample.model, ("weighted", "pks"))}
    records = [Staged.from_bytes(record.value) for record in sample.records() if record.log == "extended"]
    with_codes = [staged for staged in records if staged.submission and staged.submission.codes and not staged.stream]
    assert {staged.submission.model for staged in with_codes} == set(models)
    for staged in with_codes:
        model = models[staged.submission.model]
        meant = model.extend(model.resolve(staged.submission.column("codes")))
        assert Resolved.unpack(staged.resolved).pack() == meant.pack()


def test_a_backup_holds_the_latest_of_each_token_subscription_and_model(sample):
    kept = ("tokens", "subscriptions", "models", "model-pieces", "webfeeds", "webfeed-stories")
    latest = {(record.log, record.key): record.value for record in sample.records() if record.log in kept}
    with (sample.folder / "likewire.backup").open("rb") as file:
        saved = sorted(record for record in read_backup(file) if record[0] != "webfeed-states")  # those are trimmed
    assert saved == sorted((log, value) for (log, _), value in latest.items() if value)


def test_the_bridge_resumes_its_session_and_its_queue_and_knows_repeats(sample, tmp_path):
    expected = sample.expected["spool"]
    model = sample.expected["models"]["weighted"]["id"]
    bare, uplink = (Packet(topic, bytes.fromhex(payload), number) for topic, payload, number in expected["packets"])
    with closing(Spool(shutil.copyfile(sample.folder / "spool.sqlite", tmp_path / "spool.sqlite"))) as spool:
        assert (spool.client_id, spool.filters, spool.models()) == (expected["client"], expected["filters"], [model])
        repeats = [bare._replace(repeated=True), uplink._replace(number=3)]
        assert spool.take(repeats, Bindings.parse(**expected["bindings"])) == []
        frames = [[item.id, item.source, item.code.hex()] for item in spool.waiting(model, 10)]
    assert len(frames) == 2 and frames == expected["frames"]
