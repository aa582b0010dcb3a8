"""Print the figures of docs/results/paper.md. The data comes from LIKEWIRE_TEST_DATA."""

import argparse
from pathlib import Path

from benchmarks.paper import cascades, choices, extension, selection, topic_sets
from benchmarks.paper.corpus import Plot
from benchmarks.unlabelled.measures import DATA
from likewire.evaluation.report_charts import page, tag

EXPERIMENTS = {
    "3.1": selection.table_3_1,
    "3.2": selection.table_3_2,
    "3.5": selection.table_3_5,
    "3.14": selection.figure_3_14,
    "4.2": extension.table_4_2,
    "4.9": extension.figure_4_9,
    "5.1": topic_sets.table_5_1,
    "5.6": topic_sets.table_5_6,
    "5.8": cascades.figure_5_8,
    "defaults": cascades.default_models,
    "options": choices.training_options,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.paper", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=EXPERIMENTS, help="the experiments to run")
    parser.add_argument("--plots", type=Path, metavar="FILE.html", help="draw the figures too")
    arguments = parser.parse_args()
    if not (DATA / "corpora").is_dir():
        parser.error("LIKEWIRE_TEST_DATA must name the folder of public test data")
    charts = []
    for name in arguments.only:
        for result in EXPERIMENTS[name]():
            if isinstance(result, Plot):
                charts += [tag("h2", result.title), tag("div", *result.charts, kind="charts")]
            else:
                print(result, end="\n\n", flush=True)
    if arguments.plots:
        arguments.plots.write_text(page("The paper's figures", tag("h1", "The paper's figures"), *charts), "utf-8")


if __name__ == "__main__":
    main()
