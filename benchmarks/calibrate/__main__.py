"""Fits the weighted method's constants on simulated subscribers, and writes its calibration.json."""

import argparse
import json
from pathlib import Path

import numpy as np

from benchmarks.calibrate.mix import fit_mix, sample_ranking
from benchmarks.calibrate.scenarios import FEW_GROUPS, NEWS, WIKI, scenarios
from benchmarks.calibrate.simulation import Subscriber, simulate
from benchmarks.calibrate.threshold import Outcome, fit_threshold
from benchmarks.unlabelled.measures import Table
from likewire.evaluation.alerts import average_precision
from likewire.methods.weighted.calibration import FILE, PREDICTORS, WeightedCalibration, predictors
from likewire.methods.weighted.evidence import CLUES, TRAITS

# How much recall counts, beside its usual, in the scenarios whose names start so. The first that fits counts.
EAGERNESS = {
    # News drifts, so a real stream yields less recall than the later part of a training split does.
    f"{NEWS} narrow": 8.0,
    f"{NEWS} unseen": 2.0,
    NEWS: 1.4,
    WIKI: 0.3,  # its streams are so short that the dread of no alert at all would lower thresholds
    "sib200-zho": 3.0,  # single sentences say little, and would rarely alert
    FEW_GROUPS: 0.75,  # with few topics recall comes easily, and foreign text is the danger
}
ONE_EXAMPLE_EAGERNESS = 2.0
USUAL_SPREAD = 2.5  # of an interest's scores for the background, which sets the unit of every score


def calibrate(subscribers: list[Subscriber], rng: np.random.Generator) -> WeightedCalibration:
    traits = np.array([one.traits for one in subscribers])
    importance = np.array([one.importance for one in subscribers])
    least, most = np.quantile(traits, [0.005, 0.995], axis=0)
    traits = traits.clip(least, most)

    start = np.zeros((subscribers[0].stream.shape[1], traits.shape[1]))
    start[:-1, 0] = 0.5
    mix = start
    for steps in (25, 150):  # the first fit only shows which unwanted codes are worth sampling
        rankings = [
            sample_ranking(one.stream, one.wanted, own, one.stream @ (mix @ own), rng)
            for one, own in zip(subscribers, traits, strict=True)
        ]
        mix = fit_mix(rankings, importance, mix, steps)
    spreads = [(one.baseline @ (mix @ own)).std() for one, own in zip(subscribers, traits, strict=True)]
    draft = WeightedCalibration(least, most, mix * USUAL_SPREAD / np.median(spreads), np.zeros(0), {})

    outcomes = []
    for one in subscribers:
        shares = draft.shares(one.traits)
        values = predictors(draft.bounded(one.traits), shares, one.baseline, one.own, one.topic_overlap)
        eagerness = next((value for start, value in EAGERNESS.items() if one.scenario.startswith(start)), 1.0)
        eagerness *= ONE_EXAMPLE_EAGERNESS if one.examples == 1 else 1
        outcomes.append(Outcome.of(one.stream @ shares, one.wanted, one.foreign @ shares, values, eagerness))
    threshold, strictness = fit_threshold(outcomes, importance)
    return draft._replace(threshold=threshold, strictness=strictness)


def figures(fitted: WeightedCalibration, subscribers: list[Subscriber]) -> Table:
    runs: dict[tuple[str, int], list[list[float]]] = {}
    for one in subscribers:
        if one.examples in (1, 5):
            shares = fitted.shares(one.traits)
            threshold = fitted.threshold_of(one.traits, one.baseline, one.own, one.topic_overlap)
            scores = one.stream @ shares
            hits = one.wanted[scores >= threshold]
            foreign = one.foreign @ shares >= threshold
            alerts = [hits.sum() / max(len(hits), 1), hits.sum() / one.wanted.sum()]
            run = [average_precision(one.wanted, scores), *alerts, 10_000 * foreign.sum() / max(len(foreign), 1)]
            runs.setdefault((one.scenario, one.examples), []).append(run)
    header = ["Scenario", "Examples", "Average precision", "Precision", "Recall", "Foreign alerts in 10,000"]
    return Table("On the subscribers of the fit", header, [[*key, *np.mean(runs[key], 0)] for key in sorted(runs)])


def to_json(fitted: WeightedCalibration) -> str:
    def by_name(names: tuple[str, ...], values: np.ndarray) -> dict:
        return dict(zip(names, values.round(3).tolist(), strict=True))

    stored = {
        "traits": by_name(TRAITS, np.stack([fitted.least, fitted.most], 1)),
        "mix": by_name(CLUES, fitted.mix),
        "threshold": by_name(PREDICTORS, fitted.threshold),
        "strictness": {name: round(shift, 2) for name, shift in fitted.strictness.items()},
    }
    tables = (
        f' "{table}": {{\n' + ",\n".join(f'  "{name}": {json.dumps(row)}' for name, row in rows.items()) + "\n }"
        for table, rows in stored.items()
    )
    return "{\n" + ",\n".join(tables) + "\n}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, help="a folder that keeps the trained models from one run to the next")
    kept = parser.parse_args().models
    if kept:
        kept.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    subscribers = [subscriber for scenario in scenarios(kept) for subscriber in simulate(scenario, rng)]
    fitted = calibrate(subscribers, rng)
    FILE.write_text(to_json(fitted))
    print(figures(fitted, subscribers))


if __name__ == "__main__":
    main()
