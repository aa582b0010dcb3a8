"""A watched folder's profile leaves out a template, as one made from the same texts does."""

import json
from contextlib import closing

import pytest

import likewire
from likewire.agent import folder as folder_module
from likewire.agent.agent import AgentOptions, build_profile
from likewire.agent.disclosure import Disclosure
from likewire.agent.folder import Folder, Scope
from likewire.agent.outbox import Outbox
from likewire.agent.state import State
from likewire.space_models import SpaceModels
from support.devices import NO_WAIT
from support.notes import VOLCANOES, note

NOTES = [note(subject, day) for day, subject in enumerate(VOLCANOES)]
MUSIC = note("The violin and cello rehearsed a sonata for the concert.")


class Watched:
    def __init__(self, root, state):
        self.root = root
        self.state = state
        self.space = SpaceModels.of(likewire.Model.starter())

    def write(self, texts):
        for number, text in enumerate(texts):
            if not (path := self.root / f"{number}.txt").exists():
                path.write_text(text)

    async def profile(self, **choices):
        """After a restart."""
        folder = Folder(Scope(self.root), self.state, Outbox(self.state, Disclosure()), NO_WAIT, print)
        await folder.scan(self.space)
        return await build_profile(folder, self.space, AgentOptions(choices=choices), {})


@pytest.fixture
def watched(tmp_path):
    (tmp_path / "notes").mkdir()
    with closing(State(tmp_path / "state.db")) as state:
        yield Watched(tmp_path / "notes", state)


def words(profile):
    liked = {word for interest in profile.interests for example in interest.sample for word in example["keywords"]}
    return liked, {word for example in profile.unlike for word in example["keywords"]}


async def test_notes_on_one_template_alert_to_their_subject_and_not_to_the_template(watched):
    watched.write([*NOTES, note("", 9)])
    profile = await watched.profile()
    wanted = "Lava and ash poured from the volcano's crater in the largest eruption for years."
    assert profile.matches(profile.model.encode_many([wanted, MUSIC])).tolist() == [True, False]


@pytest.mark.parametrize(
    ("texts", "unlike"),
    [
        ([*NOTES, note("", 9)], []),
        (NOTES[:1], [MUSIC]),
        ([" ".join([*VOLCANOES, remark]) for remark in ("First draft.", "Second draft.", "Final.")], []),
    ],
)
async def test_a_folder_gives_the_words_that_its_texts_would(watched, texts, unlike):
    watched.write(texts)
    assert words(await watched.profile(unlike=unlike)) == words(likewire.Model.starter().profile(texts, unlike=unlike))


async def test_the_template_comes_and_goes_with_the_notes_that_share_it(watched):
    watched.write(NOTES[:1])
    assert "payroll" in words(await watched.profile())[0]
    watched.write(NOTES[:2])
    assert "payroll" not in words(await watched.profile())[0]
    (watched.root / "1.txt").unlink()
    assert "payroll" in words(await watched.profile())[0]


async def test_only_a_new_note_is_read_while_the_template_stays(watched, monkeypatch):
    watched.write(NOTES[:3])
    await watched.profile()
    read = set()
    documents_in = folder_module.documents_in
    monkeypatch.setattr(folder_module, "documents_in", lambda path: read.add(path.name) or documents_in(path))
    watched.write(NOTES)
    assert "payroll" not in words(await watched.profile())[0]
    assert read == {"3.txt"}


async def test_examples_that_a_release_stored_count_while_their_folder_is_away(watched):
    watched.write(NOTES[:1])
    await watched.profile()
    with watched.state.db as db:
        db.execute("UPDATE files SET examples = ?", [json.dumps([likewire.Model.starter().example("lava crater")])])
    watched.root.rename(watched.root.with_name("away"))
    assert words(await watched.profile())[0] == {"lava", "crater"}
