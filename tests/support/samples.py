"""The committed samples of stored formats: a folder for each generation, with what opening them must give."""

import base64
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import likewire
from likewire.messages.control import Subscription

ROOT = Path(__file__).parents[1] / "formats" / "samples"
DEVICE = Path("/device")  # where the samples say that the device's folders are
SECRETS_KEY = "the secrets key of every stored sample"
FOR_EVER = 1000 * 365 * 86_400  # a retention under which the samples' documents never expire


def generations(root=ROOT):
    return sorted(int(path.name) for path in root.glob("[0-9]*"))


class Record(NamedTuple):
    log: str
    partition: int
    offset: int
    key: bytes | None
    value: bytes | None


class Sample:
    def __init__(self, generation):
        self.folder = ROOT / str(generation)
        self.expected = self.json("expected.json")

    def json(self, name):
        return json.loads((self.folder / name).read_bytes())

    def model(self, name):
        return likewire.Model.load(self.folder / f"{name}.model")

    def records(self):
        """Every record that was written to any log, in order."""
        rows = map(json.loads, (self.folder / "records.jsonl").read_bytes().splitlines())
        return [
            Record(**row)._replace(
                key=row["key"] and row["key"].encode(),
                value=None if row["value"] is None else base64.b64decode(row["value"]),
            )
            for row in rows
        ]

    def webhook(self):
        """The subscription that pushes."""
        values = (record.value for record in self.records() if record.log == "subscriptions" and record.value)
        return next(each for each in map(Subscription.from_bytes, values) if each.deliver)

    def copy(self, name, into):
        """Opening a database writes to it."""
        return Path(shutil.copytree(self.folder / name, into / name))


def move_paths(states, old, new):
    """Make a client's state files tell of the folder `new` where they told of `old`."""
    for path in states.glob("*.db"):
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            for table, column in (("outbox", "place"), ("files", "path")):
                moved = f"CAST(replace(CAST({column} AS TEXT), ?, ?) AS BLOB)"
                database.execute(f"UPDATE {table} SET {column} = {moved}", (str(old), str(new)))
            database.execute("VACUUM")


class Device:
    """A user's files under `home`, and the commands that keep state about them."""

    def __init__(self, home, states, files, url, token):
        self.home = home
        self.states = states
        settings = {"URL": url, "TOKEN": token, "STATE": states, "CACHE": home / "cache"}
        self.environment = os.environ | {f"LIKEWIRE_{name}": str(value) for name, value in settings.items()}
        for name, text in files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text, "utf-8")

    def run(self, *arguments):
        command = [sys.executable, "-m", "likewire_services", *map(str, arguments), "--json"]
        ended = subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=120)
        assert ended.returncode == 0, ended.stderr
        return [json.loads(line) for line in ended.stdout.splitlines()]

    def watch(self):
        """The notifications that it prints."""
        lines = self.run("watch", self.home / "garden", "--share", self.home / "garden" / "shared", "--once")
        return [line for line in lines if "cursor" in line]

    def publish(self):
        return self.run("publish", self.home / "reports", "--titles")
