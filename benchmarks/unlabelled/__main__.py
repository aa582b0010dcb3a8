"""Print the figures of docs/results/extracts.md. The data comes from LIKEWIRE_TEST_DATA."""

import argparse
import time
from importlib import import_module

from benchmarks.unlabelled.measures import DATA

EXPERIMENTS = {
    "1": "lead_words",
    "2": "lead_sentences",
    "3": "short_extracts",
    "4": "rare_links",
    "5": "categories",
    "6": "translation",
    "keywords": "keyword_choice",
    "topics": "discovery",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.unlabelled", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=EXPERIMENTS, help="the experiments to run")
    chosen = parser.parse_args().only
    if not (DATA / "corpora").is_dir():
        parser.error("LIKEWIRE_TEST_DATA must name the folder of public test data")
    for name in chosen:
        began = time.process_time()
        for table in import_module(f"benchmarks.unlabelled.{EXPERIMENTS[name]}").run():
            print(table, end="\n\n", flush=True)
        print(f"({EXPERIMENTS[name]}: {time.process_time() - began:.0f} CPU-seconds)", end="\n\n", flush=True)


if __name__ == "__main__":
    main()
