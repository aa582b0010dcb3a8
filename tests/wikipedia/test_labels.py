import json
from math import log

import pytest

from likewire.text.corpus import read_corpus
from likewire.text.document import Document
from likewire.wikipedia.categories import Categoriser
from likewire.wikipedia.labels import choose_labels, rank_categories
from likewire_services.app.cli.corpora import label
from support.encyclopedia import index_of

CATEGORIES = [
    ("Thomas Edison", "Inventors"),
    ("Nikola Tesla", "Inventors"),
    ("Mercury (planet)", "Space"),
    ("Mercury (element)", "Chemistry"),
    ("Edison Electric Light", "Firms"),
]


@pytest.fixture(scope="module")
def categoriser(tmp_path_factory):
    with index_of(tmp_path_factory.mktemp("index"), CATEGORIES) as index:
        yield Categoriser(index)


def test_scores_are_those_worked_out_by_hand(categoriser):
    # N = 4. "edison": tf 2, in the titles of 2 categories and 2 articles. It is 1 of the 2 words of Thomas Edison, and
    # 1 of the 4 words of Inventors. Edison Electric Light lacks two words, so Firms gets nothing.
    inventors = (2 * log(4 / 2) / 2 * (1 / 2)) * (1 / 4)
    # "mercury": tf 1, 2 categories, 2 articles, which have the very same title. It is its categories' only word.
    mercury = log(4 / 2) / 2 / 2
    assert dict(categoriser.categories("Edison poured mercury. Edison!")) == pytest.approx(
        {"Inventors": inventors, "Space": mercury, "Chemistry": mercury}
    )


def test_a_title_may_lack_one_word_but_not_two(categoriser):
    assert "Firms" in dict(categoriser.categories("electric lights"))
    assert categoriser.categories("lights") == categoriser.categories("") == []


@pytest.mark.parametrize(
    "document",
    [
        Document("Nikola_Tesla", "", "Tesla saw mercury"),
        Document("people/nikola tesla.txt", "", "Tesla saw mercury"),
        Document("1", "Nikola Tesla", "Tesla saw mercury"),
        Document("1", "", "Nikola Tesla\n\nHe saw mercury"),
    ],
)
def test_an_articles_own_entry_never_labels_it(categoriser, document):
    assert "Inventors" in dict(categoriser.categories(document.text))
    assert dict(rank_categories([document], categoriser)[0]).keys() == {"Space", "Chemistry"}


def test_a_redirect_finds_its_article_which_counts_once_and_is_still_its_own_entry(tmp_path):
    with index_of(tmp_path, [("Car", "Vehicles"), ("Oak", "Trees")], redirects=[("Automobile", "Car")]) as index:
        categories = Categoriser(index).categories
        assert categories("automobile") == [("Vehicles", pytest.approx(log(2) / 2))]
        assert categories("automobile car") == [("Vehicles", pytest.approx(log(2)))]
        assert categories("car", own_names=["Automobile"]) == []


def test_documents_of_a_category_too_small_to_learn_move_to_their_next():
    rankings = [[("Big", 1.0)]] * 50 + [[("Other", 1.0)]] * 47 + [[("Tiny", 9.0), ("Big", 1.0)], [("Lone", 1.0)], []]
    assert choose_labels(rankings)[-4:] == ["Other", "Big", None, None]
    assert set(choose_labels(rankings, most_topics=1)) == {"Big", None}


def test_a_category_that_scores_everywhere_yields_to_a_particular_one():
    rankings = [[("Words", 1.1), (name, 1.0)] for name in "ABCD"]
    assert choose_labels(rankings) == list("ABCD")


def test_the_command_writes_a_corpus_to_train_on(categoriser, tmp_path, capsys):
    (tmp_path / "in.csv").write_text("id,text\na,Tesla met Thomas\nb,Electric light\nc,Nothing known\n")
    arguments = [tmp_path / "in.csv", "--wikipedia", categoriser.index.path, "-o", tmp_path / "out.jsonl", "--json"]
    label.app(list(map(str, arguments)), standalone_mode=False)
    expected = ["Inventors", "Firms", None]
    assert [json.loads(line)["label"] for line in capsys.readouterr().out.splitlines()] == expected
    assert [document.label for document in read_corpus([tmp_path / "out.jsonl"])] == expected
