import pytest

import likewire
from likewire.client.thin import Comparer, ThinModel
from likewire.methods.pks.topic_sets import write_sets
from support import pks, toy


class Repository:
    """Answers the keyword repository's routes for some models, and notes the names that were asked for."""

    def __init__(self, *models):
        self.models = {model.id: model for model in models}
        self.asked = []

    def __call__(self, route):
        _, _, _, id, *_, name = route.split("/")
        self.asked.append(name)
        return self.models[id].manifest if name == "manifest" else self.models[id].parts[name]


def lists_of(model, *prefixes):
    topics = [place for place, topic in enumerate(model.topics) if topic.startswith(prefixes)]
    return {name for name in model.parts if name.startswith(tuple(f"list-{topic}" for topic in topics))}


def test_only_the_sets_and_the_triggered_topics_are_fetched_and_only_once(tmp_path):
    sets = write_sets([((0, 1), b"kitchen"), ((2, 3), b"research"), ((4, 5), b"trophy")])
    model = pks.layered_model().revised(sets)
    text = "keel mast trophy"
    server = Repository(model)
    assert ThinModel(model.id, server, tmp_path).encode(text) == model.encode(text)
    assert {name for name in server.asked if not name.startswith(("set", "manifest"))} == lists_of(model, "sport")
    server.asked.clear()
    assert ThinModel(model.id, server, tmp_path).encode(text) == model.encode(text)
    assert server.asked == []


def test_unchanged_lists_are_not_fetched_for_a_later_model(tmp_path):
    old = pks.layered_model()
    server = Repository(old, new := old.revised(parent=old.id))
    for model in (old, new):
        server.asked.clear()
        ThinModel(model.id, server, tmp_path).encode("keel trophy")
    assert server.asked == ["manifest"]


def test_denied_word_stays_out_of_a_thin_code(tmp_path):
    model = pks.layered_model()
    thin = ThinModel(model.id, Repository(model), tmp_path)
    assert thin.encode("keel mast trophy", deny=["masts"]) == model.encode("keel")


def test_weighted_codes_are_exact_without_the_background_or_other_lists(tmp_path):
    model = toy.model()
    texts = toy.texts("sport/sailing", 5)
    server = Repository(model)
    assert ThinModel(model.id, server, tmp_path).encode_many(texts) == model.encode_many(texts)
    assert {name for name in server.asked if name.startswith(("list", "back"))} == lists_of(model, "sport/sailing")


@pytest.mark.parametrize("altered", ["manifest", "set-0"])
def test_altered_answer_is_refused(tmp_path, altered):
    model = pks.layered_model()
    server = Repository(model)
    with pytest.raises(likewire.InputError, match="damaged"):
        ThinModel(model.id, lambda route: server(route) + b" " * route.endswith(altered), tmp_path).encode("keel")


def test_part_damaged_on_disk_is_fetched_again(tmp_path):
    model = pks.layered_model()
    code = ThinModel(model.id, Repository(model), tmp_path).encode("keel trophy")
    for path in (tmp_path / "parts").iterdir():
        path.write_bytes(b"pedal")
    assert ThinModel(model.id, Repository(model), tmp_path).encode("keel trophy") == code


def test_list_with_nothing_in_common_is_remembered_but_not_kept(tmp_path):
    model = pks.layered_model()
    server = Repository(model)
    codes = model.encode_many(["keel tide", "flour yeast"])

    def common(own):
        server.asked.clear()
        return list(map(Comparer(ThinModel(model.id, server, tmp_path), own).common, codes))

    assert common(["keel mast"]) == [["keel"], []]
    assert not any(b"flour" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert (common(["keel mast"]), server.asked) == ([["keel"], []], [])
    assert (common(["keel yeast"]), server.asked) == ([["keel"], ["yeast"]], ["list-0"])


def test_only_old_memos_are_deleted_from_their_folder(tmp_path):
    model = pks.layered_model()
    folder = tmp_path / "unrelated"
    (folder / "subfolder").mkdir(parents=True)
    strangers = [folder / "notes.txt", folder / ("0" * 64)]
    for path in strangers:
        path.write_text("mine")
    for count in range(1, 12):
        comparer = Comparer(ThinModel(model.id, Repository(model), tmp_path), [f"keel {'xy' * count}"])
        assert comparer.common(model.encode("flour yeast")) == []
    assert all(path.read_text() == "mine" for path in strangers)
    assert len(list(folder.iterdir())) == 3 + 8


def test_weighted_code_is_compared_by_its_keywords(tmp_path):
    model = toy.model()
    comparer = Comparer(ThinModel(model.id, Repository(model), tmp_path), ["keels and flour"])
    assert comparer.common(model.encode("keel mast tide")) == ["keel"]
