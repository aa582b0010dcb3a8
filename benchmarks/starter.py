"""Trains the starter model on the whole of wikipedia-schools, and saves it into the package."""

import likewire
from benchmarks.unlabelled.measures import load
from likewire.model.model import STARTER

MOST_BYTES = 5_000_000


def main() -> None:
    (texts, labels), (more_texts, more_labels) = load("wikipedia-schools", "train"), load("wikipedia-schools", "test")
    model = likewire.train(texts + more_texts, labels + more_labels)
    if (size := len(model.to_bytes())) > MOST_BYTES:
        raise SystemExit(f"the starter model would take {size:,} bytes, over the {MOST_BYTES:,} allowed")
    model.save(STARTER)
    print(f"{STARTER}: {model!r}, {size:,} bytes")


if __name__ == "__main__":
    main()
