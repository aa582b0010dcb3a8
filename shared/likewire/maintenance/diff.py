"""What changed from one model to another."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from likewire.model import Model

_SETTINGS = ("method", "language", "budget", "levels")
# Keywords of a topic that are compared, and changes among them that are named.
_LEADING = 100
_NAMED = 5


@dataclass(frozen=True)
class KeywordChange:
    topic: str
    kept: float  # the share of its leading keywords that still lead
    gained: list[str]
    lost: list[str]


@dataclass(frozen=True)
class Diff:
    old: str
    new: str
    settings: dict[str, tuple[Any, Any]]
    added: list[str]
    dropped: list[str]
    renamed: dict[str, str]
    split: dict[str, list[str]]
    merged: dict[str, list[str]]  # by the new topic
    keywords: list[KeywordChange]  # the most changed first
    words_added: int
    words_dropped: int
    parts: int
    changed_parts: int
    changed_bytes: int  # what a device that has the old model must fetch, before compression

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def lines(self) -> list[str]:
        lines = [f"{name:<9}{old} -> {new}" for name, (old, new) in self.settings.items()]
        if "general" in self.settings.get("method", ()):
            lines.append("A general model has no topics of its own: a server finds them in its codes.")
        lines += [f"added    {topic}" for topic in self.added] + [f"dropped  {topic}" for topic in self.dropped]
        lines += [f"renamed  {old} -> {new}" for old, new in self.renamed.items()]
        lines += [f"split    {old} -> {', '.join(new)}" for old, new in self.split.items()]
        lines += [f"merged   {', '.join(old)} -> {new}" for new, old in self.merged.items()]
        for change in self.keywords:
            words = " ".join([*(f"+{word}" for word in change.gained), *(f"-{word}" for word in change.lost)])
            lines.append(f"keywords {change.topic}: {change.kept:.0%} kept, {words}")
        lines.append(f"The vocabulary gains {self.words_added:,} words and loses {self.words_dropped:,}.")
        return [*lines, f"{self.changed_parts} of {self.parts} parts differ: {self.changed_bytes:,} bytes to fetch."]


def successors_of(old: Model, new: Model) -> dict[str, list[str]]:
    """The topics of `new` that each topic of `old` became. Unless one is the other's parent, only names tell."""
    if new.parent == old.id:
        recorded = new.successors
    elif old.parent == new.id:
        recorded = {topic: [was for was, became in old.successors.items() if topic in became] for topic in old.topics}
    else:
        recorded = {}
    known = set(old.topics)
    remaining = set(new.topics)
    # Two topics that both remain, and that the old model tended to confuse, have not split or merged.
    return {
        topic: [topic, *(successor for successor in recorded.get(topic, ()) if successor not in known)]
        if topic in remaining
        else list(recorded.get(topic, ()))
        for topic in old.topics
    }


def diff(old: Model, new: Model) -> Diff:
    became = successors_of(old, new)
    sources = Counter(successor for topics in became.values() for successor in topics)
    only = {topic: topics[0] for topic, topics in became.items() if len(topics) == 1}
    merged: dict[str, list[str]] = {}
    for topic, successor in only.items():
        merged.setdefault(successor, []).append(topic)
    single = {topics[0]: successor for successor, topics in merged.items() if len(topics) == 1}
    changes = (
        _keyword_change(old.keywords(was, _LEADING), now, new.keywords(now, _LEADING)) for was, now in single.items()
    )
    old_words, new_words = (set(model.vocabulary.readable[: model.vocabulary.listed]) for model in (old, new))
    held = set(old.parts.values())
    changed = [part for part in new.parts.values() if part not in held]
    settings = {name: (getattr(old, name), getattr(new, name)) for name in _SETTINGS}
    return Diff(
        old=old.id,
        new=new.id,
        settings={name: values for name, values in settings.items() if values[0] != values[1]},
        added=[topic for topic in new.topics if not sources[topic]],
        dropped=[topic for topic, topics in became.items() if not topics],
        renamed={topic: successor for topic, successor in single.items() if topic != successor},
        split={topic: topics for topic, topics in became.items() if len(topics) > 1},
        merged={successor: topics for successor, topics in merged.items() if len(topics) > 1},
        keywords=sorted((each for each in changes if each.gained or each.lost), key=lambda each: each.kept),
        words_added=len(new_words - old.vocabulary.forms.keys()),
        words_dropped=len(old_words - new.vocabulary.forms.keys()),
        parts=len(new.parts),
        changed_parts=len(changed),
        changed_bytes=sum(map(len, changed)),
    )


def _keyword_change(before: list[str], topic: str, after: list[str]) -> KeywordChange:
    gained = [word for word in after if word not in before]
    lost = [word for word in before if word not in after]
    return KeywordChange(topic, round(1 - len(lost) / max(len(before), 1), 2), gained[:_NAMED], lost[:_NAMED])
