"""The starter models' alerts in other languages, from examples in that language and in English."""

import argparse

import numpy as np

import likewire
from benchmarks.starter import draws, figures, split
from likewire.evaluation.alerts import average_precision

CORPORA = {
    "sib200-deu": "de",
    "sib200-spa": "es",
    "sib200-rus": "ru",
    "sib200-hin": "hi",
    "sib200-hun": "hu",
    "10kgnad": "de",
}


def from_english(model: likewire.Model, corpus: str, tuning: bool) -> list[float]:
    """The examples are the English forms of the parallel sentences, and their translations do not count."""
    own = split(corpus, tuning)
    english = split("sib200-eng", tuning).texts
    stream = model.stream(model.encode_many(own.past))
    resolved = stream.resolve(model.encode_many(own.texts))
    outcomes = []
    for given in draws(own.labels, 5):
        recipe = likewire.Model.starter().profile([english[place] for place in given]).to_dict()
        scores = np.delete(likewire.Profile.from_dict(recipe, model, stream).judge(resolved).scores, given)
        wanted = np.delete(own.labels == own.labels[given[0]], given)
        outcomes.append(
            (average_precision(wanted, scores), wanted[scores >= 0].sum(), (scores >= 0).sum(), wanted.sum())
        )
    ranking, right, alerts, wanted = np.transpose(outcomes)
    return [ranking.mean(), right.sum() / max(alerts.sum(), 1), (right / wanted).mean()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="read no test split")
    tuning = parser.parse_args().tuning
    for corpus, language in CORPORA.items():
        model = likewire.Model.starter(language)
        rows = [figures(model, split(corpus, tuning), "five", "balanced")[:3]]
        if corpus.startswith("sib200"):
            rows.append(from_english(model, corpus, tuning))
        print("|", corpus, *("| " + " / ".join(f"{figure:.2f}" for figure in row) for row in rows), "|", flush=True)


if __name__ == "__main__":
    main()
