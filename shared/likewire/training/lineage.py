"""What became of a parent model's topics."""

from collections import Counter
from collections.abc import Sequence

from likewire.model import Model

MOST_SAMPLED = 20_000
LEAST_SHARE = 0.2  # of the documents that the parent gives a topic, for a new topic to count as its successor


def successors(parent: Model, texts: Sequence[str], labels: Sequence[str]) -> dict[str, list[str]]:
    """For each of the parent's topics, the new topics of the documents that it would have been given, largest first.

    So a split shows as several successors, a merge as one that is shared, and a dropped topic as none. Names play
    little part, since a topic may be renamed, or keep its name and change its meaning.
    """
    if not parent.trained:
        return {}
    step = -(-len(texts) // MOST_SAMPLED)
    resolved = parent.resolve(parent.encode_many(texts[::step]))
    votes: dict[str, Counter[str]] = {topic: Counter() for topic in parent.topics}
    trust: Counter[str] = Counter()
    firsts = zip(resolved.topics[:, 0].tolist(), resolved.confidences[:, 0].tolist(), labels[::step], strict=True)
    for topic, confidence, label in firsts:
        if topic >= 0:
            votes[parent.topics[topic]][label] += confidence
            trust[label] += confidence
    found = {}
    remaining = set(labels)
    for topic, own in votes.items():
        # A few stray documents of other topics do not make those the successors of a dropped one.
        kept = [new for new, vote in own.most_common() if vote and vote >= LEAST_SHARE * max(own.total(), trust[new])]
        found[topic] = kept or [name for name in (topic,) if name in remaining]
    return found
