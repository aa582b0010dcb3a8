"""The private members of Faust and aiokafka that we rely on. If an upgrade fails these, reread the two modules."""

import inspect
import re
from pathlib import Path

import faust
import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.conn import AIOKafkaConnection
from aiokafka.consumer.fetcher import Fetcher
from aiokafka.consumer.group_coordinator import GroupCoordinator
from faust.transport.drivers import aiokafka as driver

from likewire_services.storage.kafka import aiokafka_private, faust_private


def source_of(cls):
    return "".join(inspect.getsource(each) for each in cls.__mro__ if each.__module__.startswith(("faust", "aiokafka")))


@pytest.mark.parametrize(
    "ours",
    [
        faust_private._Thread,
        faust_private._ConsumerThread,
        faust_private._Consumer,
        faust_private._Transport,
        faust_private._Boot,
        faust_private.ConsumerApp,
    ],
)
def test_each_override_still_overrides_something_of_the_same_shape(ours):
    for name, member in vars(ours).items():
        if not name.startswith("__") and name not in ("with_consumer", "_fetch", "_abc_impl"):
            theirs = getattr(ours.__base__, name)
            if inspect.isfunction(member):
                assert list(inspect.signature(member).parameters) == list(inspect.signature(theirs).parameters), name
                assert inspect.iscoroutinefunction(member) == inspect.iscoroutinefunction(theirs), name


@pytest.mark.parametrize(
    ("cls", "uses"),
    [
        (faust.App, ["self._new_transport()"]),
        (driver.Consumer, ["self._thread = self._new_consumer_thread()"]),
        (driver.AIOKafkaConsumerThread, ["self._consumer = self._create_consumer(", "def _ensure_consumer(self)"]),
        (AIOKafkaConsumer, ["self._fetcher = Fetcher(", "self._coordinator = GroupCoordinator(", "self._client = "]),
        (driver.AIOKafkaConsumerThread, ["async def _fetch_records("]),
        (Fetcher, ["self._prefetch_backoff = ", "self._prefetch_backoff)"]),
        (Fetcher, ["self._fetch_max_wait_ms,", "self._fetch_min_bytes,"]),
        (AIOKafkaConnection, ["def send(self, request, expect_response=True)", "if self._writer is None:"]),
        (GroupCoordinator, ["def check_errors(self)"]),
    ],
)
def test_the_libraries_still_use_what_we_set_or_read(cls, uses):
    source = source_of(cls)
    assert [use for use in uses if use not in source] == []


async def test_an_abandoned_producer_counts_as_stopped():
    producer = AIOKafkaProducer(bootstrap_servers="127.0.0.1")  # never started, so it connects to nothing
    assert producer._closed is False
    await aiokafka_private.abandon(producer)
    assert producer._closed is True


def test_no_other_file_reaches_into_them():
    foreign = re.compile(r"(consumer|producer|client)(\(\))?\._[a-z]")
    files = Path(aiokafka_private.__file__).parent.glob("*.py")
    found = {path.name for path in files if foreign.search(path.read_text("utf-8"))}
    assert found == {"aiokafka_private.py", "faust_private.py"}
