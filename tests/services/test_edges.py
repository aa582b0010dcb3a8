"""Requests that overlap, a full disk, and what a later release or a crash leaves in the logs."""

import asyncio
import shutil
import sqlite3
from contextlib import closing

import pytest

from likewire.errors import InputError
from likewire.messages.packing import pack
from likewire_services.cascade_selection import feed_reading
from likewire_services.gateway import subscriptions
from likewire_services.notifier import routes
from likewire_services.storage import log, table
from likewire_services.storage.sqlite.logs import SqliteLogs, open_sqlite
from support import toy
from support.in_process import documents, gateway_of, logs_of, serving, write
from support.waits import eventually


def hold_first_call(monkeypatch, owner, name):
    """The events that say that the call has come, and that let it go on."""
    came = asyncio.Event()
    release = asyncio.Event()
    call = getattr(owner, name)

    async def held(*arguments, **options):
        if not came.is_set():
            came.set()
            await release.wait()
        return await call(*arguments, **options)

    monkeypatch.setattr(owner, name, held)
    return came, release


async def test_a_slow_subscribe_does_not_move_the_start_that_its_retry_set(tmp_path, monkeypatch):
    request = {"json": {"texts": toy.texts("sport/sailing", 5)}, "headers": {"Idempotency-Key": "k"}}
    async with serving(tmp_path) as (process, http, _):
        came, release = hold_first_call(monkeypatch, subscriptions, "built_profile")
        slow = asyncio.create_task(http.post("/v1/subscriptions", **request))
        await came.wait()
        retried = (await http.post("/v1/subscriptions", **request)).json()
        await write(process, ["a"])
        release.set()
        assert (await slow).json() == retried
        assert await documents(http, retried["id"]) == ["a"]


async def test_a_change_does_not_bring_back_a_subscription_that_is_deleted_meanwhile(tmp_path, monkeypatch):
    async with serving(tmp_path) as (process, http, subscription):
        route = f"/v1/subscriptions/{subscription}"
        came, release = hold_first_call(monkeypatch, gateway_of(process).subscriptions, "put")
        change = asyncio.create_task(http.patch(route, json={"deliver": None}))
        await came.wait()
        deletion = asyncio.create_task(http.delete(route))
        await asyncio.wait([deletion], timeout=0.3)  # it may rightly wait for the change
        release.set()
        await change
        assert ((await deletion).status_code, (await http.get(route)).status_code) == (204, 404)


async def test_a_token_revoked_during_a_long_poll_gets_nothing_published_after(tmp_path, monkeypatch):
    async with serving(tmp_path) as (process, http, _):
        token = (await http.post("/v1/tokens", json={"principal": "x", "roles": ["subscriber"]})).json()
        came, release = hold_first_call(monkeypatch, gateway_of(process).selection, "browse")
        headers = {"Authorization": f"Bearer {token['token']}"}
        poll = asyncio.create_task(http.get("/v1/codes?after=now&wait=50", headers=headers))
        await came.wait()
        await http.delete(f"/v1/tokens/{token['id']}")
        await write(process, ["a"])
        release.set()
        assert (await poll).status_code == 401


async def test_a_page_that_is_slow_to_fill_goes_out_with_what_it_has(tmp_path, monkeypatch):
    """Filling it from a large archive could outlast any client's timeout, at every try."""
    async with serving(tmp_path) as (process, http, subscription):
        for id_ in "ab":
            await write(process, [id_])
        assert await documents(http, subscription) == ["a", "b"]
        monkeypatch.setattr(feed_reading, "TURN_SECONDS", -1)
        monkeypatch.setattr(feed_reading, "_CALL_SECONDS", 0)
        monkeypatch.setattr(routes, "_FILLING_SECONDS", 0)
        assert await documents(http, subscription) == ["a"]


async def test_an_id_with_a_line_break_withdraws_that_document_and_no_other(tmp_path):
    async with serving(tmp_path) as (process, http, subscription):
        await write(process, ["a", "a\n", "b\nc"], publisher="operator")
        assert [(await http.delete(f"/v1/codes/{id_}")).status_code for id_ in ("a%0A", "b%0Ac")] == [202, 202]
        assert await documents(http, subscription) == ["a"]


async def test_a_full_log_answers_503_and_recovers_unaided(tmp_path):
    items = [{"id": "a", "text": toy.text("sport/sailing", 1000) + " " * 2_000_000}]
    async with serving(tmp_path, queued_text_bytes=1 << 30) as (process, http, subscription):
        tokens = logs_of(process)[log.TOKENS]
        await tokens.write(lambda database: database.execute("PRAGMA max_page_count = 1").fetchall())
        assert (await http.post("/v1/documents", json={"items": items})).status_code == 503
        assert await documents(http, subscription) == []
        await tokens.write(lambda database: database.execute("PRAGMA max_page_count = 1000000").fetchall())
        assert (await http.post("/v1/documents", json={"items": items})).status_code == 202
        assert await documents(http, subscription) == ["a"]


@pytest.mark.parametrize("spec", [log.SUBSCRIPTIONS, log.CODES, log.EXTENDED, log.MATCHES], ids=lambda spec: spec.name)
async def test_a_record_of_a_later_release_stops_the_service_rather_than_being_skipped(tmp_path, spec):
    with pytest.raises(ExceptionGroup) as stopped:
        async with serving(tmp_path) as (process, _, _):
            await logs_of(process)[spec].append(pack({"v": 99, "novel": 1}), key=b"k")
            await asyncio.sleep(60)
    assert stopped.group_contains(InputError, match="format 99.*upgrade")


async def test_a_dead_letter_keeps_nothing_that_could_be_text(tmp_path):
    records = [b"the secret launch codes", pack({"kind": "codes", "body": "secret"})]
    async with serving(tmp_path) as (process, _, _):
        for record in records:
            await logs_of(process)[log.SUBMISSIONS].append(record, partition=0)
        letters = gateway_of(process).dead_letters
        await eventually(lambda: letters.count() == len(records))
        assert [letter for letter in letters.within() if b"secret" in letter.to_bytes()] == []


async def test_text_that_was_deleted_just_before_a_crash_leaves_the_disk_at_the_next_start(tmp_path):
    (crashed := tmp_path / "crashed").mkdir()
    with closing(SqliteLogs(tmp_path / "logs.sqlite", 1)) as logs:
        await logs[log.SUBMISSIONS].append(b"secret")
        with closing(sqlite3.connect(tmp_path / "logs.sqlite", isolation_level=None)) as database:
            database.executescript("PRAGMA secure_delete = ON; DELETE FROM records")
            for name in ("logs.sqlite", "logs.sqlite-wal"):
                shutil.copy(tmp_path / name, crashed)
    async with open_sqlite(crashed, 60) as logs:
        await logs[log.SUBMISSIONS].erase([0])
        assert [path.name for path in crashed.iterdir() if b"secret" in path.read_bytes()] == []


@pytest.mark.parametrize("deleted", ["archive", "copies"])
async def test_an_older_log_under_newer_copies_is_refused_since_they_would_drop_what_comes(tmp_path, deleted):
    async with serving(tmp_path):
        pass
    older = (tmp_path / "logs.sqlite").read_bytes()
    async with serving(tmp_path) as (process, http, subscription):
        await write(process, ["a"])
        await documents(http, subscription)
    (tmp_path / "logs.sqlite").write_bytes(older)
    shutil.rmtree(tmp_path / deleted)
    with pytest.raises(ExceptionGroup) as stopped:
        async with serving(tmp_path):
            pass
    assert stopped.group_contains(InputError, match="delete archive/ and copies/")


async def test_a_log_that_begins_again_under_a_running_server_stops_it(tmp_path, monkeypatch):
    async def emptied():
        return [0]

    monkeypatch.setattr(table, "_CHECK_SECONDS", 0.05)
    with pytest.raises(ExceptionGroup) as stopped:
        async with serving(tmp_path) as (process, _, _):
            process.public.state.languages.catalogue.end = emptied
            await asyncio.sleep(60)
    assert stopped.group_contains(InputError, match="models log is older")


async def test_the_databases_are_private_even_in_a_folder_that_others_can_read(tmp_path):
    async with serving(tmp_path):
        assert {path.stat().st_mode & 0o777 for path in tmp_path.rglob("*.sqlite*")} == {0o600}


async def test_what_json_cannot_hold_in_a_profiles_sample_fails_no_request(tmp_path):
    async with serving(tmp_path) as (_, http, first):
        profile = (await http.get(f"/v1/subscriptions/{first}")).json()["profile"]
        for stray in (b"bytes", float("nan")):
            profile["interests"][0]["sample"][0]["stray"] = stray
            body = {"content": pack({"profile": profile}), "headers": {"Content-Type": "application/msgpack"}}
            assert (await http.put(f"/v1/subscriptions/{first}", **body)).status_code == 200
            assert (await http.get(f"/v1/subscriptions/{first}")).status_code == 200
