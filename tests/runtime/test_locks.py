"""The lock of a data folder or an agent, against a process that takes it as version 0.1.0 does."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from likewire.agent.state import only_one
from likewire.errors import InputError
from likewire.locks import acquire_lock
from likewire_services.storage.data_folder import locked

RELEASED = """
import sqlite3, sys
lock = sqlite3.connect(sys.argv[1], timeout=0)
lock.execute("BEGIN EXCLUSIVE")
print("held", flush=True)
input()
"""


def released(path):
    command = [sys.executable, "-c", RELEASED, path]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@pytest.mark.parametrize("mode", [0o700, 0o775], ids=oct)
@pytest.mark.parametrize("take", [locked, lambda folder: only_one(folder / "lock", "another")], ids=["data", "agent"])
def test_the_released_lock_and_ours_keep_each_other_out(tmp_path, take, mode):
    tmp_path.chmod(mode)
    with released(tmp_path / "lock") as holder:
        assert holder.stdout.readline() == "held\n"
        began = time.monotonic()
        with pytest.raises(InputError, match="another"), take(tmp_path):
            pass
        assert time.monotonic() - began < 4
        holder.kill()
    with take(tmp_path):
        with pytest.raises(InputError, match="another"), take(tmp_path):  # closing this one must not unlock the first
            pass
        with released(tmp_path / "lock") as rival:
            assert "database is locked" in rival.communicate("\n")[0]


def test_any_thread_may_release_a_lock(tmp_path):
    with ThreadPoolExecutor() as threads:
        threads.submit(acquire_lock(tmp_path / "lock").close).result()
    acquire_lock(tmp_path / "lock").close()
