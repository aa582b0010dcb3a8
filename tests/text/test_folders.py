import os

import pytest

import likewire
from likewire import limits
from likewire.text.files import read_all
from likewire.text.folders import walk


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


ORIGINALS = ["a.txt", "paper.tex", "page.html", "logseq/pages/b.md", "Inbox.mbox/mbox"]
LITTER = [
    *("$RECYCLE.BIN/S-1-5-21/$R1.txt", "RECYCLER/S-1-5-21/Dc1.txt", "#recycle/a.txt", "@eaDir/a.txt", "#a.txt#"),
    *("b.tmp", "b.pdf.crdownload", "b.txt.bak", "a.txt.orig", "Backup of a.txt", "logseq/bak/b.md", "b.gdoc", "b.url"),
    *("a.txt:Zone.Identifier", "a.sync-conflict-20260101-101500-ABCDEF1.txt", "a_conflict-20260101-101500.txt"),
    *("a (Ann's conflicted copy 2026-01-01).txt", "a (conflicted copy 2026-01-01 101500).txt", "a-DESKTOP-4F7K2QX.txt"),
    *("a (Anns in Konflikt stehende Kopie 2026-01-01).txt", "a-Ann’s MacBook Pro.txt"),
    *("paper.aux", "paper.log", "paper.synctex.gz", "journal.cls", "page_files/x.js", "Inbox.mbox/table_of_contents"),
]
LOOK_ALIKES = [
    *("recycled/a.txt", "bak/a.txt", "backup/a.txt", "tmp/a.txt", "drafts.tmp/a.txt", "case_files/a.txt", "ship.log"),
    *("a (conflict of laws).txt", "a-desktop-version.txt", "only (conflicted copy 2026-01-01).txt", "only.old"),
    *("a 2.txt", "a (1).txt", "a - Copy.txt", "#tides#"),
]


def test_litter_is_passed_over_and_no_document_with_it(tmp_path):
    for number, name in enumerate(ORIGINALS + LITTER + LOOK_ALIKES):
        fill(tmp_path, name)
        (tmp_path / name).write_text(f"high tide {number:02}")
    assert sorted(names(tmp_path)) == sorted(ORIGINALS + LOOK_ALIKES)
    assert len(list(likewire.read(tmp_path / "b.tmp"))) == 1


def test_a_numbered_copy_is_litter_only_while_it_has_the_same_bytes(tmp_path):
    fill(tmp_path, "a.txt", "a 2.txt", "a (1).txt", "a - Copy.txt", "Copy of a.txt", "a-OFFICE.txt")
    assert names(tmp_path) == ["a.txt"]
    (tmp_path / "a 2.txt").write_text("low tide")
    assert names(tmp_path) == ["a 2.txt", "a.txt"]
