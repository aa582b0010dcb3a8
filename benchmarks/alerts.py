"""Alert quality on a public corpus, for each kind of subscriber in `likewire.evaluation.tasks`.

python -m benchmarks.alerts 20newsgroups topic narrow unseen --foreign reuters21578
"""

import argparse
from collections.abc import Sequence

import likewire
from benchmarks.tasks import measure_tasks
from benchmarks.unlabelled.measures import Table, load
from likewire.evaluation.tasks import TASKS, Labelled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("tasks", nargs="*", default=["topic"], metavar="TASK", help=", ".join(TASKS))
    parser.add_argument("--budget", type=int, default=20)
    parser.add_argument("--examples", type=int, default=5)
    parser.add_argument("--language", default="en")
    parser.add_argument("--method", default="weighted")
    parser.add_argument("--foreign", metavar="CORPUS", help="also count the alerts that its documents raise")
    parser.add_argument("--no-labels", action="store_true", help="train on discovered topics")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    def train(texts: Sequence[str], labels: Sequence[str]) -> likewire.Model:
        given = None if options.no_labels else labels
        return likewire.train(texts, given, options.budget, options.language, options.method)

    training, test = (Labelled(*load(options.corpus, split)) for split in ("train", "test"))
    foreign = load(options.foreign, "test")[0] if options.foreign else []
    results = measure_tasks(
        train, training, test, options.tasks, examples=options.examples, foreign=foreign, seed=options.seed
    )
    header = ["Task", "Average precision", "Alert precision", "Alert recall"]
    header += ["Foreign alerts in 10,000"] if foreign else []
    rows = [(task, *measured.mean.to_dict().values()) for task, measured in results.items()]
    print(Table(f"Alerts on {options.corpus}", header, rows))


if __name__ == "__main__":
    main()
