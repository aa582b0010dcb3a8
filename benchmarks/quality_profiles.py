"""The sections of `benchmarks.quality` on profiles: large ones, those that outlive their model, and their options."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import likewire
from benchmarks.unlabelled.measures import Table, load
from likewire.evaluation.alerts import EncodedCorpus, draw_subscribers, measurable_topics

NEWS = "20newsgroups"
WIKI = "wikipedia-schools"
FOLDER_ARTICLES = 800
FOLDER_SUBJECTS = 30
MOST_LOSS = 0.05
WORDNET = Path("/usr/share/wordnet")


def folder_of(labels: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """The largest subjects, which have about half of the other articles, and the first articles on them."""
    subjects = [label for label, _ in Counter(labels.tolist()).most_common(FOLDER_SUBJECTS)]
    return np.flatnonzero(np.isin(labels, subjects))[:FOLDER_ARTICLES], subjects


def folder() -> Iterator[Table]:
    # The larger split is the folder and the stream, so that every subject has articles left to arrive.
    model = likewire.train(*load(WIKI, "test"))
    (texts, labels) = load(WIKI, "train")
    own, subjects = folder_of(np.array(labels))
    profile = model.profile([texts[place] for place in own])
    arriving = np.delete(np.arange(len(texts)), own)
    stream = np.array(labels)[arriving]
    alerted = stream[profile.matches(model.encode_many([texts[place] for place in arriving]))]
    served = len(set(alerted) & set(subjects))
    wanted = np.isin(alerted, subjects)
    header = ["Interests", "Subjects with alerts", "Alerts on its subjects", "Share of the stream", "Recall", "Met"]
    row = [len(profile.interests), served, wanted.mean(), np.isin(stream, subjects).mean()]
    row += [wanted.sum() / np.isin(stream, subjects).sum(), served == FOLDER_SUBJECTS and wanted.mean() >= 0.75]
    yield Table(f"A folder of {len(own)} articles on {FOLDER_SUBJECTS} subjects", header, [row])
    yield Table("Its largest interests", ["Name", "Articles"], [[one.name, one.size] for one in profile.interests[:10]])


def rebinding() -> Iterator[Table]:
    """The old model has one half of the training documents, and the new one the other."""
    (texts, labels) = load(NEWS, "train")
    test = load(NEWS, "test")
    sports = [label for label in set(labels) if "rec.sport" in label]
    apart = labels
    joined = ["rec/sport" if label in sports else label for label in labels]
    renamed = [label[::-1] for label in labels]

    def trial(half, names):
        return EncodedCorpus(likewire.train(texts[half::2], names[half::2]), *test)

    subscribers = draw_subscribers(test[1])
    rows = []
    old_apart = trial(0, apart)
    changes = {"split": (trial(0, joined), apart), "merged": (old_apart, joined), "renamed": (old_apart, renamed)}
    for change, (old, names) in changes.items():
        before = old.run(subscribers).mean[:3]
        after = trial(1, names).run(subscribers, made_with=old.model).mean[:3]
        pairs = list(zip(before, after, strict=True))
        cells = [f"{first:.3f} to {second:.3f}" for first, second in pairs]
        rows.append([change, *cells, all(first - second <= MOST_LOSS for first, second in pairs)])
    header = ["Topics", "Average precision", "Precision", "Recall", "Met"]
    yield Table("Profiles bound to a model trained on other documents", header, rows)


def options() -> Iterator[Table]:
    """Each option of a profile, for subscribers to the subjects that the model has no topic for."""
    for corpus in (NEWS, WIKI):
        (texts, labels) = load(corpus, "train")
        test = load(corpus, "test")
        withheld = measurable_topics(test[1])[2::4]
        known = list(zip(*(row for row in zip(texts, labels, strict=True) if row[1] not in withheld), strict=True))
        unlabelled = [text for text, label in zip(texts, labels, strict=True) if label in withheld]
        plain = EncodedCorpus(likewire.train(*known), *test)
        runs = {
            "defaults": (plain, {}),
            "strictness many": (plain, {"strictness": "many"}),
            "strictness strict": (plain, {"strictness": "strict"}),
            "extend": (plain, {"extend": True}),
            "levels 2": (plain, {"levels": 2}),
            "extend, levels 2": (plain, {"extend": True, "levels": 2}),
            "also: the withheld subjects, unlabelled": (
                EncodedCorpus(likewire.train(*known, also=unlabelled), *test),
                {},
            ),
        }
        if WORDNET.exists():
            runs["extend, with WordNet"] = (
                EncodedCorpus(likewire.train(*known, wordnet=WORDNET), *test),
                {"extend": True},
            )
        subscribers = draw_subscribers(test[1], withheld, count=100)
        rows = [[name, *trial.run(subscribers, **chosen).mean[:3]] for name, (trial, chosen) in runs.items()]
        yield Table(f"Options, {corpus}, unseen", ["Option", "Average precision", "Precision", "Recall"], rows)


SECTIONS = {"folder": folder, "rebinding": rebinding, "options": options}
