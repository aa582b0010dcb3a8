"""A small feed-forward network over named features, stored as versioned JSON."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TypeAlias

import numpy as np

from likewire import limits
from likewire.errors import InputError, check_version
from likewire.extracts.arrays import Floats

FORMAT = "likewire-network"
VERSION = 1
HELD_OUT = 0.25  # of the training rows, to stop before the network overlearns
FEWEST_ROWS = 100

Features: TypeAlias = Mapping[str, Floats]


@dataclass(frozen=True, eq=False)
class Network:
    unit: str  # what it scores: "words" or "sentences"
    features: tuple[str, ...]
    layers: tuple[tuple[Floats, Floats], ...]  # weights and biases; a rectifier follows each but the last

    def scores(self, features: Features) -> Floats:
        if missing := [name for name in self.features if name not in features]:
            raise InputError(f"the network needs a feature that is unknown: {missing[0]}", code="damaged_network")
        signal = np.column_stack([features[name] for name in self.features])
        for weights, biases in self.layers[:-1]:
            signal = np.maximum(signal @ weights + biases, 0)
        weights, biases = self.layers[-1]
        return np.asarray(signal @ weights + biases).ravel()

    @classmethod
    def fit(cls, unit: str, features: Features, targets: Floats, hidden: tuple[int, ...]) -> "Network":
        """Learn the targets by least squares. Only the order of the scores has a meaning."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPRegressor

        if len(targets) < FEWEST_ROWS or not targets.std():
            raise InputError(f"the corpus has too few {unit} to train a network on", code="small_corpus")
        rows = np.column_stack(list(features.values()))
        mean = rows.mean(0)
        scale = np.where(rows.std(0) > 1e-6, rows.std(0), np.inf)
        learner = MLPRegressor(
            hidden_layer_sizes=hidden,
            alpha=0.01,
            batch_size=min(256, len(targets) // 8),
            learning_rate_init=0.002,
            early_stopping=True,
            validation_fraction=HELD_OUT,
            n_iter_no_change=4,
            max_iter=40,
            random_state=0,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            learner.fit(((rows - mean) / scale).astype(np.float32), (targets - targets.mean()) / targets.std())
        layers = list(zip(learner.coefs_, learner.intercepts_, strict=True))
        weights = layers[0][0] / scale[:, None]  # the first layer takes over the standardising
        layers[0] = (weights, layers[0][1] - mean @ weights)
        return cls(unit, tuple(features), tuple(layers))

    def save(self, path: Path) -> None:
        rounded = np.vectorize(lambda value: float(f"{value:.5g}"))
        layers = [[rounded(weights).tolist(), rounded(biases).tolist()] for weights, biases in self.layers]
        stored = {"format": FORMAT, "version": VERSION, "unit": self.unit, "features": self.features, "layers": layers}
        path.write_text(json.dumps(stored, separators=(",", ":")) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path, unit: str) -> "Network":
        limits.MODEL_BYTES.check(path.stat().st_size)
        return cls.from_bytes(path.read_bytes(), unit)

    @classmethod
    def from_bytes(cls, data: bytes, unit: str) -> "Network":
        try:
            stored = json.loads(data)
            if stored["format"] != FORMAT:
                raise ValueError
            check_version("the network", stored["version"], VERSION)
            network = cls._checked(stored["unit"], stored["features"], stored["layers"])
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
            raise InputError("the file is not a likewire network, or is damaged", code="damaged_network") from None
        if network.unit != unit:
            raise InputError(f"the network scores {network.unit}, not {unit}", code="wrong_network")
        return network

    @classmethod
    def _checked(cls, unit: str, features: list[str], stored: list[list[object]]) -> "Network":
        layers = tuple((np.array(weights, float), np.array(biases, float)) for weights, biases in stored)
        width = len(features)
        for weights, biases in layers:
            fits = biases.ndim == 1 and weights.shape == (width, len(biases))
            if not (fits and np.isfinite(weights).all() and np.isfinite(biases).all()):
                raise ValueError
            width = len(biases)
        if not layers or width != 1:
            raise ValueError
        return cls(str(unit), tuple(map(str, features)), layers)


@cache
def shipped(unit: str, target: str) -> Network:
    """A network trained on Wikipedia for Schools; networks/README.md has the commands."""
    return Network.from_bytes((files("likewire.extracts") / "networks" / f"{unit}-{target}.json").read_bytes(), unit)
