"""Training for the `weighted` method: its parts, each learned in its own module, put together."""

import numpy as np
from scipy.special import softmax

from likewire.errors import InputError
from likewire.methods.learning.classifier import Classifier, fit_classifier, likeness_of_words
from likewire.methods.learning.selection import numbered
from likewire.methods.protocol import TrainingJob
from likewire.methods.weighted import confidence
from likewire.methods.weighted.background import as_matrix
from likewire.methods.weighted.codec import WeightedCodec
from likewire.methods.weighted.training.background import background_codes
from likewire.methods.weighted.training.counting import count_corpus
from likewire.methods.weighted.training.extension import learn_generalisations
from likewire.methods.weighted.training.keyword_lists import choose_layout, list_parts
from likewire.methods.weighted.training.word_vectors import learn_vectors
from likewire.model_file import generalisations
from likewire.model_file.file import ModelFile
from likewire.model_file.ragged import Array

MOST_WORDS = 40_000
MOST_CLASSIFIER_BYTES = 64 << 20
# Likenesses, as shares of that of the median held-out document.
FOREIGN = 0.5
FAMILIAR = 0.87


def train_weighted(job: TrainingJob) -> ModelFile:
    if job.levels is not None and job.levels > 2:
        raise InputError("a weighted code has two topics, so levels must be 1 or 2")
    rng = np.random.default_rng(0)
    names, topics = numbered(job.labels)
    most_words = min(MOST_WORDS, MOST_CLASSIFIER_BYTES // len(names))
    vocabulary, rarity, weighed = count_corpus([*job.texts, *job.unlabelled], job.language, most_words, job.progress)
    layout = choose_layout(len(names), len(rarity), job.budget)

    everything = as_matrix(weighed, len(rarity))
    documents = everything[: len(job.texts)]
    classifier = fit_classifier(documents, topics, len(names), rng, job.progress)
    vectors = learn_vectors(everything, np.concatenate([topics, np.full(len(job.unlabelled), -1)]), rng, job.progress)
    likenesses = classifier.likenesses * (weighed.lengths / weighed.totals)[classifier.held_out]
    parts, scales = _rounded(classifier, float(np.median(likenesses)))
    parts |= list_parts(documents, topics, len(names), rarity, layout.list_size)
    parts |= {"vocabulary": vocabulary, "rarity": rarity.astype(np.uint8).tobytes(), "vectors": vectors.tobytes()}
    parts["usual"] = everything.mean(0).astype("<f2").tobytes()
    settings = {"dimensions": vectors.shape[1], "usual_length": 1.0, **scales._asdict()}
    settings |= {"list_size": layout.list_size, "slots": layout.slots, "low_bits": layout.low_bits}
    draft = ModelFile.create(
        parts,
        method="weighted",
        language=job.language,
        budget=job.budget,
        topics=names,
        settings=settings,
        levels=job.levels or 2,
    )

    job.progress("Calibrating", 0, 1)
    codec = draft.derived(WeightedCodec)
    points = everything @ vectors.astype(np.float32)
    chances = softmax(classifier.sharpness * classifier.margins, axis=1)
    likeness = confidence.likeness(likenesses, np.full(len(likenesses), _step(classifier.weights)), scales)
    codes = background_codes(codec, weighed, points, classifier.held_out, chances, likeness, rng)
    if len(codes) < 2:
        raise InputError("too few of the training documents have words", code="no_known_words")
    lengths = np.linalg.norm(codec.summed_vectors(codec.resolve(codes)), axis=1)
    settings["usual_length"] = float(max(1, round(float(np.median(lengths)))))
    job.progress("Learning generalisations", 0, 1)
    table = learn_generalisations(draft, documents, topics, job.wordnet)
    job.progress("Learning generalisations", 1, 1)
    return draft.revised({"background": b"".join(codes), generalisations.PART: table}, settings=settings)


def _rounded(classifier: Classifier, usual_likeness: float) -> tuple[dict[str, bytes], confidence.Scales]:
    step = _step(classifier.weights)
    weights = np.rint(classifier.weights / step).astype(np.int8)
    usual = max(usual_likeness / step, 1e-3)
    scales = confidence.Scales(16 * classifier.sharpness * step, FOREIGN * usual, FAMILIAR * usual)
    return {"classifier": weights.tobytes(), "likeness": likeness_of_words(weights).tobytes()}, scales


def _step(weights: Array) -> float:
    """What 1 stands for once the weights are rounded to 8 bits."""
    return max(float(np.abs(weights).max()), 1e-3) / 127
