import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import likewire
from likewire.methods.learning.generalisation import by_cooccurrence, label_groups
from likewire.methods.learning.selection import KeywordSelector
from likewire.methods.learning.wordnet import WordNet, parse_synset
from support import needs, pks

NOUNS = """\
  1 The licence comes first, in lines that begin with spaces.
00000001 05 n 02 Elephant 0 jumbo 0 001 @ 00000002 n 0000 | a large animal
00000002 05 n 01 mammal 0 002 @ 00000003 n 0000 ~ 00000001 n 0000 | has fur
00000003 03 n 02 animal 0 living_thing 0 001 ~ 00000002 n 0000 | moves
"""


def added(model, text):
    resolved = model.extend(model.resolve([model.encode(text)]))
    return {model.vocabulary.readable[word] for word in resolved.words[resolved.marks >= 128]}


def test_upper_topics_come_from_every_depth_of_the_labels():
    labels = ["all/a/x", "all/a/y", "all/b", "all/b/z", "all/b/z/deep", "all/c"]
    assert label_groups(labels) == [(0, 1), (2, 3, 4), (3, 4)]


@pytest.mark.parametrize(("together", "expected"), [(3, [(0, 1)]), (2, [])])
def test_generalisation_must_come_with_three_in_ten_of_a_keywords_documents(together, expected):
    documents = [{0, 1}] * together + [{0, 3}] * (10 - together) + [{1}] * 10 + [{2, 3}] * 40
    topics = np.repeat([0, 1, 2], [10, 10, 40])
    found = by_cooccurrence(KeywordSelector(pks.presence(documents, 4), 1), topics, np.array([[0], [1], [2]]), [(0, 1)])
    assert [pair for pair in zip(*found.nonzero(), strict=True) if pair[0] == 0] == expected


def test_flat_labels_take_their_upper_topics_from_topic_sets():
    texts, labels = pks.layered_corpus()
    model = likewire.train(texts, [label.split("/")[1] for label in labels], method="pks")
    assert "trophy" in added(model, "keel") and "kitchen" not in added(model, "keel")


@pytest.mark.parametrize(("distance", "expected"), [(0, [1]), (1, [1, 2]), (2, [1, 2, 3]), (9, [1, 2, 3])])
def test_wordnet_gives_synonyms_and_hypernyms_within_the_distance(tmp_path, distance, expected):
    (tmp_path / "data.noun").write_text(NOUNS)
    found = WordNet(tmp_path, distance).generalisations({"elephant": 0, "jumbo": 1, "mammal": 2, "animal": 3}, 4)
    assert found[[0]].indices.tolist() == expected and found[[3]].nnz == 0


def test_training_with_the_real_wordnet_adds_its_hypernyms():
    folder = needs.installed("/usr/share/wordnet/data.noun", "wordnet-base").parent
    texts = ["tulip"] * 5 + ["rocket"] * 5 + ["vehicle"] * 5
    model = likewire.train(texts, texts, method="pks", wordnet=folder)
    assert (added(model, "rocket"), added(model, "vehicle")) == ({"vehicle"}, set())


def test_folder_that_is_no_wordnet_is_refused(tmp_path):
    with pytest.raises(likewire.InputError, match=r"no data\.noun"):
        WordNet(tmp_path)
    (tmp_path / "data.noun").write_text(NOUNS[:-40])
    with pytest.raises(likewire.InputError, match="line 4"):
        WordNet(tmp_path).generalisations({}, 0)


@given(st.lists(st.sampled_from(["00000001", "n", "01", "02", "001", "0", "-1", "@", "word", "|", "ff"]), max_size=16))
def test_any_line_is_a_synset_or_a_value_error(fields):
    try:
        name, lemmas, _ = parse_synset(" ".join(fields), "n")
    except ValueError:
        return
    assert name == f"n{fields[0]}" and set(lemmas) <= set(fields)
