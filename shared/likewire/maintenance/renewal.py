"""Retraining a model on the current corpus, and judging the result on documents that neither side trained on.

A model does far better on its own training documents, so it must never be judged on them beside one that has not seen
them. There are three ways to keep the comparison fair, tried in this order:

given     The operator supplies the documents. Any that either model may have seen are left out.
unseen    The corpus has enough that the old model surely never saw. Some of those are kept from the new one.
stand-in  The corpus is mostly the old model's own, so a copy of the old model is trained without the held-out
          documents, and so is a copy of the new. The model that is kept then learns from all of them.

Where none applies the basis is `favours-old`: the old model may know the documents, and must be beaten all the same.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from likewire.errors import InputError
from likewire.evaluation.alerts import SUBSCRIBERS
from likewire.evaluation.tasks import Labelled
from likewire.evaluation.topics import first_topics
from likewire.maintenance.comparison import Comparison, compare
from likewire.maintenance.held_out import EXAMPLES, SPARE, hold_out, is_enough
from likewire.methods.pks.training.choices import recorded_choices
from likewire.methods.table import DEFAULT_TRAINED_METHOD, method_of
from likewire.model import Model
from likewire.model_file.ragged import Array
from likewire.progress import Progress, silent
from likewire.training import provenance
from likewire.training.train import train

Basis = Literal["given", "unseen", "stand-in", "favours-old"]

_LEAST_KEPT = 0.9  # of the old model's training documents, for a copy trained on them to stand in for it


@dataclass(frozen=True)
class RenewalResult:
    model: Model
    basis: Basis
    comparison: Comparison


def is_current(model: Model, texts: Sequence[str], labels: Sequence[str | None], **options: Any) -> bool:
    """Whether the model was made from this very corpus, with these options of `renew`."""
    return provenance.corpus_of(model) == _fingerprint(provenance.text_hashes(texts), labels, options)


def _fingerprint(hashes: Array, labels: Sequence[str | None], options: Mapping[str, Any]) -> bytes:
    corpus = provenance.fingerprint(hashes, labels)
    levels = options.get("levels")
    wordnet = options.get("wordnet")
    also = sorted(provenance.text_hashes(options.get("also", ())).tolist())
    if not (levels or wordnet or also):
        return corpus
    chosen = ascii((levels, wordnet and getattr(wordnet, "distance", 1), also))
    return hashlib.sha256(corpus + chosen.encode()).digest()[: len(corpus)]


def renew(
    old: Model,
    texts: Sequence[str],
    labels: Sequence[str | None],
    *,
    held_out: Labelled | None = None,
    subscribers: int = SUBSCRIBERS,
    progress: Progress = silent,
    **options: Any,
) -> RenewalResult:
    """A child of `old` with its language, budget, `pks` choices and method, or `weighted` in place of `general`.

    `options` are further ones of `train`. The same corpus gives the same model, in any order of its documents.
    """
    if not any(labels):
        message = "the corpus has no labels to compare two models by: give it some with `likewire discover`"
        raise InputError(message, code="no_labels")
    order = np.lexsort((np.array([label or "" for label in labels]), provenance.text_hashes(texts))).tolist()
    texts = [texts[place] for place in order]
    labels = [labels[place] for place in order]
    hashes = provenance.text_hashes(texts)
    method = old.method if old.trained else DEFAULT_TRAINED_METHOD
    settings = recorded_choices(old.settings) | options

    def trained(rows: Array, names: Sequence[str | None], parent: Model | None, purpose: str) -> Model:
        def report(step: str, done: int, total: int) -> None:
            progress(f"{purpose}: {step.lower()}", done, total)

        places = np.flatnonzero(rows).tolist()
        chosen = [texts[place] for place in places]
        given = [names[place] for place in places]
        model = train(chosen, given, old.budget, old.language, method, parent=parent, progress=report, **settings)
        return provenance.stamped(model, chosen, given)

    basis: Basis
    if held_out is None:
        basis, held = _choose(old, hashes, labels)
        held_out = _labelled(texts, labels, held)
    else:
        basis = "given"
        held_out = _unseen_by(old, held_out)
        held = np.isin(hashes, provenance.text_hashes(held_out.texts))

    if basis == "stand-in":
        old_labels = first_topics(old, old.encode_many(texts))
        its_own = ~provenance.never_seen(old, hashes) & np.array([label is not None for label in old_labels])
        baseline = trained(its_own & ~held, old_labels, None, "Stand-in for the old model")
        candidate = trained(~held, labels, baseline, "Stand-in for the new model")
        model = trained(np.ones(len(texts), bool), labels, old, "New model")
    else:
        baseline = old
        model = trained(~held, labels, old, "New model")
        candidate = model
    comparison = compare(baseline, candidate, held_out, subscribers, progress, texts)
    return RenewalResult(provenance.credited_to(model, _fingerprint(hashes, labels, options)), basis, comparison)


def _choose(old: Model, hashes: Array, labels: Sequence[str | None]) -> tuple[Basis, Array]:
    unseen = provenance.never_seen(old, hashes) if old.trained else np.ones(len(hashes), bool)
    if is_enough(held := hold_out(hashes, labels, unseen), labels):
        return "unseen", held
    if not is_enough(held := hold_out(hashes, labels, np.ones(len(hashes), bool)), labels):
        need = f"two topics of {3 * (EXAMPLES + SPARE)} documents or more, which hold half of the corpus"
        raise InputError(f"the corpus is too small to hold documents out: it takes {need}", code="too_few_documents")
    can_copy = method_of(old).recalls_labels and provenance.share_kept(old, hashes) >= _LEAST_KEPT
    return "stand-in" if can_copy else "favours-old", held


def _unseen_by(model: Model, documents: Labelled) -> Labelled:
    hashes = provenance.text_hashes(documents.texts)
    if not provenance.share_seen(model, hashes):
        return documents
    if not (unseen := provenance.never_seen(model, hashes)).any():
        raise InputError("the active model was trained on the held-out documents", code="not_held_out")
    return _labelled(*documents, unseen)


def _labelled(texts: Sequence[str], labels: Sequence[str | None], rows: Array) -> Labelled:
    pairs = [(texts[place], label) for place in np.flatnonzero(rows).tolist() if (label := labels[place])]
    return Labelled([text for text, _ in pairs], [label for _, label in pairs])
