"""likewire's speed beside that of its peers, and how it scales. The data is read from LIKEWIRE_TEST_DATA.

python -m benchmarks.speed --only matching encoding --scale 0.1

The first full run spends about a quarter of an hour building 100,000 profiles for each model. They are kept in
`benchmarks` in likewire's cache folder, and a run that is stopped goes on from there.
"""

import argparse
import signal
import sys
from importlib import import_module

from threadpoolctl import threadpool_limits

from benchmarks.speed.common import Row
from benchmarks.speed.tenant import LOADS

LIBRARY = ("matching", "batches", "encoding", "training", "profiles")
LIBRARY += ("starter_matching", "starter_batches", "starter_encoding", "c_encoding")
EITHER_MODEL = ("pipeline", "fan_out", "socket_fan_out", "latency")
SERVICES = (*EITHER_MODEL, "archive", "returning", "kept_matches", "replicas", "webfeeds")
SERVICES += ("inbox", "search:file", "search:server", "intake", *(f"fairness:{name}" for name in LOADS))
BY_HAND = ("soak",)
HEADER = ("Work", "likewire", "Peer", "Its figure", "Ratio", "Target", "Notes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    names = LIBRARY + SERVICES + BY_HAND
    parser.add_argument(
        "--only", nargs="+", choices=names, default=LIBRARY + SERVICES, metavar="NAME", help=", ".join(names)
    )
    parser.add_argument("--scale", type=float, default=1.0, help="the share of each stated size to run")
    parser.add_argument("--trained", action="store_true", help=f"not the starter, for {', '.join(EITHER_MODEL)}")
    options = parser.parse_args()
    if not options.scale > 0:
        parser.error("--scale must be above 0")

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped too
    _say(*HEADER)
    _say(*["---"] * len(HEADER))
    missed = 0
    for name in options.only:
        module_name, *part = name.split(":")
        module = import_module(f"benchmarks.speed.{module_name}")
        model = {"trained": options.trained} if name in EITHER_MODEL else {}
        with threadpool_limits(1):
            for row in module.run(options.scale, *part, **model):
                _say(*_cells(row))
                missed += not row.holds
    sys.exit(f"targets missed: {missed}" if missed else 0)


def _cells(row: Row) -> tuple[str, ...]:
    theirs, ratio = ("", "") if row.theirs is None else (f"{_figure(row.theirs)} {row.unit}", f"{row.ratio:.2f}")
    bounds = [f"{sign} {bound:g}" for sign, bound in (("≥", row.at_least), ("≤", row.at_most)) if bound is not None]
    target = f"{', '.join(bounds)}: {'met' if row.holds else 'MISSED'}" if bounds else ""
    return row.work, f"{_figure(row.ours)} {row.unit}", row.peer, theirs, ratio, target, row.note


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _say(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
