"""Fits the general method's two networks on simulated subscribers, and writes its calibration.json."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from likewire.methods.general.calibration import FILE, WEIGHT_GRID, GeneralCalibration, Perceptron, threshold_traits
from likewire.model import Model
from tools.starter import simulation
from tools.starter.adam import Adam
from tools.starter.simulation import Subscriber


class Training(NamedTuple):
    hidden: int
    noise: float  # added to the standardised traits, so that a corpus cannot be told by them
    decay: float
    steps: int
    rate: float


MIX = Training(hidden=12, noise=0.7, decay=3e-3, steps=1500, rate=0.006)
THRESHOLD = Training(hidden=48, noise=0.05, decay=2e-4, steps=12_000, rate=0.01)
# The codes of each kind that stand for a subscriber's, in fitting the mix.
WANTED = 24
NEAR = 56
FAR = 32
LIKELIHOOD = 0.03  # beside average precision. It makes scores log-odds
BETA = 0.6  # of the F-measure that thresholds are fitted to. Below 1, precision counts for more than recall
FALSE_ALERTS = 0.62  # what it costs besides to get as many false alerts as there are wanted codes
FOR_ONE_EXAMPLE = 0.5  # of that cost. One example finds little, and would often find nothing
SOME_ALERT = 0.12  # what it is worth besides to get any right alert
THRESHOLDS = np.arange(-1, 40, 0.25)
_BATCH = 256

Slopes = Callable[[np.ndarray, np.ndarray, float], np.ndarray]
"""Of the objective by the outputs, given some subscribers' places, their outputs, and the share of steps done."""


def calibrate(folder: Path) -> None:
    model = Model.starter()
    corpora = [simulation.load(model, folder, name) for name in simulation.CORPORA]
    corpora += [simulation.formulaic(model, topics) for topics in (6, 24)]
    write(fit(list(simulation.subscribers(model, corpora))))


def write(fitted: GeneralCalibration) -> None:
    layers = {
        name: [(layer * WEIGHT_GRID).astype(int).tolist() for layer in one] for name, one in fitted._asdict().items()
    }
    FILE.write_text(json.dumps(layers, separators=(",", ":")) + "\n", "utf-8")


def fit(subscribers: list[Subscriber]) -> GeneralCalibration:
    mix = _fit_mix([one for one in subscribers if one.wanted.sum() >= 2 and (~one.wanted).sum() >= 2 * NEAR])
    return GeneralCalibration(mix, _fit_threshold(subscribers, mix))


def _sigmoid(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * values)


def _fit_mix(subscribers: list[Subscriber]) -> Perceptron:
    """To a smoothed average precision."""
    rng = np.random.default_rng(0)
    start = np.array([0.4, 0.5, 0.5, 0, 0, 0, 0, 0, 0.2, 0])
    values, weights = map(np.array, zip(*(_stand_ins(one, start, rng) for one in subscribers), strict=True))
    wanted = np.arange(values.shape[2]) < WANTED
    biases = np.full(len(subscribers), -4.0, np.float32)

    def slopes(rows: np.ndarray, shares: np.ndarray, _: float) -> np.ndarray:
        scores = (shares[:, None].astype(np.float32) @ values[rows])[:, 0]
        counts = weights[rows]
        above = _sigmoid(2 * (scores[:, None, :] - scores[:, :WANTED, None]))
        hits = 0.5 + (above[..., :WANTED] * counts[:, None, :WANTED]).sum(2, keepdims=True)
        ranks = hits + (above[..., WANTED:] * counts[:, None, WANTED:]).sum(2, keepdims=True)
        pulls = 2 * above * (1 - above) * counts[:, None] * (wanted / ranks - hits / ranks**2) / WANTED
        by_score = pulls.sum(1)
        by_score[:, :WANTED] -= pulls.sum(2)
        for _step in range(2):
            chances = _sigmoid(scores + biases[rows, None])
            errors = counts * (wanted - chances)
            biases[rows] += (errors.sum(1) / ((counts * chances * (1 - chances)).sum(1) + 1e-3)).clip(-2, 2)
        by_score += LIKELIHOOD * errors / (WANTED * counts[:, :1])
        return (values[rows] @ by_score[..., None])[..., 0]

    return _trained(np.array([one.clues.traits for one in subscribers]), start, slopes, MIX)


def _stand_ins(subscriber: Subscriber, mix: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A few of the arriving codes, the wanted ones first, and how many each stands for."""
    values = subscriber.values.astype(np.float32)
    wanted = np.flatnonzero(subscriber.wanted)
    unwanted = np.flatnonzero(~subscriber.wanted)
    unwanted = unwanted[np.argsort(-(mix @ values)[unwanted])]
    cut = min(max(NEAR, 2 * len(wanted)), len(unwanted) // 2)
    kinds = [(wanted, WANTED), (unwanted[:cut], NEAR), (unwanted[cut:], FAR)]
    places = np.concatenate([np.resize(rng.permutation(codes), count) for codes, count in kinds])
    counts = np.concatenate([np.full(count, len(codes) / count, np.float32) for codes, count in kinds])
    return values[:, places], counts


def _fit_threshold(subscribers: list[Subscriber], mix: Perceptron) -> Perceptron:
    """To what each subscriber's alerts are worth."""
    inputs = []
    gains = []
    for one in subscribers:
        shares = mix(one.clues.traits)
        inputs.append(threshold_traits(one.clues, shares, one.ranks))
        scores = shares @ one.values
        right, wrong = (
            len(some) - np.sort(some).searchsorted(THRESHOLDS) for some in (scores[one.wanted], scores[~one.wanted])
        )
        wanted = max(one.wanted.sum(), 0.5) + 0.005 * len(scores)  # so that an absent interest has something to lose
        measure = (1 + BETA**2) * right / (BETA**2 * wanted + right + wrong)
        cost = FALSE_ALERTS * (FOR_ONE_EXAMPLE if one.clues.own.shape[1] == 1 else 1)
        worth = measure - cost * np.minimum(wrong / wanted, 4) + SOME_ALERT * (1 - np.exp(-2 * right))
        gains.append(np.diff(worth))
    steps = np.array(gains, np.float32)
    edges = (THRESHOLDS[1:] - 0.125).astype(np.float32)

    def slopes(rows: np.ndarray, thresholds: np.ndarray, done: float) -> np.ndarray:
        width = 1.5 - 1.2 * done  # the edge is blurred at first, so that every threshold finds its way
        passed = _sigmoid((thresholds.astype(np.float32) - edges) / width)
        return (steps[rows] * passed * (1 - passed)).sum(1, keepdims=True) / width

    return _trained(np.array(inputs), np.array([8.0]), slopes, THRESHOLD)


def _trained(inputs: np.ndarray, start: np.ndarray, slopes: Slopes, training: Training) -> Perceptron:
    """A network that gives `start` at first. It is fitted on standardised inputs, which its weights then take in."""
    rng = np.random.default_rng(0)
    width = training.hidden
    steps = training.steps
    means = inputs.mean(0)
    spreads = inputs.std(0) + 0.02
    inputs = np.column_stack([(inputs - means) / spreads, np.ones(len(inputs))])
    size = inputs.shape[1]
    noise = np.append(np.full(size - 1, training.noise), 0)
    layers = [rng.normal(0, size**-0.5, (size, width)), np.zeros((width, len(start))), np.zeros((size, len(start)))]
    hidden, output, direct = layers
    optimiser = Adam(layers)
    for step in range(steps):
        rows = rng.choice(len(inputs), _BATCH, replace=False)
        batch = inputs[rows] + noise * rng.standard_normal((_BATCH, size))
        active = np.maximum(batch @ hidden, 0)
        by_output = slopes(rows, active @ output + batch @ direct + start, step / steps) / _BATCH
        by_layer = [batch.T @ (by_output @ output.T * (active > 0)), active.T @ by_output, batch.T @ by_output]
        decayed = [slope - training.decay * layer for slope, layer in zip(by_layer, layers, strict=True)]
        optimiser.climb(decayed, training.rate * (1 - step / steps))
    direct[-1] += start
    for layer in (hidden, direct):
        layer[:-1] /= spreads[:, None]
        layer[-1] -= means @ layer[:-1]
    return Perceptron(*(np.rint(layer * WEIGHT_GRID) / WEIGHT_GRID for layer in layers))
