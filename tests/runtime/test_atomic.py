import os

import pytest

from likewire.atomic import atomic_write


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as draft:
        draft.write_text("new")
        raise KeyboardInterrupt
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {"file": "old"}


def test_a_crashs_draft_is_replaced_and_lends_neither_its_content_nor_its_mode(tmp_path):
    (tmp_path / "draft").write_text("half")
    (tmp_path / "draft").chmod(0o644)
    with atomic_write(tmp_path / "file", mode=0o600, draft="draft") as draft:
        assert draft.read_text() == ""
        assert draft.stat().st_mode & 0o077 == 0
    assert [each.name for each in tmp_path.iterdir()] == ["file"]


def test_the_content_is_on_the_disk_before_it_has_its_name(tmp_path, monkeypatch):
    path = tmp_path / "file"
    synced = []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((os.fstat(file).st_size, path.exists())))
    with atomic_write(path, fsync=True) as draft:
        draft.write_text("new")
    assert synced == [(3, False)]
