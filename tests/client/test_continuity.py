"""A document is published again only if it has changed, whatever becomes of its row's place or of its reader."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from likewire.agent.disclosure import Disclosure
from likewire.agent.folder import Folder, Scope
from likewire.agent.offers import as_sent_before, offers_of
from likewire.agent.outbox import Outbox
from likewire.agent.state import State
from likewire.space_models import SpaceModels
from likewire.text.files import read
from support import toy
from support.devices import NO_WAIT
from support.published import FILES, RECORD, ROWS, write_files


@pytest.fixture
def documents(tmp_path):
    write_files(tmp_path / "documents")
    return tmp_path / "documents"


@pytest.fixture
def state(tmp_path, documents):
    """As `watch --titles` of 0.1.0 left it."""
    script = Path(__file__).with_name("published-1.sql").read_text()
    with closing(sqlite3.connect(tmp_path / "old.db")) as db:
        db.executescript(script.replace(b"/documents".hex().upper(), bytes(documents).hex()))
    with closing(State(tmp_path / "old.db")) as state:
        yield state


async def changes(state, documents):
    """Scan, and pretend to send: each file's name, with whether it is a new document, a revision or a withdrawal."""
    outbox = Outbox(state, Disclosure(titles=True))
    await Folder(Scope(documents, (documents,)), state, outbox, NO_WAIT, print).scan(SpaceModels.of(toy.model()))
    sent = outbox.waiting()
    with state.db:
        outbox.put(entry._replace(status="sent", disclosed=True) for entry in sent)
    return sorted(
        (Path(entry.place).name, "withdrawn" if entry.code is None else "revised" if entry.disclosed else "new")
        for entry in sent
    )


LITTER = ("scan.txt.bak", "withdrawn")


async def test_what_0_1_0_published_stays_as_it_is_until_it_changes(state, documents):
    assert await changes(state, documents) == [LITTER]
    (documents / "library.ris").write_text(RECORD.format("planet") + FILES["library.ris"])
    (documents / "rows.csv").write_text("".join(["text\n", "a lunar crater\n", *ROWS]))
    (documents / "note.md").write_text(FILES["note.md"] + " It was bright.")
    assert await changes(state, documents) == [("library.ris", "new"), ("note.md", "revised"), ("rows.csv", "new")]
    (documents / "library.ris").write_text(RECORD.format("planet"))
    assert await changes(state, documents) == [("library.ris", "withdrawn")]


async def test_an_edit_from_before_the_upgrade_is_not_lost(state, documents):
    (documents / "paper.tex").write_text(FILES["paper.tex"] + " It came back.")
    (documents / "rows.csv").write_text("".join(["text\n", "a lunar crater\n", *ROWS]))
    assert await changes(state, documents) == [("paper.tex", "revised"), ("rows.csv", "new"), LITTER]


def test_texts_go_as_0_1_0_sent_them_until_their_file_changes(state, documents):
    def texts():
        offers = offers_of(read(documents / "scan.txt"), [documents], None, None)
        return [offer.document.text for offer in as_sent_before(offers, state)]

    state.db.execute("UPDATE outbox SET digest = 'text'")
    assert texts() == texts() == [FILES["scan.txt"]]
    (documents / "scan.txt").write_text("The roc-\nket left.")
    assert texts() == texts() == ["The rocket left."]


def test_rows_with_no_ids_are_published_once_and_revised_when_edited(run, space, tmp_path):
    def publish(*rows):
        (tmp_path / "a.csv").write_text("".join(["text\n", *rows]))
        done = run(space, "publish", tmp_path / "a.csv", "--json", "--titles")
        return [row["id"] for row in done.rows], done.err

    ids, _ = publish(*ROWS)
    after, said = publish("a lunar crater\n", *reversed(ROWS))
    assert after[1:] == ids[::-1] and "(3 unchanged)" in said
    edited, said = publish("one lunar crater\n", ROWS[2], ROWS[1], "the comet has a tail of dust\n")
    assert edited == after and "(2 unchanged)" in said


def test_a_record_gives_away_its_link_only_with_its_title(run, space, documents):
    def links(*options):
        return [row.get("url") for row in run(space, "publish", documents / "library.ris", "--json", *options).rows]

    assert links() == [None, None]
    assert links("--titles", "--deny", "rocket") == ["https://example.org/comet", None]
