"""What a folder's changes put in the outbox, with no server."""

import json
import os
import shutil
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import pytest

import likewire
from likewire.agent.disclosure import Disclosure, deny_list
from likewire.agent.folder import Folder, Scope, Waits
from likewire.agent.outbox import Outbox
from likewire.agent.state import State, only_one
from likewire.space_models import SpaceModels
from likewire.text.document import Document
from support import toy
from support.devices import NO_WAIT, write


class Device:
    def __init__(self, home):
        self.home = home
        self.root = home / "documents"
        self.shared = home / "documents/shared"
        self.private = write(self.root, "home/baking", 2)
        self.public = write(self.shared, "science/space", 2) + write(self.shared / "deeper", "sport/sailing", 1)
        self.state = State(home / "agent.db")
        self.notes = []
        self.restart()

    def restart(self, shared=None, waits=NO_WAIT, **disclosure):
        self.outbox = Outbox(self.state, Disclosure(**disclosure))
        scope = Scope(self.root, (self.shared,) if shared is None else shared)
        self.folder = Folder(scope, self.state, self.outbox, waits, self.notes.append)

    async def changes(self, model=None):
        """Scan, and pretend to send: the names published, and those withdrawn."""
        self.scan = await self.folder.scan(SpaceModels.of(model or toy.model()))
        self.sent = self.outbox.waiting()
        with self.state.db:
            self.outbox.put(entry._replace(status="sent", disclosed=True) for entry in self.sent)
        names = [(entry.code is None, Path(entry.place).name) for entry in self.sent]
        return [sorted(name for gone, name in names if gone == wanted) for wanted in (False, True)]


NOTHING = [[], []]
SPACE = "space-1000.txt"
OTHER_SPACE = "space-1001.txt"
SAILING = "sailing-1000.txt"


@pytest.fixture
async def device(tmp_path):
    device = Device(tmp_path)
    with closing(device.state):
        assert await device.changes() == [[SAILING, SPACE, OTHER_SPACE], []]
        yield device


async def test_documents_go_under_short_opaque_ids_and_without_titles(device):
    assert [(len(entry.id), entry.title, entry.url, entry.preview) for entry in device.sent] == [
        (8, None, None, None)
    ] * 3
    assert len(device.folder.examples()) == 5


async def test_nothing_is_shared_by_default_and_what_is_no_longer_shared_is_withdrawn(device):
    device.restart(shared=())
    assert await device.changes() == [[], [SAILING, SPACE, OTHER_SPACE]]


async def test_only_what_changed_is_read_and_it_keeps_its_id(device):
    ids = {Path(entry.place).name: entry.id for entry in device.sent}
    device.restart()
    assert await device.changes() == NOTHING and device.scan.read == 0
    device.public[0].write_text(toy.text("home/garden"))
    os.utime(device.public[1], (0, 0))
    assert await device.changes() == [[SPACE], []]
    assert (device.scan.read, device.sent[0].id) == (2, ids[SPACE])


async def test_a_deleted_file_is_withdrawn_and_leaves_the_profile(device):
    device.public[0].unlink()
    device.private[0].unlink()
    assert await device.changes() == [[], [SPACE]]
    assert len(device.folder.examples()) == 3


async def test_a_move_within_the_share_is_no_news_and_one_out_of_it_withdraws(device):
    (device.shared / "deeper").rename(device.shared / "renamed")
    device.public[0].rename(device.root / "mine.txt")
    assert await device.changes() == [[], [SPACE]]


async def test_a_new_model_republishes_nothing(device):
    assert await device.changes(toy.model(first=100)) == NOTHING


@pytest.mark.parametrize("away", ["documents", "documents/shared", "documents/shared/deeper"])
async def test_a_folder_that_is_briefly_missing_withdraws_nothing(device, away):
    (device.home / away).rename(device.home / "elsewhere")
    assert await device.changes() == await device.changes() == NOTHING
    assert len(device.folder.examples()) == 5
    (device.home / "elsewhere").rename(device.home / away)
    assert await device.changes() == NOTHING


async def test_a_subfolder_that_stays_away_is_withdrawn(device):
    device.restart(waits=Waits(settle=0, folder=0))
    shutil.rmtree(device.shared / "deeper")
    assert await device.changes() == [[], [SAILING]]


@pytest.mark.parametrize("away", ["documents/shared", "documents/shared/deeper"])
async def test_only_time_that_has_passed_ends_a_wait_and_no_jump_of_the_clock(device, away, monkeypatch):
    def pass_days(wall, running):
        now = SimpleNamespace(time=lambda: time.time() + 86_400 * wall)
        now.monotonic = lambda: time.monotonic() + 86_400 * running
        monkeypatch.setattr("likewire.agent.clock.time", now)
        device.restart()

    (device.home / away).rename(device.home / "elsewhere")
    for wall in (0, 40, -40, 0):
        pass_days(wall, running=0)
        assert await device.changes() == NOTHING
    pass_days(8, running=8)
    assert SAILING in (await device.changes())[1]


async def test_the_empty_mount_point_of_a_disk_withdraws_nothing(device):
    with device.state.db as db:
        db.execute("UPDATE files SET device = 'another disk'")
    device.restart(waits=Waits(settle=0, folder=0))
    shutil.rmtree(device.shared)
    device.shared.mkdir()
    assert await device.changes() == NOTHING


@pytest.mark.parametrize("locked", [["iterdir"], ["iterdir", "lstat"]])
async def test_an_unreadable_folder_withdraws_nothing(device, monkeypatch, locked):
    def lock(method):  # file modes would not stop a test that runs as root
        def refusing(path):
            if device.shared in path.parents or (path == device.shared and method.__name__ == "iterdir"):
                raise PermissionError(13, "Permission denied")
            return method(path)

        return refusing

    device.restart(waits=Waits(0, 0, 0))
    for name in locked:
        monkeypatch.setattr(Path, name, lock(getattr(Path, name)))
    assert await device.changes() == NOTHING
    assert "permission denied" in device.notes[0]


async def test_a_file_is_not_read_while_it_is_being_written(device):
    device.restart(waits=Waits(settle=600))
    write(device.shared, "home/garden", 1)
    assert await device.changes() == NOTHING and device.scan.unsettled == 1


async def test_a_file_that_is_emptied_is_withdrawn_only_once_it_stays_so(device):
    device.public[0].write_text("")
    assert await device.changes() == NOTHING
    device.restart(waits=Waits(settle=0, folder=0))
    assert await device.changes() == [[], [SPACE]]


async def test_links_and_hidden_files_are_never_shared(device):
    (device.shared / "link.txt").symlink_to(device.private[0])
    (device.shared / "everything").symlink_to(device.root)
    write(device.shared / ".drafts", "home/garden", 1)
    (device.root / "shared-not").mkdir()
    write(device.root / "shared-not", "home/garden", 1)
    device.public[0].unlink()
    device.public[0].symlink_to(device.private[0])
    assert await device.changes() == [[], [SPACE]]


async def test_a_bad_file_is_named_once_and_a_bad_name_is_no_obstacle(device):
    (device.shared / "broken.pdf").write_bytes(b"%PDF-1.7 cut short")
    Path(os.fsdecode(bytes(device.shared) + b"/caf\xe9.txt")).write_text(toy.text("home/garden"))
    device.restart(titles=True)
    assert "caf\udce9.txt" in (await device.changes())[0]
    assert await device.changes() == NOTHING
    assert ["broken.pdf" in note for note in device.notes] == [True]


async def test_a_denied_word_is_in_no_code_title_or_example(device):
    (device.shared / "Comets.txt").write_text("comet comets orbit rocket comet planet")
    device.restart(titles=True, deny=deny_list(["COMET"]))
    await device.changes()
    entries = device.outbox.entries()
    assert sorted(entry.title or "" for entry in entries) == ["", "sailing-1000", "space-1000", "space-1001"]
    said = json.dumps([device.folder.examples(), [toy.model().explain(entry.code) for entry in entries]])
    assert "comet" not in said and "orbit" in said


@pytest.mark.parametrize(
    ("denied", "form"), [("volcano", "Volcanic"), ("mouse", "mice"), ("zorblatt", "Zorblatts"), ("cafe", "café")]
)
def test_titles_previews_and_links_are_denied_whatever_the_code_is(denied, form):
    model = likewire.Model.starter()
    assert model.encode(f"{form} island", [denied]) == model.encode("island")
    document = Document("", f"The {form} island", f"The island has a {form} side to it. Boats call there every week.")
    url = "https://example.org/" + quote(document.title)
    plain, denying = (Disclosure(True, True, deny) for deny in (("glacier",), (denied,)))
    assert (plain.title(document, model), plain.url(url, model)) == (document.title, url)
    assert (denying.title(document, model), denying.url(url, model)) == (None, None)
    assert denying.preview(document, model) == "Boats call there every week."
    assert denying.preview(replace(document, text=document.text.partition(" Boats")[0]), model) is None


async def test_what_is_queued_does_not_leave_once_less_is_allowed(device):
    device.restart(titles=True)
    await device.folder.scan(SpaceModels.of(toy.model()))
    device.restart(titles=False)
    assert {entry.status for entry in device.outbox.waiting()} == {"stale"}


def test_a_deny_list_may_be_written_any_way(tmp_path):
    (tmp_path / "deny").write_bytes("Comet; rocket\r\n\r\ncafé,orbit".encode("utf-16"))
    assert deny_list(["Lunar crater"], tmp_path / "deny") == ("café", "comet", "crater", "lunar", "orbit", "rocket")
    (tmp_path / "deny.csv").write_text("text,also\ncomet,rocket\n")
    assert {"comet", "rocket"} <= set(deny_list((), tmp_path / "deny.csv"))
    (tmp_path / "empty").touch()
    assert deny_list((), tmp_path / "empty") == ()


async def test_a_scratch_copy_of_the_state_changes_nothing(device):
    with closing(State(device.home / "agent.db", scratch=True)) as copy:
        outbox = Outbox(copy, Disclosure())
        Folder(replace(device.folder.scope, shared=()), copy, outbox, NO_WAIT, print)
        assert len(outbox.waiting()) == 3
    assert device.outbox.waiting() == []


def test_state_is_private_and_a_newer_or_damaged_one_is_refused(tmp_path):
    State(path := tmp_path / "state.db").close()
    assert path.stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(likewire.InputError, match="newer"):
        State(path)
    (tmp_path / "junk.db").write_bytes(b"junk" * 100)
    with pytest.raises(likewire.InputError, match="cannot use"):
        State(tmp_path / "junk.db")


def test_a_folder_has_one_agent_at_a_time(tmp_path):
    lock = tmp_path / "lock"
    with only_one(lock, "taken"), pytest.raises(likewire.InputError, match="taken"), only_one(lock, "taken"):
        pass


def test_state_of_format_1_opens_and_its_documents_are_still_unchanged(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as db:
        db.executescript(Path(__file__).with_name("state-1.sql").read_text())
    with closing(State(tmp_path / "old.db")) as state:
        outbox = Outbox(state, Disclosure(titles=True))
        entry = outbox.prepare("/documents/a.txt", Document("", "Comets", "comet orbit"), toy.model())
        assert (entry.id, entry.status, entry.model, entry.code) == ("3Un4gmxL", "sent", "m1", b"\1\2")
        assert state.get("name") == "watch-0123456789"
