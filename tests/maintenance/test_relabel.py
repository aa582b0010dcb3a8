import pytest

from likewire import InputError
from likewire.maintenance import relabel
from likewire.text.document import Document
from support import toy

CORPUS = [Document(str(n), "", *row) for n, row in enumerate(zip(*toy.corpus(each=15), strict=True))]
CORPUS += [Document("near", "", "x", "sports"), Document("loose", "", "x")]


def moves(after):
    assert [(each.id, each.text) for each in after] == [(each.id, each.text) for each in CORPUS]
    return {(old.label, new.label) for old, new in zip(CORPUS, after, strict=True) if old.label != new.label}


def test_renaming_moves_the_topics_underneath_and_no_others():
    expected = {("sport/sailing", "play/sailing"), ("sport/cycling", "play/cycling")}
    assert moves(relabel.rename(CORPUS, "Sport", "play")) == expected


def test_merging_gives_one_label():
    expected = {("home/garden", "mix"), ("sport/sailing", "mix"), ("sport/cycling", "mix")}
    assert moves(relabel.merge(CORPUS, ["home/garden", "sport"], "mix")) == expected


@pytest.mark.parametrize("around", [(), ("pedals",)])
def test_splitting_finds_the_subjects_and_names_them(around):
    found = moves(relabel.split(CORPUS, "sport", around=around))
    assert len(found) == len({new for _, new in found}) == 2
    for old, new in found:
        assert set(new.removeprefix("sport/").split("-")) <= set(toy.OWN_WORDS[old].split())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda: relabel.rename(CORPUS, "sailing", "x"), "no topic 'sailing'; is it 'sport/sailing'"),
        (lambda: relabel.rename(CORPUS, "sport", "home"), "merge them"),
        (lambda: relabel.rename(CORPUS, "sport", " / "), "can't be empty"),
        (lambda: relabel.merge(CORPUS, ["sports"], "x"), "two topics or more"),
        (lambda: relabel.split(CORPUS, "sports"), "needs 5"),
        (lambda: relabel.split(CORPUS, "sport", around=["zzz"]), "none of the topic's documents"),
    ],
)
def test_a_change_that_makes_no_sense_is_refused_with_the_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        change()
