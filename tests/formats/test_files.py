"""Models, profiles and the other things that users keep in files."""

import numpy as np
import pytest

import likewire
from likewire.extracts.collection import Collection
from likewire.extracts.network import Network
from likewire.extracts.sentences import sentence_scores
from likewire.extracts.words import word_scores
from likewire.maintenance.diff import diff
from likewire.messages.batch import Batch, Item
from likewire.messages.cursor import Cursor
from likewire.methods.pks.training.count_files import read_counts
from likewire.methods.pks.training.counts import add_up
from likewire.training import provenance
from likewire.training.from_counts import train_from_counts
from likewire.wikipedia.categories import Categoriser
from likewire.wikipedia.index import WikipediaIndex
from support.samples import generations


def test_no_generation_has_been_removed():
    assert generations() == list(range(1, max(generations()) + 1))


def assert_same_model(sample, name):
    model = sample.model(name)
    expected = sample.expected["models"][name]
    for field in ("id", "method", "language", "budget", "parent"):
        assert getattr(model, field) == expected[field]
    assert list(model.topics) == expected["topics"]
    assert likewire.Model.from_bytes(model.to_bytes()).id == model.id
    for document in expected["documents"]:
        assert model.encode(document["text"]).hex() == document["code"]
        meaning = model.explain(bytes.fromhex(document["code"]))
        assert list(meaning.topics) == document["topics"]
        assert sorted(meaning.keywords) == sorted(document["keywords"])


def test_a_trained_model_keeps_its_id_and_gives_the_same_codes_with_the_same_meaning(sample):
    trained = sample.expected["models"].keys() - {"general"}
    assert trained >= {"weighted", "weighted-child", "pks"}
    for name in sorted(trained):
        assert_same_model(sample, name)


def test_a_model_still_knows_its_parent_and_its_training_texts(sample):
    model = sample.model("weighted")
    texts = sample.expected["provenance"]
    assert diff(model, sample.model("weighted-child")).to_dict()["renamed"] == {"sport/sailing": "sea/boats"}
    assert not provenance.never_seen(model, provenance.text_hashes(texts["trained_on"])).any()
    assert provenance.never_seen(model, provenance.text_hashes(texts["never_seen"])).any()


@pytest.mark.parametrize("name", ["weighted", "pks"])
def test_a_profile_matches_the_same_codes_with_the_same_scores(sample, name):
    model = sample.model(name)
    expected = sample.expected["profiles"][name]
    profile = likewire.Profile.from_dict(sample.json(f"{name}.profile.json"), model)
    codes = model.encode_many([document["text"] for document in expected["documents"]])
    matches = [document["matches"] for document in expected["documents"]]
    assert any(matches) and not all(matches)
    assert [interest.name for interest in profile.interests] == expected["interests"]
    assert profile.matches(codes).tolist() == matches
    assert profile.scores(codes) == pytest.approx([document["score"] for document in expected["documents"]])


@pytest.mark.parametrize(("name", "other"), [("weighted", "weighted-child"), ("weighted", "pks"), ("pks", "weighted")])
def test_a_profile_binds_to_another_model(sample, name, other):
    """It is calibrated anew, so only what any calibration must give is asked."""
    model = sample.model(other)
    documents = sample.expected["profiles"][name]["documents"]
    profile = likewire.Profile.from_dict(sample.json(f"{name}.profile.json"), model)
    codes = model.encode_many([document["text"] for document in documents])
    wanted = np.array([document["wanted"] for document in documents])
    scores = profile.scores(codes)
    assert scores[wanted].min() > scores[~wanted].max()
    assert profile.matches(codes)[wanted].any()


def test_a_cursor_names_the_same_place(sample):
    expected = sample.expected["cursor"]
    assert Cursor.parse(expected["text"]) == (bytes.fromhex(expected["identity"]), tuple(expected["positions"]))


def test_a_packed_batch_holds_the_same_items(sample):
    batch = Batch.from_bytes((sample.folder / "batch.msgpack").read_bytes())
    expected = sample.expected["batch"]
    batch.check()
    pairs = zip(expected["items"], expected["codes"], strict=True)
    assert batch.model == expected["model"]
    assert batch.items() == [Item(code=bytes.fromhex(code), **item) for item, code in pairs]


def test_counts_of_both_rounds_still_add_up_and_train_a_model(sample):
    folder = sample.folder / "counts"
    expected = sample.expected["counts"]
    totals = add_up([read_counts(folder / f"{site}.words") for site in "ab"])
    assert totals == read_counts(folder / "totals.words")
    assert totals.topics == expected["documents"]
    model = train_from_counts([folder / name for name in ("totals.words", "a.selected", "b.selected")])
    for topic, text in expected["texts"].items():
        assert model.explain(model.encode(text)).topics[0] == topic


def test_a_wikipedia_index_holds_the_same_articles_and_labels_a_text(sample):
    expected = sample.expected["wikipedia"]
    with WikipediaIndex(sample.folder / "wikipedia.index") as index:
        assert expected["counts"].items() <= index.counts().items()
        for name, article in expected["articles"].items():
            assert article.items() <= index.article(*index.articles_named([name]))._asdict().items()
        assert Categoriser(index).categories(expected["text"])[0][0] == expected["category"]


@pytest.mark.parametrize(("unit", "scores"), [("words", word_scores), ("sentences", sentence_scores)])
def test_a_network_gives_the_same_scores(sample, unit, scores):
    """So a feature that is computed in a new way needs a new name."""
    network = Network.load(sample.folder / f"{unit}.network.json", unit)
    expected = sample.expected["networks"]
    assert scores(Collection.of(expected["texts"], "en"), network) == pytest.approx(expected[unit], abs=1e-3)
