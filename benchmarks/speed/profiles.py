"""A profile from 5 examples, beside a classifier fitted to them. Both start from the examples' text."""

from collections.abc import Iterator

from scipy.sparse import vstack
from sklearn.linear_model import LogisticRegression

from benchmarks.speed import common, peer
from benchmarks.speed.common import EXAMPLES, Row, cpu_seconds

OTHERS = 2000


def run(scale: float) -> Iterator[Row]:
    model = common.model()
    (texts, labels) = common.corpus("test")
    training = common.corpus("train")[0]
    subscribers = [
        [text for text, label in zip(texts, labels, strict=True) if label == topic][:EXAMPLES] for topic in model.topics
    ]
    vectorizer = peer.vectorizer().set_params(max_features=len(model.vocabulary)).fit(training)
    others = vectorizer.transform(training[:OTHERS])
    wanted = [True] * EXAMPLES + [False] * OTHERS

    def fit(examples: list[str]) -> None:
        LogisticRegression(class_weight="balanced").fit(vstack([vectorizer.transform(examples), others]), wanted)

    seconds = cpu_seconds(lambda: list(map(model.profile, subscribers)), lambda: list(map(fit, subscribers)))
    ours, theirs = (1e3 * spent / len(subscribers) for spent in seconds)
    note = "the peer has as many words as the model, and its other documents are vectors already"
    yield Row(
        f"Build a profile from {EXAMPLES} examples", "ms", ours,
        f"LogisticRegression against {OTHERS:,} others", theirs, at_most=0.5, note=note,
    )  # fmt: skip
