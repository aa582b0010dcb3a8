"""A webhook's url and secret are stored only encrypted."""

import base64

import pytest
from pydantic import SecretStr

from likewire.messages.control import Subscription
from likewire.messages.packing import MSGPACK, pack
from likewire_services.runtime.encryption import WrongKey, decrypted, encrypted
from likewire_services.storage import log
from support import toy
from support.backends import files_holding, read
from support.in_process import gateway_of, logs_of, serving
from support.receivers import delivery, pushing, receiving, redirect
from support.samples import FOR_EVER, Sample
from support.servers import command, embedded
from support.waits import eventually

LOOPBACK = {"webhook_networks": "127.0.0.1", "push_retry_seconds": 0.2}
RELEASED = Sample(1)
RELEASED_SECRET = RELEASED.expected["install"]["webhook_secret"]


def assert_only_encrypted(process, folder):
    stored = gateway_of(process).subscriptions.get(RELEASED.webhook().id)
    assert decrypted(process.settings.secrets_key, stored).deliver == RELEASED.webhook().deliver
    assert files_holding(folder, RELEASED_SECRET.encode()) == []


def test_encrypted_bytes_fit_one_key_and_one_subscription():
    key = SecretStr("k" * 32)
    clear = RELEASED.webhook()
    stored = Subscription.from_bytes(encrypted(key, clear).to_bytes())
    assert decrypted(key, stored) == decrypted(SecretStr("k" * 32 + "\n"), stored) == clear
    with pytest.raises(WrongKey):
        decrypted(SecretStr("l" * 32), stored)
    with pytest.raises(WrongKey):
        decrypted(key, stored.model_copy(update={"id": "another"}))


async def test_the_clear_secrets_of_a_released_data_folder_leave_the_disk_at_the_first_start(tmp_path):
    data = RELEASED.copy("data", tmp_path)
    assert len(files_holding(data, RELEASED_SECRET.encode())) == 2
    async with serving(data, retention_seconds=FOR_EVER) as (process, _, _):
        assert_only_encrypted(process, data)


async def test_a_released_backup_is_encrypted_as_it_is_restored(tmp_path):
    body = pack({"records": [["subscriptions", RELEASED.webhook().to_bytes()]]})
    async with serving(tmp_path) as (process, http, _):
        (await http.post("/v1/restore", content=body, headers={"Content-Type": MSGPACK})).raise_for_status()
        await gateway_of(process).subscriptions.confirm()
        assert_only_encrypted(process, tmp_path)


async def test_a_clear_record_in_a_log_reaches_no_copy_or_backup_and_is_replaced(tmp_path):
    clear = RELEASED.webhook()
    async with serving(tmp_path) as (process, http, _):
        await logs_of(process)[log.SUBSCRIPTIONS].append(clear.to_bytes(), key=clear.key.encode())
        await gateway_of(process).subscriptions.confirm()
        assert files_holding(tmp_path / "copies", RELEASED_SECRET.encode()) == []
        backup = (await http.get("/v1/backup")).content
        assert clear.id.encode() in backup and RELEASED_SECRET.encode() not in backup
    async with serving(tmp_path) as (process, _, _):

        async def is_replaced():
            entries = await read(logs_of(process)[log.SUBSCRIPTIONS])
            return not any(RELEASED_SECRET.encode() in entry.value for entry in entries)

        await eventually(is_replaced)
        await gateway_of(process).subscriptions.confirm()
    async with serving(tmp_path) as (process, _, _):
        assert_only_encrypted(process, tmp_path)


@pytest.mark.server
def test_a_backup_holds_no_secret_and_restores_elsewhere_with_the_key(tmp_path):
    sailing = toy.model().profile(toy.texts("sport/sailing", 5), strictness="many")
    file = tmp_path / "old" / "backup"
    boat = toy.text("sport/sailing", 1000)
    with receiving() as receiver:
        url = receiver.url("/private-path").replace("//", "//ann:hunter2hunter2@")
        with embedded(tmp_path / "old", toy.model(), **LOOPBACK) as old:
            hook = pushing(old, sailing, {"to": "webhook", "url": url})
            assert command(old, "backup", file).returncode == 0
            secret = hook["deliver"]["secret"]
            key_file = old.data / "secrets-key"
            for clear in (secret, "hunter2hunter2", "private-path"):
                assert files_holding(old.folder, clear.encode()) == []
            assert files_holding(old.folder, key_file.read_bytes().strip()) == [key_file]
            assert key_file.stat().st_mode & 0o777 == 0o600

        with embedded(tmp_path / "new", **LOOPBACK) as new:
            for options in ([], ["--key-file", new.data / "secrets-key"]):
                refused = command(new, "restore", file, *options)
                assert (refused.returncode, "--key-file" in refused.stderr) == (1, True)
            assert len(new.call("GET", "/v1/models", 200)["items"]) == 1

            assert command(new, "restore", file, "--without-key").returncode == 0
            new.publish({"a": boat}, toy.model())
            assert "SECRETS_KEY" in delivery(new, hook, lambda shown: shown["failures"])["error"]
            assert new.call("GET", "/v1/subscriptions", 200)["items"][0]["deliver"] == {"to": "webhook", "url": None}
            assert redirect(new, hook, receiver.target("/again"))["deliver"]["secret"] != secret
            assert receiver.documents(1, "/again") == ["a"]

            assert command(new, "restore", file, "--key-file", key_file).returncode == 0
            new.publish({"b": boat}, toy.model())
            assert receiver.documents(1, "/private-path") == ["b"]
            [post] = receiver.posts("/private-path")
            assert post.is_signed_with(secret)
            assert post.headers["authorization"] == "Basic " + base64.b64encode(b"ann:hunter2hunter2").decode()
            assert files_holding(new.folder, secret.encode()) == []
