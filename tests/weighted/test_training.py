import random

import pytest

import likewire
from likewire.evaluation.alerts import measure
from likewire.methods.weighted.training import counting
from support import needs, toy


def test_the_same_documents_give_the_same_model():
    assert likewire.train(*toy.corpus()).id == toy.model().id != toy.model(first=100).id


@pytest.mark.parametrize(
    ("texts", "labels", "options", "cause"),
    [
        (["one two", "two three"], ["same", "same"], {}, "only one topic"),
        ([], [], {}, "no documents"),
        (["one two"], ["a", "b"], {}, "1 texts but 2 labels"),
        ("one text", ["a"], {}, "list of strings"),
        (["one", None], ["a", "b"], {}, "text 1"),
        (["...", "!"], ["a", "b"], {}, "no words"),
        (["one two", "two three"], ["a", "b"], {"budget": 21}, "limit of 20"),
        (["one two", "two three"], ["a", "b"], {"budget": 1}, "no room"),
        (["one two", "two three"], ["a", "b"], {"method": "magic"}, "weighted, pks"),
        (["one two", "two three"], ["a", "b"], {"language": "German"}, "tag such as"),
        (["one two", "two three"], ["a", "b"], {"levels": 3}, "1 or 2"),
    ],
)
def test_bad_training_input_is_refused_with_its_cause(texts, labels, options, cause):
    with pytest.raises(likewire.InputError, match=cause):
        likewire.train(texts, labels, **options)


@pytest.mark.parametrize("texts", [["cats purr", "dogs bark"], ["cats purr", "dogs bark", "", "cats purr"]])
def test_the_smallest_corpus_makes_a_working_model(texts):
    model = likewire.Model.from_bytes(likewire.train(texts, ["cat", "dog", "dog", "cat"][: len(texts)]).to_bytes())
    scores = model.profile(["cats purr"]).scores(model.encode_many(["purr cats", "dogs bark"]))
    assert scores[0] > scores[1]


def test_a_model_holds_no_word_of_only_two_documents_unless_the_corpus_is_tiny(monkeypatch):
    texts, labels = toy.corpus(each=10)
    for place, rare in enumerate(["kowalski"] * 2 + ["zebra"] * 3 + ["zebras"]):
        texts[place] += f" {rare}"
    assert "kowalski" in likewire.train(texts, labels).vocabulary.forms
    monkeypatch.setattr(counting, "TINY_CHARACTERS", 1000)
    model = likewire.train(texts, labels)
    assert {"kowalski", "zebras", "zebra"} & set(model.vocabulary.forms) == {"zebra"}
    assert not set(model.codec.background_codes()) & set(model.encode_many(texts))


def test_unlabelled_text_teaches_words():
    model = likewire.train(*toy.corpus(each=10), also=["violin cello sonata", "cello sonata quartet"])
    assert model.coverage("violin sonata") == 1 and toy.model().coverage("violin orbit") == 0.5


def test_a_model_records_what_became_of_its_parents_topics():
    texts, labels = toy.corpus(each=20, first=100)
    changes = {"sport/sailing": "sport", "sport/cycling": "sport", "home/baking": "kitchen"}
    labels = [changes.get(label, label) for label in labels]
    labels[:10] = ["science/stars"] * 10
    model = likewire.train(texts[:-20], labels[:-20], parent=toy.model())
    assert model.parent == toy.model().id
    assert {topic: sorted(successors) for topic, successors in model.successors.items()} == {
        "science/space": ["science/space", "science/stars"],
        "science/medicine": ["science/medicine"],
        "sport/sailing": ["sport"],
        "sport/cycling": ["sport"],
        "home/baking": ["kitchen"],
        "home/garden": [],
    }


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        ("th", "ฟุตบอล นักกีฬา แข่งขัน ประตู สนาม", "อาหาร ข้าวผัด รสชาติ พริก ครัว"),
        ("ja", "サッカー 選手 試合 ゴール 監督", "料理 ごはん 味噌 野菜 だいどころ"),
        ("ko", "축구는 선수가 경기를 감독의 우승", "요리는 김치가 음식을 채소의 부엌"),
    ],
)
def test_scripts_without_spaces_train_and_match(language, first, second):
    rng = random.Random(0)
    texts = ["".join(rng.choices(words.split(), k=8)) for _ in range(40) for words in (first, second)]
    model = likewire.train(texts[:60], ["sport", "food"] * 30, language=language)
    scores = model.profile(texts[60:70:2]).scores(model.encode_many(texts[60:]))
    assert (scores[::2] >= 0).mean() >= 0.5 and scores[1::2].max() < min(scores[::2].min(), 0)


def test_alerts_on_real_chinese_sentences_keep_their_quality():
    model = likewire.train(*needs.corpus("sib200-zho", "train"), language="zh")
    figures = measure(model, *needs.corpus("sib200-zho", "test"), subscribers=100).mean
    assert figures.average_precision >= 0.81 and figures.precision >= 0.86 and figures.recall >= 0.45


def test_a_model_of_four_topics_alerts_precisely_and_is_quiet_on_foreign_text():
    def recreation(split):
        rows = [row for row in zip(*needs.corpus("20newsgroups", split), strict=True) if row[1].startswith("rec")]
        return zip(*rows, strict=True)

    foreign = needs.corpus("reuters21578", "test")[0][::2]
    figures = measure(likewire.train(*recreation("train")), *recreation("test"), foreign=foreign, subscribers=60).mean
    assert figures.precision >= 0.95 and figures.recall >= 0.5 and figures.foreign <= 60
