import os

import pytest

import likewire
from likewire import limits
from likewire.text.files import read_all, walk


def fill(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("high tide")


def names(folder, **options):
    return [path.relative_to(folder).as_posix() for path in walk(folder, **options)]


def test_hidden_files_and_litter_are_passed_over(tmp_path):
    fill(tmp_path, "b.txt", "a/c.txt", ".git/config", ".DS_Store", "~$b.docx", "b.txt~", "Thumbs.db", "__MACOSX/b.txt")
    assert names(tmp_path) == ["a/c.txt", "b.txt"]


def test_links_are_followed_but_never_round_a_loop_or_up_out_of_the_folder(tmp_path):
    fill(tmp_path, "root/z/a.txt", "elsewhere/b.txt", "private.txt")
    root = tmp_path / "root"
    for name, target in {"again": root / "z", "z/loop": root, "up": tmp_path, "out": tmp_path / "elsewhere"}.items():
        (root / name).symlink_to(target)
    assert names(root) == ["out/b.txt", "z/a.txt"]
    assert names(root, follow_links=False) == ["z/a.txt"]


def test_a_pipe_is_never_waited_on(tmp_path):
    fill(tmp_path, "a.txt")
    os.mkfifo(tmp_path / "pipe.txt")
    assert len(list(likewire.read(tmp_path))) == 1
    with pytest.raises(likewire.InputError, match="pipe"):
        list(likewire.read(tmp_path / "pipe.txt"))


def test_bad_files_are_reported_and_the_rest_are_read(tmp_path):
    fill(tmp_path, "a.pdf", "z.txt")
    (tmp_path / "self").symlink_to(tmp_path / "self")
    with (tmp_path / "huge.txt").open("wb") as huge:
        huge.truncate(limits.FILE_BYTES.most + 1)
    skipped = {}
    found = read_all([tmp_path / "absent", tmp_path], lambda path, error: skipped.update({path.name: error.code}))
    assert [document.title for document in found] == ["z"]
    assert skipped == {
        "absent": "unreadable_file",
        "a.pdf": "damaged_file",
        "huge.txt": "limit_exceeded",
        "self": "unreadable_file",
    }


def test_an_id_is_the_same_however_the_file_is_reached_and_hides_its_folder(tmp_path, monkeypatch):
    fill(tmp_path, "private/a.txt", "other/a.txt")
    other, private = likewire.read(tmp_path)
    monkeypatch.chdir(tmp_path / "private")
    assert [document.id for document in read_all(["a.txt", ".", "../private"], print)] == [private.id]
    assert private.id != other.id
    assert private.id.endswith("/a.txt") and "private" not in private.id


def test_long_and_undecodable_names_give_distinct_ids_that_can_be_published(tmp_path):
    fill(tmp_path, "é" * 125 + "1.txt", "é" * 125 + "2.txt", os.fsdecode(b"\xfe.txt"), os.fsdecode(b"\xff.txt"))
    ids = {document.id.encode() for document in likewire.read(tmp_path)}
    assert len(ids) == 4 and max(map(len, ids)) <= limits.ID_BYTES.most


def test_a_table_with_a_text_column_gives_its_rows_and_any_other_is_one_document(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\nx,high tide\ny,low tide\n")
    (tmp_path / "b.csv").write_text("port,height\nDover,6\n")
    assert [each.id.partition("/")[2] for each in likewire.read(tmp_path)] == ["a.csv#x", "a.csv#y", "b.csv"]
