"""The paper's figures, which a default model must reach on the test splits."""

import numpy as np
import pytest

from benchmarks.paper.measures import lists_checked, similarities
from likewire.methods.pks.topic_sets import TwoLevelEncoder
from support import needs, pks


@pytest.mark.server
@pytest.mark.parametrize(("name", "precision", "f"), [("20newsgroups", 0.615, 0.502), ("ohsumed", 0.434, 0.407)])
def test_first_topic_reaches_the_published_precision_and_f_with_cascades(name, precision, f):
    model, codes = pks.real_model(name)
    assert model.levels > 1 and max(map(len, codes)) <= 20
    found_precision, found_f = pks.first_topic_figures(model, codes, needs.corpus(name, "test")[1])
    assert found_precision >= precision and found_f >= f


def test_training_stops_where_precision_would_collapse():
    assert [pks.real_model(name)[0].levels for name in ("20newsgroups", "ohsumed")] == [3, 2]


def test_small_sets_on_demand_checks_half_the_lists_and_loses_little():
    model, codes = pks.real_model("20newsgroups")
    texts, labels = needs.corpus("20newsgroups", "test")
    encoder = TwoLevelEncoder(model)
    of_big_sets = [
        text for text, label in zip(texts, labels, strict=True) if model.topics.index(label) not in encoder.small
    ]
    assert lists_checked(encoder, of_big_sets[::5]) <= 10

    def first_level_f(codes):
        return pks.first_topic_figures(model, [code if code[0] < 16 else b"\0" for code in codes], labels)[1]

    assert first_level_f(map(encoder.encode, texts)) >= first_level_f(codes) - 0.03


def test_extension_adds_three_times_as_much_within_an_upper_topic_as_between():
    model, codes = pks.real_model("20newsgroups")
    labels = needs.corpus("20newsgroups", "test")[1]
    plain = model.resolve(codes)
    between, within, _ = np.subtract(similarities(model.extend(plain), labels), similarities(plain, labels))
    assert within >= 3 * between > 0


def test_extension_and_levels_each_raise_the_recall_of_the_upper_topic():
    model, codes = pks.real_model("20newsgroups")
    texts, labels = needs.corpus("20newsgroups", "test")
    resolved = model.extend(model.resolve(codes))
    labels = np.array(labels)
    upper = np.array([label.split("/")[0] for label in labels])
    recalls = []
    for topic in model.topics:
        own = np.flatnonzero(labels == topic)[:20]
        wanted = upper == upper[own[0]]
        examples = [model.example(texts[at]) for at in own]
        wanted[own] = False
        profiles = [model.profile(examples, levels=n, extend=on) for n, on in ((1, False), (1, True), (3, False))]
        recalls.append([np.mean(profile.judge(resolved).levels[wanted] > 0) for profile in profiles])
    plain, extended, cascaded = np.mean(recalls, axis=0)
    assert min(extended, cascaded) >= plain + 0.01
