import hashlib
import sqlite3
from contextlib import closing

import httpx
import pytest

import likewire
from likewire.agent.inbox import Inbox
from likewire.agent.state import only_one
from likewire.client.models import ModelCache
from likewire.client.thin import ThinClient
from support import toy


class Repository:
    def __init__(self, *models):
        self.models = {model.id: model for model in models}
        self.active = models[0]
        self.asked = []
        self.tamper = bytes

    def __call__(self, request):
        id_, *rest = request.url.path.split("/")[3:] or ["current"]
        headers = {"Likewire-Model": self.active.id}
        if id_ == "current":
            return httpx.Response(200, json={"id": self.active.id}, headers=headers)
        model = self.models[id_]
        self.asked.append(rest[-1] if rest else "file")
        body = self.tamper(model.parts[rest[1]]) if len(rest) == 2 else model.manifest if rest else model.to_bytes()
        return httpx.Response(200, content=body, headers=headers)

    def client(self):
        return likewire.Client("http://127.0.0.1", "token", transport=httpx.MockTransport(self))


@pytest.fixture
def repository():
    return Repository(toy.model(), toy.model().revised({"extra": b"new"}))


def test_a_new_model_is_learnt_from_any_answer_and_only_its_changed_parts_are_fetched(repository):
    old, new = repository.models.values()
    with repository.client() as client:
        assert client.model().id == old.id
        repository.active = new
        repository.asked = []
        client.whoami()
        assert client.model().to_bytes() == new.to_bytes()
    assert repository.asked == ["manifest", "extra"]


def test_another_process_finds_the_model_on_disk_and_fetches_again_what_is_damaged(repository, tmp_path):
    for expected in (["manifest", "file"], []):
        with repository.client() as client:
            client.model()
        assert repository.asked == expected
        repository.asked = []
    [vocabulary] = [
        p for p in (tmp_path / "cache/parts").iterdir() if p.read_bytes() == toy.model().parts["vocabulary"]
    ]
    vocabulary.write_bytes(b"damaged")
    with repository.client() as client:
        assert client.model().id == toy.model().id
    assert repository.asked == ["manifest", "vocabulary"]


def test_a_part_with_the_wrong_hash_is_refused(repository):
    old, new = repository.models
    with repository.client() as client:
        client.model(old)
        repository.tamper = lambda part: part.upper()
        with pytest.raises(likewire.InputError) as raised:
            client.model(new)
    assert raised.value.code == "damaged_model"


def test_another_model_than_the_one_asked_for_is_refused(repository):
    old, new = repository.models
    repository.models[new] = repository.models[old]
    with repository.client() as client, pytest.raises(likewire.InputError, match="the server sent"):
        client.model(new)


def test_the_cache_keeps_only_the_latest_models(tmp_path):
    cache = ModelCache(tmp_path)
    models = [toy.model().revised({"extra": bytes([number])}) for number in range(12)]
    for model in models:
        cache.store(model)
    assert cache.load(models[-1].id).id == models[-1].id
    assert len(list((tmp_path / "manifests").iterdir())) == 8
    assert len(list((tmp_path / "parts").iterdir())) == len(set(toy.model().parts.values())) + 8


def test_the_cache_deletes_nothing_that_it_did_not_write(tmp_path):
    text = b"mine"
    digest = hashlib.sha256(text).hexdigest()
    names = ("notes.txt", ".DS_Store", digest, digest[:32], "0" * 32 + "/inner")
    strangers = [tmp_path / folder / name for folder in ("manifests", "parts") for name in names]
    for path in strangers:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text)
    cache = ModelCache(tmp_path)
    models = [toy.model().revised({"extra": bytes([number])}) for number in range(12)]
    for model in models:
        cache.store(model)
    assert all(path.read_bytes() == text for path in strangers)
    assert sum(cache.load(model.id) is not None for model in models) == 8


def test_another_programs_file_in_the_state_folder_is_named_and_left_as_it_is(tmp_path):
    with closing(sqlite3.connect(tmp_path / "inbox.db")) as theirs:
        theirs.execute("CREATE TABLE mail (body)")
    (tmp_path / "a.lock").write_text("a note of mine, and no database")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(likewire.InputError, match=r"inbox\.db is another program's"):
        Inbox(tmp_path)
    with pytest.raises(likewire.InputError, match=r"a\.lock is not"), only_one(tmp_path / "a.lock", "running"):
        pass
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("starter", [{}, {"budget": 11}, {"version": 1}], ids=str)
def test_a_bundled_model_is_neither_fetched_nor_cached(starter, tmp_path):
    repository = Repository(model := likewire.Model.starter(**starter))
    with repository.client() as client:
        assert client.model().id == model.id
        assert ThinClient(client).model().encode("volcano ash", ["ashes"]) == model.encode("volcano")
    assert repository.asked == [] and not (tmp_path / "cache").exists()


def test_a_thin_client_fetches_only_a_devices_parts_of_a_general_model():
    repository = Repository(model := likewire.Model.starter().revised(parent="another"))
    text = "Mice fled as the volcano erupted near Zorblatt."
    with repository.client() as client:
        thin = ThinClient(client)
        assert thin.model().encode(text) == model.encode(text)
        assert set(thin.comparer(["Zorblatt has a volcano"]).common(model.encode(text))) == {"zorblatt", "volcano"}
        assert sorted(repository.asked) == ["appeal", "manifest", "vocabulary"]
        assert thin.model().encode(text, ["mouse"]) == model.encode(text, ["mouse"]) != model.encode(text)
    assert repository.asked[3:] == ["irregular"]


def test_a_stream_is_checked_against_its_id_fetched_once_and_not_kept_for_ever(tmp_path):
    model = likewire.Model.starter()
    streams = [model.stream([model.encode(text)]) for text in toy.texts("science/space", 6)]
    served = {stream.id: stream for stream in streams} | {"0" * 32: streams[0]}
    asked = []

    def answer(request):
        asked.append(request.url.path.rpartition("/")[2])
        return httpx.Response(200, content=served[asked[-1]].to_bytes())

    def fetched(id_):
        with likewire.Client("http://127.0.0.1", "token", transport=httpx.MockTransport(answer)) as client:
            return client.stream(id_).codes

    first = streams[0]
    assert fetched(first.id) == fetched(first.id) == first.codes and asked == [first.id]
    (tmp_path / "cache/streams" / first.id).write_bytes(b"damaged")
    assert fetched(first.id) == first.codes and asked == [first.id] * 2
    with pytest.raises(likewire.InputError, match="the server sent"):
        fetched("0" * 32)
    assert [fetched(stream.id) for stream in streams] == [stream.codes for stream in streams]
    assert len(list((tmp_path / "cache/streams").iterdir())) == 4
