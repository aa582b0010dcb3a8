import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.metrics.cluster import contingency_matrix

import likewire
from likewire.extracts import discover as discovering
from likewire.extracts.communities import Joins
from likewire.extracts.discover import UNSORTED, discover
from support import needs, toy


def of_topics(count, each=30):
    labels = [topic for topic in toy.TOPICS[:count] for _ in range(each)]
    return [toy.text(topic, place) for place, topic in enumerate(labels)], labels


def same_partition(found, labels):
    return len(set(found)) == len(set(labels)) == len(set(zip(found, labels, strict=True)))


def purity(found, labels):
    return contingency_matrix(labels, found).max(0).sum() / len(labels)


def test_lift_is_the_edges_between_communities_over_what_chance_gives():
    # Degrees are 10, 10 and 20 of 40, so chance puts 2.5 edges between the first two, and 10 between them and the last.
    joins = Joins.of(sp.csr_matrix(np.array([[5.0, 5, 0], [5, 4, 1], [0, 1, 19]])), np.arange(3))
    assert joins.lifts == pytest.approx([5 / 2.5, 1 / 10])
    assert joins.stages[joins.above(1)].tolist() == [0, 0, 1]


@pytest.mark.parametrize("count", [2, 3, 5, 6])
def test_the_number_of_topics_follows_the_collection(count):
    texts, labels = of_topics(count)
    assert same_partition(discover(texts), labels)


def test_topics_are_named_by_their_own_words_and_related_ones_share_a_parent():
    texts, labels = of_topics(6)
    found = discover(texts)
    for name, label in set(zip(found, labels, strict=True)):
        assert set(name.split("/")[1].split("-")) <= set(toy.OWN_WORDS[label].split())
    assert same_partition(*([label.split("/")[0] for label in own] for own in (found, labels)))
    assert discover(texts) == found


def test_a_collection_too_large_to_cluster_whole_is_sampled_and_the_rest_classified(monkeypatch):
    monkeypatch.setattr(discovering, "MOST_POINTS", 80)
    texts, labels = of_topics(4, each=50)
    found = discover(texts)
    assert len(set(found)) == 4
    assert purity(found, labels) > 0.97


def test_a_model_trained_with_no_labels_alerts_on_the_right_topic():
    model = likewire.train([*toy.corpus()[0], "", "xyzzy"], None)
    profile = model.profile(toy.texts("sport/sailing", 5))
    wanted, other = (model.encode_many(toy.texts(topic, 10, 2000)) for topic in ("sport/sailing", "sport/cycling"))
    assert profile.scores(wanted).min() > profile.scores(other).max()


def test_a_text_that_shares_no_word_is_left_unsorted():
    assert discover([*of_topics(2)[0], "", "xyzzy"])[-2:] == [UNSORTED] * 2


def test_a_handful_of_documents_is_enough():
    texts, labels = of_topics(2, each=3)
    assert same_partition(discover(texts), labels)


@pytest.mark.parametrize("texts", [[], [""] * 9, ["comet tail", "comet dust"], ["comet tail dust"] * 300])
def test_a_collection_with_nothing_to_tell_apart_is_refused(texts):
    with pytest.raises(likewire.InputError) as refusal:
        discover(texts)
    assert refusal.value.code == "small_corpus"


def test_five_real_newsgroups_give_about_five_topics():
    five = ("comp.windows.x", "rec.motorcycles", "rec.sport.hockey", "sci.crypt", "soc.religion.christian")
    rows = [row for row in zip(*needs.corpus("20newsgroups", "train"), strict=True) if row[1].endswith(five)][::3]
    found = discover([text for text, _ in rows])
    assert 5 <= len(set(found)) <= 7
    assert purity(found, [label for _, label in rows]) > 0.9
