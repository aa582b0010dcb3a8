import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import likewire
from likewire.methods.pks.training.count_files import parse_counts
from likewire.methods.pks.training.counts import add_up, count_selected, count_words
from likewire.training.from_counts import train_from_counts
from likewire_services.app.cli.main import main
from support import needs, toy


def three_sites(texts, labels):
    """Unequal shares, and the first site lacks a topic."""
    rng = random.Random(0)
    sites = [([], []) for _ in range(3)]
    for text, label in zip(texts, labels, strict=True):
        site = sites[rng.choice([1, 2, 2] if label == labels[0] else [0, 1, 2, 2])]
        site[0].append(text)
        site[1].append(label)
    return sites


def both_rounds(folder, sites, language="en", least=1):
    """The paths of the totals and of each site's second round."""
    totals = add_up([count_words(*site, language, least) for site in sites])
    paths = [folder / name for name in ("totals", "a", "b", "c")]
    for path, counts in zip(paths, [totals, *(count_selected(*site, totals) for site in sites)], strict=True):
        counts.save(path)
    return paths


@pytest.mark.parametrize(("name", "language", "budget"), [("sib200-eng", "en", 11), ("sib200-zho", "zh", 20)])
def test_three_sites_give_the_first_level_of_central_training(tmp_path, name, language, budget):
    corpus = [column[::3] for column in needs.corpus(name, "train")]
    model = train_from_counts(both_rounds(tmp_path, three_sites(*corpus), language), budget)
    central = likewire.train(*corpus, budget, language, "pks")
    lists = [f"list-{topic}" for topic in range(len(central.topics))]
    assert (model.levels, model.topics) == (1, central.topics)
    assert [model.parts[name] for name in lists] == [central.parts[name] for name in lists]
    assert all(model.parts[name] for name in lists) and model.settings["mp"][0] == central.settings["mp"][0]


def test_word_that_is_rare_at_a_site_shows_in_neither_of_its_rounds():
    texts, labels = toy.corpus()
    others, other_labels = toy.corpus(first=100)
    first = count_words([f"{text} zebedee" for text in others[:9]] + others[9:], other_labels)
    rounds = []
    for own in (texts, [f"{text} zebedee" for text in texts[-4:]]):
        own = texts[: len(texts) - len(own)] + own
        words = count_words(own, labels)
        rounds.append((words, count_selected(own, labels, add_up([first, words]))))
    assert "zebede" in first.words and rounds[0] == rounds[1]


def test_rounds_that_do_not_belong_together_are_refused(tmp_path):
    sites = three_sites(*toy.corpus())
    totals, a, b, c = both_rounds(tmp_path, sites)
    count_words(*sites[0]).save(other := tmp_path / "other")
    for paths, cause in [
        ([totals], "3 of the 3 sites is missing"),
        ([totals, a, b], "1 of the 3 sites is missing"),
        ([totals, a, b, c, c], "there twice"),
        ([totals, totals, a, b, c], "there twice"),
        ([other, a], "other totals"),
        ([a, b, c], "must be among the files"),
    ]:
        with pytest.raises(likewire.InputError, match=cause):
            train_from_counts(paths)
    with pytest.raises(likewire.InputError, match="same ones in both rounds"):
        count_selected(sites[0][0][1:], sites[0][1][1:], parse_counts(totals.read_bytes()))
    with pytest.raises(likewire.InputError, match="one language"):
        add_up([count_words(*sites[0], "en"), count_words(*sites[1], "de")])


STORED = {
    "format": "likewire-counts",
    "version": 1,
    "round": 1,
    "language": "en",
    "sites": [{"id": "0", "least": 5}],
    "topics": {"a": 9, "b": 7},
    "words": {"keel": {"forms": {"keel": 5, "keels": 5}, "topics": {"a": 8}}},
}


def test_first_version_opens_and_a_newer_one_is_refused():
    assert parse_counts(json.dumps(STORED).encode()).model_dump() == STORED
    with pytest.raises(likewire.InputError, match="newer likewire"):
        parse_counts(json.dumps(STORED | {"version": 2}).encode())


@given(
    st.sampled_from(list(STORED)),
    st.recursive(
        st.none() | st.integers(-1, 9) | st.text(max_size=2), lambda inner: st.dictionaries(st.just("a"), inner)
    ),
)
def test_altered_file_is_read_as_it_stands_or_refused(key, value):
    try:
        parsed = parse_counts(json.dumps(STORED | {key: value}).encode())
    except likewire.InputError as refusal:
        assert refusal.code in ("bad_counts", "newer_format")
    else:
        assert parsed.model_dump()[key] == value


def test_commands_take_three_sites_to_a_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, site in zip("abc", three_sites(*toy.corpus()), strict=True):
        rows = (json.dumps({"text": text, "label": label}) for text, label in zip(*site, strict=True))
        (tmp_path / f"{name}.jsonl").write_text("\n".join(rows))
    for command in [
        *(f"counts {name}.jsonl --min-documents 1 -o {name}.words" for name in "abc"),
        "counts --add a.words b.words c.words -o totals.words",
        *(f"counts {name}.jsonl --totals totals.words -o {name}.selected" for name in "abc"),
        "train --from-counts totals.words a.selected b.selected c.selected -o sites.model",
    ]:
        with pytest.raises(SystemExit) as ended:
            main(command.split())
        assert not ended.value.code
    model = likewire.Model.load("sites.model")
    assert all(model.keywords(topic) == toy.model(method="pks").keywords(topic) for topic in toy.TOPICS)
