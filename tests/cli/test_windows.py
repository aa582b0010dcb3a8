"""What differs on Windows by the docs of Python, played out here with stand-ins."""

import asyncio
import signal
import sys
from pathlib import PureWindowsPath

import pytest

from likewire.agent.offers import address_under
from likewire.client.fetching import create_file
from likewire_services.app.cli.common import connection
from likewire_services.runtime import event_loop, signals


class DefaultLoop(asyncio.SelectorEventLoop):
    def add_reader(self, *_):
        raise NotImplementedError


@pytest.fixture
def windows(monkeypatch):
    """Its default loop watches no socket, no loop takes signals, and there is no SIGHUP."""

    def not_implemented(*_):
        raise NotImplementedError

    monkeypatch.setattr(asyncio.events, "new_event_loop", DefaultLoop)
    monkeypatch.setattr(asyncio.SelectorEventLoop, "add_signal_handler", not_implemented)
    monkeypatch.delitem(signal.Signals._member_map_, "SIGHUP")
    monkeypatch.delattr(signal, "SIGHUP")
    monkeypatch.setattr(sys, "platform", "win32")


async def note_loop(loops):
    loops.append(type(asyncio.get_running_loop()))


def test_whatever_speaks_mqtt_gets_a_selector_loop_and_other_servers_keep_the_default(windows):
    loops = []
    connection.until_stopped(note_loop(loops))
    event_loop.run_server(note_loop(loops), uses_mqtt=True)
    event_loop.run_server(note_loop(loops), uses_mqtt=False)
    assert loops == [asyncio.SelectorEventLoop, asyncio.SelectorEventLoop, DefaultLoop]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_long_work_as_no_failure(windows, number):
    async def work():
        signal.raise_signal(number)
        await asyncio.sleep(60)
        pytest.fail("the work went on")

    before = signal.getsignal(number)
    connection.until_stopped(work())
    assert signal.getsignal(number) == before


def test_a_hangup_that_nohup_ignores_stays_ignored():
    inherited = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with signals.on_stop(signals.interrupt):
            assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    finally:
        signal.signal(signal.SIGHUP, inherited)


def test_a_link_has_slashes_between_folders():
    address = address_under("https://example.org/docs/", PureWindowsPath(r"2026\May notes\é.md"))
    assert address == "https://example.org/docs/2026/May%20notes/%C3%A9.md"


@pytest.mark.parametrize(("title", "name"), [("NUL", "NUL_.txt"), ("com1", "com1_.txt"), ("Console", "Console.txt")])
def test_a_strangers_title_never_names_a_device(tmp_path, title, name):
    create_file(tmp_path, title, ".txt").close()
    assert [path.name for path in tmp_path.iterdir()] == [name]
