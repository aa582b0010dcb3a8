"""A Kafka that has lost its logs, and one that holds secrets in clear."""

import gc
from functools import partial

import pytest
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from likewire.errors import InputError
from likewire.messages.control import Subscription
from likewire_services.app import wiring
from likewire_services.gateway import clear_secrets
from likewire_services.runtime.encryption import decrypted, encrypted
from likewire_services.storage.kafka.logs import open_kafka
from likewire_services.storage.log import SUBSCRIPTIONS
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import persistently
from support import backends
from support.backends import admin, files_holding, running
from support.needs import free_port
from support.samples import Sample
from support.waits import eventually

pytestmark = pytest.mark.server

SECRETS = {"operator_token": "t" * 32, "secrets_key": "k" * 32}


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with backends.kafka(tmp_path_factory.mktemp("kafka")) as broker:
        yield broker


async def test_a_replica_makes_no_logs_in_an_empty_kafka_and_takes_none_that_another_has_made(broker, tmp_path):
    async def start(settings):
        async with wiring.clustered(settings.model_copy(update={"data": tmp_path}), "keyword-repository"):
            pass

    first, emptied = (
        broker.settings(
            selection_url=f"http://127.0.0.1:{free_port()}", redis=f"redis://127.0.0.1:{free_port()}", **SECRETS
        )
        for _ in range(2)
    )
    await start(first)
    gc.collect()  # its tables never ran, so nothing else closes them
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.sqlite")}
    with pytest.raises(InputError, match=f"has no {emptied.prefix}.* logs"):
        await start(emptied)
    async with admin(emptied) as client:
        assert not [topic for topic in await client.list_topics() if topic.startswith(emptied.prefix)]
    async with open_kafka(emptied):
        pass
    with pytest.raises(InputError, match="holds other logs"):
        await start(emptied)
    assert before and before == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.sqlite")}


async def test_a_released_secret_leaves_the_brokers_disk_though_no_one_writes(broker, tmp_path, monkeypatch):
    monkeypatch.setattr(clear_secrets, "_ROUND_SECONDS", 1)
    clear = Sample(1).webhook()
    settings = broker.settings(**SECRETS).model_copy(update={"data": tmp_path})
    secret = clear.deliver.secret.encode()
    hurried = {
        "cleanup.policy": "compact",
        "segment.ms": "500",
        "max.compaction.lag.ms": "2000",
        "file.delete.delay.ms": "100",
    }
    async with open_kafka(settings) as logs, admin(settings) as client:
        await persistently(lambda: logs[SUBSCRIPTIONS].append(clear.to_bytes(), key=clear.key.encode()))
        assert files_holding(broker.program.folder, secret)
        topic = ConfigResource(ConfigResourceType.TOPIC, f"{settings.prefix}.subscriptions", hurried)
        await client.alter_configs([topic])
        table = Table(logs, SUBSCRIPTIONS, Subscription, tmp_path, partial(encrypted, settings.secrets_key))
        async with running(table.run()), running(clear_secrets.remove_clear_secrets(table, settings.secrets_key)):
            await eventually(lambda: not files_holding(broker.program.folder, secret), pause=1)
            stored = await table.current(clear.id)
            assert decrypted(settings.secrets_key, stored).deliver == clear.deliver
            assert files_holding(tmp_path, secret) == []
