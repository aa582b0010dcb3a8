import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

import likewire
from benchmarks.tasks import measure_tasks
from likewire.evaluation.alerts import EncodedCorpus, Subscriber, average_precision, draw_subscribers, measure
from likewire.evaluation.tasks import Labelled, measure_model
from likewire.evaluation.topics import TopicFigures, first_topics, topic_figures
from support import toy

TEST = Labelled(*toy.corpus(each=16, first=500))


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4)), max_size=30))
def test_average_precision_agrees_with_scikit_learn_on_ties(rows):
    wanted, scores = map(np.array, zip(*rows, (True, 2), strict=True))
    assert average_precision(wanted, scores) == pytest.approx(average_precision_score(wanted, scores))


def test_a_subscriber_is_judged_on_the_public_api_without_their_own_examples():
    model = toy.model()
    foreign = [*toy.texts("sport/sailing", 3), "nothing known"]
    labels = np.array(TEST.labels)
    labels[::5] = labels[::-1][::5]  # so that the figures are not all 1
    [subscriber] = draw_subscribers(labels.tolist(), ["sport/sailing"], count=1)
    [figures] = EncodedCorpus(model, TEST.texts, labels, foreign).run([subscriber], strictness="many").figures

    profile = model.profile([TEST.texts[place] for place in subscriber.examples], strictness="many")
    rest = [place for place in range(len(labels)) if place not in subscriber.examples]
    codes = model.encode_many([TEST.texts[place] for place in rest])
    wanted = labels[rest] == "sport/sailing"
    alerts = profile.matches(codes)
    assert 0 < figures.precision < 1
    assert figures == pytest.approx(
        (
            average_precision_score(wanted, profile.scores(codes)),
            (alerts & wanted).sum() / alerts.sum(),
            (alerts & wanted).sum() / wanted.sum(),
            10_000 * profile.matches(model.encode_many(foreign)).mean(),
        )
    )


def test_a_subscriber_whose_examples_have_no_known_word_counts_as_unserved():
    trial = EncodedCorpus(toy.model(), ["zzz", "qqq", *toy.texts("home/baking", 3)], ["odd"] * 2 + ["home/baking"] * 3)
    assert trial.run([Subscriber(("odd",), np.array([0]))]).mean[:3] == (0.25, 0, 0)


def test_a_mixed_subscriber_has_examples_of_three_different_topics():
    for subscriber in draw_subscribers(TEST.labels, interests=3, count=30):
        assert sorted(TEST.labels[place] for place in set(subscriber.examples)) == sorted(subscriber.topics * 5)
        assert len(set(subscriber.topics)) == 3


def test_each_task_is_posed_to_a_model_trained_for_it():
    models = []

    def train(texts, labels):
        models.append(likewire.train(texts, labels))
        return models[-1]

    results = measure_tasks(train, Labelled(*toy.corpus(each=20)), TEST, subscribers=1)
    whole, coarse, partial = models
    assert len(whole.topics) == 6 and coarse.topics == ("home", "science", "sport")
    assert set(results["unseen"].by_topic()) == set(toy.TOPICS) - set(partial.topics) != set()
    assert set(results["stranger"].by_topic()) == set(partial.topics)
    assert results["topic"].mean.average_precision > 0.9
    assert list(measure_model(EncodedCorpus(coarse, *TEST), subscribers=1)) == ["narrow", "mixed"]
    assert list(measure_model(EncodedCorpus(partial, *TEST), subscribers=1)) == ["unseen", "stranger", "mixed"]


def test_too_small_a_corpus_is_refused():
    with pytest.raises(likewire.InputError, match="too few labelled documents"):
        measure(toy.model(), *toy.corpus(each=3))


def test_topic_figures_are_means_over_topics():
    figures = topic_figures(["a", "a", "a", "a", "b", "c"], ["a", "a", "b", None, "b", "a"])
    assert figures == {"a": (2 / 3, 1 / 2, 4 / 7), "b": (1 / 2, 1, 2 / 3), "c": (0, 0, 0)}
    assert TopicFigures.mean(figures.values()).recall == 0.5


@pytest.mark.parametrize("options", [{}, {"method": "pks"}], ids=["weighted", "pks"])
def test_the_first_topic_is_the_one_that_explain_gives(options):
    model = toy.model(**options)
    codes = model.encode_many([*TEST.texts[::7], "zzz", "the new report"])
    assert first_topics(model, codes) == [next(iter(model.explain(code).topics), None) for code in codes]
