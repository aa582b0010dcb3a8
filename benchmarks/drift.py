"""Replays a corpus's test documents to a model that lacks one topic, with and without that topic in the second half.

python -m benchmarks.drift [--corpus 20newsgroups] [--method weighted] [--every 1] [--shuffles 5]
"""

import argparse

import numpy as np

import likewire
from benchmarks.unlabelled.measures import Table, load
from likewire.maintenance.drift import assess


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--corpus", default="20newsgroups")
    parser.add_argument("--method", default="weighted")
    parser.add_argument("--every", type=int, default=1, help="leave out only every Nth topic, each in turn")
    parser.add_argument("--shuffles", type=int, default=5, help="orders in which each replay is run")
    options = parser.parse_args()
    training = list(zip(*load(options.corpus, "train"), strict=True))
    texts, labels = load(options.corpus, "test")

    rows = []
    for missing in sorted(set(labels))[:: options.every]:
        kept = [(text, label) for text, label in training if label != missing]
        model = likewire.train([text for text, _ in kept], [label for _, label in kept], method=options.method)
        codes = model.resolve(model.encode_many(texts))
        known = np.array(labels) != missing
        steady = []
        drifted = []
        for seed in range(options.shuffles):
            first, second = np.array_split(np.random.default_rng(seed).permutation(len(texts)), 2)
            earlier = codes.take(first[known[first]])
            steady.append(assess(model, earlier, codes.take(second[known[second]])).signal)
            drifted.append(assess(model, earlier, codes.take(second)))
        signals = [health.signal for health in drifted]
        shown = drifted[0]
        advised = [topic for topic in shown.topics if topic.signal >= 1]
        rising = [*shown.rising, *(word for topic in advised for word in topic.rising)]
        rows.append(
            (
                missing.rpartition("/")[2],
                f"{max(steady):.2f}",
                f"{min(signals):.2f} to {max(signals):.2f}",
                f"{sum(signal >= 1 for signal in signals)} of {len(signals)}",
                ", ".join(f"{topic.advice} {topic.topic.rpartition('/')[2]}" for topic in advised),
                ", ".join(list(dict.fromkeys(rising))[:3]),
            )
        )
    header = ("Missing topic", "Highest signal without it", "Signal with it", "Noticed", "Advice", "Rising keywords")
    print(Table(f"Drift on {options.corpus}, {options.method}; 1 or more is drifting", header, rows))


if __name__ == "__main__":
    main()
