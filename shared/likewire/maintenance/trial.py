"""How good a new model's alerts are, judged on documents that a copy of it was trained without."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from likewire.errors import InputError
from likewire.evaluation.alerts import EncodedCorpus, Figures, draw_subscribers, measurable_topics
from likewire.maintenance.held_out import EXAMPLES, SPARE, hold_out, is_enough
from likewire.model import Model
from likewire.model_file.ragged import Array
from likewire.text.stems import primary_language
from likewire.training import provenance

MOST_LEARNED = 20_000  # which bounds what the trial adds to a long training
_MOST_HELD = 2000
_SUBSCRIBERS = 50
_FEWEST_HALVED = 10
_MOST_HALVED = 200

Trainer = Callable[[list[str], list[str | None]], Model]


def trial(texts: Sequence[str], labels: Sequence[str | None], train: Trainer) -> dict[str, Any] | None:
    """The figures of the copy and, in English, of the starter. None if the corpus is too small to spare any."""
    hashes = provenance.text_hashes(texts)
    held = hold_out(hashes, labels, np.ones(len(texts), bool))
    labelled = is_enough(held, labels)
    if not labelled:
        held = np.isin(hashes, np.unique(hashes)[: min(len(texts) // 5, _MOST_HALVED)])
    if held.sum() < _FEWEST_HALVED:
        return None
    learned = _places(~held, hashes, MOST_LEARNED)
    places = _places(held, hashes, max(_MOST_HELD, 2 * (EXAMPLES + SPARE) * len(set(labels))))
    try:
        copy = train([texts[place] for place in learned], [labels[place] for place in learned])
    except InputError:
        return None
    models = {"model": copy} | ({"starter": Model.starter()} if primary_language(copy.language) == "en" else {})
    unseen = [texts[place] for place in places]
    topics = [str(labels[place]) for place in places]
    figures = {
        name: _alerts(model, unseen, topics).to_dict() if labelled else {"halves_found": _halves_found(model, unseen)}
        for name, model in models.items()
    }
    return {"learned": len(learned), "documents": len(places), **figures}


def _places(chosen: Array, hashes: Array, most: int) -> list[int]:
    """The held-out ones have the lowest hashes of their topics, so a sample goes by the hashes' other end."""
    places = np.flatnonzero(chosen)
    return sorted(places[np.argsort(hashes[places].astype(np.uint32), kind="stable")[:most]].tolist())


def _alerts(model: Model, texts: list[str], labels: list[str]) -> Figures:
    topics = measurable_topics(labels, EXAMPLES, SPARE)
    sampled = topics[:: 1 + len(topics) // (2 * _SUBSCRIBERS)]
    subscribers = draw_subscribers(labels, sampled, examples=EXAMPLES, count=_SUBSCRIBERS)
    return EncodedCorpus(model, texts, labels).run(subscribers).mean


def _halves_found(model: Model, texts: list[str]) -> float:
    """How often a document's first half, as an example, puts its own second half alone at the top of all of them."""
    cuts = [text.find(" ", len(text) // 2) + 1 or len(text) // 2 for text in texts]
    codes = model.encode_many([text[cut:] for text, cut in zip(texts, cuts, strict=True)])
    stream = model.stream(codes)
    resolved = stream.resolve(codes)
    found = 0
    for place, (text, cut) in enumerate(zip(texts, cuts, strict=True)):
        try:
            scores = model.profile([text[:cut]], stream=stream).judge(resolved).scores
        except InputError:
            continue
        found += np.count_nonzero(scores >= scores[place]) == 1
    return float(found / len(texts))
