"""The starter model's alerts on ten kinds of text, with nothing trained. The status is 1 if a floor is missed.

The stream has carried a corpus's training documents. Each subscriber gives test documents of one topic, the other test
documents arrive, and those of that topic are wanted.
"""

import argparse
from typing import NamedTuple

import numpy as np

import likewire
from benchmarks.unlabelled.measures import Table, load
from likewire.evaluation.alerts import average_precision, draw_subscribers, measurable_topics
from tools.starter.simulation import CORPORA

MEASURED = [name for name in CORPORA if name != "wikipedia-schools"]  # the starter's table is made from that one
DOCUMENTS = 2000
YOUNG = 100
SUBSCRIBERS = 100
MARKS = 20
# The least average precision, precision and recall.
FLOORS = {"five": (0.64, 0.75, 0.35), "one": (0.48, 0.62, 0.2), "young": (0.59, 0.75, 0.22), "marked": (0.7, 0.8, 0.5)}
MOST_ABSENT = 2


class Split(NamedTuple):
    past: list[str]
    texts: list[str]
    labels: np.ndarray


def split(corpus: str, tuning: bool) -> Split:
    past, labels = load(corpus, "train")
    carried = min(DOCUMENTS, len(past) // 2) if tuning else DOCUMENTS
    texts, labels = (past[carried:], labels[carried:]) if tuning else load(corpus, "test")
    return Split(past[:carried], texts[:DOCUMENTS], np.array(labels[:DOCUMENTS]))


def draws(labels: np.ndarray, examples: int) -> list[np.ndarray]:
    topics = measurable_topics(labels.tolist())
    return [given for _, given in draw_subscribers(labels.tolist(), topics, examples=examples, count=SUBSCRIBERS)]


def figures(model: likewire.Model, own: Split, task: str, strictness: str) -> list[float]:
    """Mean average precision, the share of all alerts that are right, mean recall, and the share with no alert."""
    stream = model.stream(model.encode_many(own.past[: YOUNG if task == "young" else None]))
    codes = model.encode_many(own.texts)
    outcomes = []
    resolved = stream.resolve(codes)
    for given in draws(own.labels, 1 if task == "one" else 5):
        profile = model.profile([own.texts[place] for place in given], stream=stream, strictness=strictness)
        wanted = own.labels == own.labels[given[0]]
        counted = np.delete(np.arange(len(codes)), given)
        scores = profile.judge(resolved).scores
        if task == "marked":
            seen, counted = np.array_split(counted, 2)
            best = seen[np.argsort(-scores[seen], kind="stable")[:MARKS]]
            marks = ([codes[place] for place in best[wanted[best] == verdict]] for verdict in (True, False))
            scores = profile.marked(*marks).judge(resolved).scores
        wanted = wanted[counted]
        scores = scores[counted]
        if wanted.any():
            alerts = scores >= 0
            outcomes.append((average_precision(wanted, scores), (alerts & wanted).sum(), alerts.sum(), wanted.sum()))
    ranking, right, alerts, wanted = np.transpose(outcomes)
    return [ranking.mean(), right.sum() / max(alerts.sum(), 1), (right / wanted).mean(), (alerts == 0).mean()]


def absent(model: likewire.Model, own: Split, other: Split, strictness: str) -> float:
    """Alerts in 10,000 documents, for examples of another corpus."""
    stream = model.stream(model.encode_many(own.past))
    examples = ([other.texts[place] for place in given] for given in draws(other.labels, 5))
    matcher = likewire.Matcher(model.profile(texts, stream=stream, strictness=strictness) for texts in examples)
    return 10_000 * len(matcher.match(model.encode_many(own.texts))[0]) / len(matcher) / len(own.texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=[*FLOORS, "absent"], default=[*FLOORS, "absent"])
    parser.add_argument("--budget", type=int, default=20)
    parser.add_argument("--strictness", default="balanced")
    parser.add_argument("--tuning", action="store_true", help="read no test split: choose between ideas with this")
    options = parser.parse_args()
    model = likewire.Model.starter(budget=options.budget)
    met = True
    splits = {corpus: split(corpus, options.tuning) for corpus in MEASURED}
    for task in options.tasks:
        if task == "absent":
            others = {corpus: splits["ohsumed" if corpus == "banking77" else "banking77"] for corpus in splits}
            rows = {corpus: [absent(model, own, others[corpus], options.strictness)] for corpus, own in splits.items()}
            header = ["Alerts in 10,000"]
        else:
            rows = {corpus: figures(model, own, task, options.strictness) for corpus, own in splits.items()}
            header = ["Average precision", "Precision", "Recall", "No alert"]
        rows["Mean"] = means = np.mean(list(rows.values()), 0).tolist()
        met &= means[0] <= MOST_ABSENT if task == "absent" else all(map(float.__ge__, means, FLOORS[task]))
        print(Table(task, ["Corpus", *header], [[name, *row] for name, row in rows.items()]), end="\n\n", flush=True)
    raise SystemExit(not met and options.budget == 20 and options.strictness == "balanced")


if __name__ == "__main__":
    main()
