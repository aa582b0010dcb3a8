"""Strangers, lost logs, flipped bits and cut files in a data folder."""

import os
import random
import re
import shutil
import sqlite3
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

from likewire.errors import InputError, LikewireError
from likewire.messages.batch import Item
from likewire.messages.control import Token
from likewire.messages.records import Staged, Submission
from likewire_services.cascade_selection import archive as archive_module
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.index import Index
from likewire_services.storage import data_folder, log, lost_logs
from likewire_services.storage.clock import Cutoff
from likewire_services.storage.integrity import DamagedCopy, DamagedLog
from likewire_services.storage.sqlite.logs import SqliteLogs, open_sqlite
from likewire_services.storage.table import Table
from support import toy
from support.backends import read, running
from support.in_process import documents, serving, write
from support.waits import eventually


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def flipped(data, place, bit=0):
    return data[:place] + bytes([data[place] ^ 1 << bit]) + data[place + 1 :]


def damaged_versions(whole, flips=250):
    """Bits of the header and of bytes in use, and cuts."""
    rng = random.Random(0)
    used = [place for place, byte in enumerate(whole) if byte]
    for place in [*range(min(100, len(whole))), *rng.choices(used, k=flips)]:
        yield flipped(whole, place, rng.randrange(8))
    for size in (1, 100, len(whole) // 2, len(whole) - 1):
        yield whole[:size]


class Unsynced(sqlite3.Connection):
    def executescript(self, script):
        return super().executescript("PRAGMA synchronous = OFF;" + re.sub(r"PRAGMA synchronous = \w+;", "", script))


@pytest.fixture(autouse=True)
def _no_waiting_for_the_disk(monkeypatch):
    """These tests make thousands of files, and none cuts the power."""
    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Unsynced))
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture
def small_runs(monkeypatch):
    monkeypatch.setattr(archive_module, "Index", partial(Index, gathered=4))


@pytest.fixture
async def used(tmp_path):
    """The id of a subscription that has two documents, in a stopped server's folder."""
    async with serving(tmp_path) as (process, http, subscription):
        await write(process, ["first-document", "second-document"])
        await documents(http, subscription)
    return subscription


def opened(folder):
    return closing(Archive(folder, b"identity", 1, retention_seconds=60))


def fill(archive, first=0):
    """Six batches from this origin on; the archive drops those that it has."""
    for number in range(6):
        items = [Item(f"{number}-{item}", b"code") for item in range(5)]
        submission = Submission.of(items, "m", kind="codes", space="s", publisher="p")
        staged = Staged(origin=first + number, at=number, submission=submission, resolved=b"")
        archive.add([(0, staged)], [first + number + 1])


def feed(archive):
    batches = archive.scan((0,), archive.positions, "s", 10**6).batches
    return [(each.origin, each.at, each.submission.items()[item]) for each in batches for item in each.items]


async def test_strangers_in_every_folder_are_left_alone(tmp_path, used):
    [home] = (tmp_path / "archive").iterdir()
    names = [".DS_Store", "68608 copy.npy", "0-9216 copy.run", "2024-01.npy", "mine/notes.txt", "0123456789abcdef/a"]
    folders = [tmp_path, tmp_path / "archive", tmp_path / "copies", home, home / "index"]
    strangers = [folder / name for folder in folders for name in names]
    for path in strangers:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    async with serving(tmp_path) as (_, http, _):
        assert len(await documents(http, used)) == 2
    assert {path.read_text() for path in strangers} == {"mine"}


@pytest.mark.parametrize("left", [None, b"", b"S"], ids=["missing", "empty", "one byte"])
@pytest.mark.parametrize("also_lost", [None, "archive", "copies"])
async def test_a_lost_log_is_refused_with_nothing_touched(tmp_path, used, left, also_lost):
    (tmp_path / "logs.sqlite").unlink()
    if left is not None:
        (tmp_path / "logs.sqlite").write_bytes(left)
    if also_lost:
        shutil.rmtree(tmp_path / also_lost)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"logs.sqlite is missing or empty.*move those two folders away"):
        async with serving(tmp_path):
            pass
    assert contents(tmp_path) == before


async def test_moving_the_two_folders_away_starts_afresh_and_they_fit_no_other_log(tmp_path, used):
    (tmp_path / "logs.sqlite").unlink()
    for name in ("archive", "copies"):
        (tmp_path / name).rename(tmp_path / f"old-{name}")
    async with serving(tmp_path) as (_, http, subscription):
        assert await documents(http, subscription) == []
    for name in ("archive", "copies"):
        shutil.rmtree(tmp_path / name)
        (tmp_path / f"old-{name}").rename(tmp_path / name)
    before = contents(tmp_path / "archive") | contents(tmp_path / "copies")
    with pytest.raises(InputError, match="holds other logs"):
        async with serving(tmp_path):
            pass
    assert contents(tmp_path / "archive") | contents(tmp_path / "copies") == before


def test_a_write_ahead_file_is_not_given_up_for_an_empty_log(tmp_path):
    (tmp_path / "logs.sqlite").touch()
    (tmp_path / "logs.sqlite-wal").write_bytes(b"the last commits")
    with pytest.raises(DamagedLog, match=r"logs\.sqlite-wal"):
        SqliteLogs(tmp_path / "logs.sqlite", 1)
    assert (tmp_path / "logs.sqlite-wal").read_bytes() == b"the last commits"


def test_a_local_cluster_whose_brokers_have_no_data_is_refused(tmp_path):
    lost_logs.refuse_empty_brokers(tmp_path)
    (tmp_path / "gateway-1").mkdir()
    lost_logs.bind_to_logs(tmp_path / "gateway-1", b"identity", "Kafka")
    with pytest.raises(InputError, match="Kafka's data is missing"):
        lost_logs.refuse_empty_brokers(tmp_path)
    (tmp_path / "kafka-2" / "data").mkdir(parents=True)
    (tmp_path / "kafka-2" / "data" / "meta.properties").touch()
    lost_logs.refuse_empty_brokers(tmp_path)


async def test_a_flipped_bit_in_a_profile_a_model_and_an_id_changes_no_answer(tmp_path, used):
    def value_in(path):
        with closing(sqlite3.connect(path)) as database:
            return database.execute("SELECT value FROM rows").fetchone()[0][-400:-380]

    [archive] = tmp_path.glob("archive/*/archive.sqlite")
    targets = {archive: b"first-document"}
    targets |= {
        path: value_in(path)
        for path in map(tmp_path.joinpath, ["copies/subscriptions.sqlite", "copies/model-pieces.sqlite"])
    }
    for path, part in targets.items():
        data = path.read_bytes()
        path.write_bytes(flipped(data, data.index(part)))
    async with serving(tmp_path) as (_, http, _):
        assert await documents(http, used) == ["first-document", "second-document"]
        assert (await http.get("/v1/models/current")).content == toy.model().to_bytes()


@pytest.mark.server
@pytest.mark.parametrize("pattern", ["archive.sqlite", "0-*.run"])
def test_no_damage_to_the_archive_changes_a_feed_or_lets_a_resend_through(tmp_path, small_runs, pattern):
    with opened(tmp_path / "whole") as archive:
        fill(archive)
        expected = feed(archive)
    [path] = (tmp_path / "whole").rglob(pattern)
    for damaged in [b"", None, *damaged_versions(path.read_bytes(), 250 if "sqlite" in pattern else 10)]:
        shutil.rmtree(tmp_path / "copy", ignore_errors=True)
        copy = shutil.copytree(tmp_path / "whole", tmp_path / "copy") / path.relative_to(tmp_path / "whole")
        copy.unlink() if damaged is None else copy.write_bytes(damaged)
        with opened(tmp_path / "copy") as archive:
            fill(archive)
            fill(archive, first=6)
            assert feed(archive) == expected


async def test_no_damage_to_a_copy_changes_its_table(tmp_path):
    fields = {"sha256": b"", "principal": "p", "roles": [], "space": "s", "created_at": 0}
    tokens = [Token(id=f"{number:02}", **fields) for number in range(60)]

    async def assert_whole(logs):
        with closing(Table(logs, log.TOKENS, Token, tmp_path)) as table:
            async with running(table.run()):
                await table.confirm()
                assert list(table.within()) == [table.get(token.id) for token in tokens] == tokens

    async with open_sqlite(tmp_path, 60) as logs:
        for token in tokens:
            await logs[log.TOKENS].append(token.to_bytes(), key=token.key.encode())
        await assert_whole(logs)
        for damaged in damaged_versions((tmp_path / "tokens.sqlite").read_bytes(), 150):
            (tmp_path / "tokens.sqlite").write_bytes(damaged)
            await assert_whole(logs)


async def test_damage_to_the_log_is_harmless_or_refused_in_one_line_that_names_it(tmp_path):
    path = tmp_path / "logs.sqlite"
    refusals = []
    with closing(SqliteLogs(path, 1)) as logs:
        for number in range(40):
            await logs[log.TOKENS].append(b"value", key=b"%d" % number)
        expected = logs.identity, await read(logs[log.TOKENS])
    for damaged in damaged_versions(path.read_bytes()):
        path.write_bytes(damaged)
        if len(damaged) == 1:  # as good as missing
            continue
        try:
            with closing(SqliteLogs(path, 1)) as logs:
                assert (logs.identity, await read(logs[log.TOKENS])) == expected
                await logs[log.TOKENS].append(b"more", key=b"0")
        except LikewireError as error:
            refusals.append(str(error))
    assert len(refusals) > 200
    assert [refusal for refusal in refusals if str(path) not in refusal or "\n" in refusal] == []


@pytest.mark.parametrize(
    ("pattern", "change", "kind"),
    [
        ("logs.sqlite", "UPDATE marks SET offset = offset + 1", DamagedLog),
        ("copies/subscriptions.sqlite", "UPDATE rows SET value = zeroblob(9)", DamagedCopy),
        ("archive/*/archive.sqlite", "UPDATE batches SET submission = zeroblob(9)", DamagedCopy),
        ("archive/*/archive.sqlite", "UPDATE batches SET live = x'5455'", DamagedCopy),
        ("archive/*/archive.sqlite", "UPDATE states SET data = zeroblob(length(data))", DamagedCopy),
    ],
)
async def test_damage_met_while_running_ends_the_run_and_gives_no_wrong_answer(tmp_path, used, pattern, change, kind):
    [path] = tmp_path.glob(pattern)
    answers = []
    with pytest.raises(ExceptionGroup) as stopped:
        async with serving(tmp_path) as (process, http, _):
            with closing(sqlite3.connect(path, isolation_level=None)) as database:
                database.execute(change)
            with suppress(KeyError):  # an error has no items
                answers.append(await documents(http, used))
            await write(process, ["first-document"])
            await eventually(lambda: False, 20)
    assert stopped.group_contains(kind, match=path.name)
    assert answers in ([], [["first-document", "second-document"]])


def test_junk_in_the_lock_is_no_obstacle_and_lets_no_second_server_in(tmp_path):
    (tmp_path / "lock").write_bytes(b"junk" * 500)
    with data_folder.locked(tmp_path), pytest.raises(InputError, match="another server"):  # noqa: SIM117
        with data_folder.locked(tmp_path):
            pass


@pytest.fixture
def as_on_windows(monkeypatch):
    """Deleting or renaming a file that is open or mapped fails."""

    def refusing(operation):
        def attempt(*paths, **options):
            process = psutil.Process()
            held = {each.path for each in process.open_files()}  # a map holds a descriptor of its own
            if held & set(map(str, paths)):
                raise PermissionError(f"in use: {paths}")
            return operation(*paths, **options)

        return attempt

    for name in ("unlink", "replace"):
        monkeypatch.setattr(Path, name, refusing(getattr(Path, name)))


def test_no_file_is_deleted_or_renamed_while_it_is_open(tmp_path, small_runs, as_on_windows):
    with opened(tmp_path) as archive:
        fill(archive)  # its runs merge
        [run, *_] = tmp_path.rglob("*.run")
        with pytest.raises(PermissionError):
            run.unlink()
        archive.expire(Cutoff(10, 10))
        assert list(tmp_path.rglob("*.run")) == []
        fill(archive, first=6)
    [path] = tmp_path.rglob("archive.sqlite")
    for damaged in (b"junk" * 500, path.read_bytes().replace(b"code", b"coda")):
        path.write_bytes(damaged)
        with opened(tmp_path) as archive:
            assert archive.size == 0
    released = Path(__file__).parents[1] / "formats/samples/1/data/logs.sqlite"
    SqliteLogs(Path(shutil.copy(released, tmp_path)), 1).close()
