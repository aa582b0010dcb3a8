import asyncio
from types import SimpleNamespace

from likewire_services.storage.kafka import relay
from likewire_services.storage.log import CODES, SUBMISSIONS, Entry, Stage
from support.waits import eventually


async def test_a_stage_with_an_interval_takes_a_lone_record_at_once_and_then_gathers_until_a_batch_is_full(monkeypatch):
    monkeypatch.setattr(relay, "_BATCH_RECORDS", 3)
    batches = []

    async def process(entries):
        batches.append([entry.offset for entry in entries])
        return [entry.value for entry in entries]

    async def append_some(topic, partition, pairs):
        return len(pairs)

    stage = Stage("paced", SUBMISSIONS, CODES, process, least_interval=3600)
    paced = relay.Relay(stage, None, SimpleNamespace(append_some=append_some), "codes", None)
    running = asyncio.create_task(paced.run())
    for offset in range(4):
        await paced.take([Entry(0, offset, 0, None, b"r")])
        await asyncio.sleep(0.01)
    await eventually(lambda: paced.done[0] == 4)
    running.cancel()
    assert batches == [[0], [1, 2, 3]]
