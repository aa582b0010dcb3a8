import random

import pytest

import likewire
from likewire.maintenance.drift import assess
from likewire.model_file.resolved import Resolved
from support import needs, toy

KNOWN = [topic for topic in toy.TOPICS if topic != "sport/cycling"]


def stream(topics, first, each=60):
    return [text for topic in topics for text in toy.texts(topic, each, first)]


def health(model, earlier, recent):
    return assess(model, *(model.extend(model.resolve(model.encode_many(texts))) for texts in (earlier, recent)))


@pytest.mark.parametrize("method", ["weighted", "pks"])
def test_a_subject_that_the_model_lacks_is_drift_and_a_steady_stream_is_not(method):
    known = [topic for topic in toy.TOPICS if not topic.startswith("sport")]
    model = likewire.train(stream(known, 0, 30), [topic for topic in known for _ in range(30)], method=method)
    steady = health(model, earlier := stream(known, 1000), stream(known, 2000))
    assert steady.status == "healthy" and not any(topic.advice for topic in steady.topics)
    assert health(model, earlier, stream([*known, "sport/cycling"], 2000)).status == "drifting"


def test_a_change_of_volume_is_reported_but_is_no_drift():
    found = health(toy.model(), stream(toy.TOPICS, 1000), stream(toy.TOPICS, 2000) + stream(["home/baking"], 3000, 200))
    assert found.status == "healthy"
    assert [topic.topic for topic in found.topics if topic.volume == "rose"] == ["home/baking"]


def test_a_topic_that_takes_in_a_second_subject_is_named_for_a_split_and_one_that_moves_for_retraining():
    texts, labels = toy.corpus()
    model = likewire.train(texts, ["sport" if label.startswith("sport") else label for label in labels])
    moved = [topic for topic in toy.TOPICS if topic != "sport/sailing"]
    for recent, advice in ((toy.TOPICS, "split"), (moved, "retrain")):
        [named] = [each for each in health(model, stream(KNOWN, 1000), stream(recent, 2000)).topics if each.advice]
        assert (named.topic, named.advice) == ("sport", advice)
        assert named.rising and set(named.rising) <= set(toy.OWN_WORDS["sport/cycling"].split())


def test_topics_that_codes_cannot_tell_apart_are_named_for_a_merge():
    texts, labels = toy.corpus(each=60)
    labels = [f"twin {place % 2}" if label == "home/baking" else label for place, label in enumerate(labels)]
    found = health(likewire.train(texts, labels), stream(toy.TOPICS, 1000), stream(toy.TOPICS, 2000))
    advice = {topic.topic: (topic.advice, topic.merge_with) for topic in found.topics if topic.advice}
    assert advice == {"twin 0": ("merge", "twin 1"), "twin 1": ("merge", "twin 0")}


def test_text_with_no_known_word_raises_the_unsure_share():
    found = health(toy.model(), stream(toy.TOPICS, 1000), stream(toy.TOPICS, 2000) + ["zzz qqq"] * 90)
    assert found.status == "drifting" and found.unsure == pytest.approx(0.2, abs=0.02)


def test_few_codes_or_none_raise_no_alarm():
    few = health(toy.model(), stream(["home/baking"], 1000), ["zzz"] * 60)
    none = assess(toy.model(), Resolved.empty(), Resolved.empty())
    assert (few.status, few.signal) == (none.status, none.signal) == ("too_few_codes", 0)


def test_a_replay_of_newsgroups_drifts_only_when_a_missing_topic_comes_in():
    def rows(split):
        found = [row for row in zip(*needs.corpus("20newsgroups", split), strict=True) if row[1][:3] in ("rec", "sci")]
        return random.Random(0).sample(found, 1600)

    missing = "sci/sci.med"
    model = likewire.train(*zip(*(row for row in rows("train") if row[1] != missing), strict=True))
    first = rows("test")[:800]
    second = rows("test")[800:]
    earlier, steady = ([text for text, label in half if label != missing] for half in (first, second))
    assert health(model, earlier, steady).status == "healthy"
    assert health(model, earlier, [text for text, _ in second]).status == "drifting"


def test_a_model_with_no_trained_topics_is_refused_by_name():
    model = likewire.Model.starter()
    codes = model.resolve([model.encode("volcano")])
    with pytest.raises(likewire.InputError) as raised:
        assess(model, codes, codes)
    assert raised.value.code == "needs_trained_model"
