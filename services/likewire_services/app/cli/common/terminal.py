"""Safe output, and progress."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from likewire.progress import Progress

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Other people's titles and ids must not control the terminal."""
    return _CONTROLS.sub("\ufffd", text)


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def say_json(value: object) -> None:
    # JSON is UTF-8, so where the output is not, it stays within ASCII.
    text = json.dumps(value, ensure_ascii=(sys.stdout.encoding or "utf-8").lower() != "utf-8")
    print(_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text), flush=True)


def note(text: str) -> None:
    """A remark or warning, kept apart from the data on standard output."""
    print(printable(text), file=sys.stderr, flush=True)


def warn(text: str | None) -> None:
    if text:
        note(f"warning: {text}")


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Bars on a terminal; elsewhere a line as each step begins."""
    from rich import console, progress

    errors = console.Console(stderr=True)
    steps: dict[str, progress.TaskID] = {}
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(
        *columns, console=errors, transient=True, redirect_stdout=False, disable=not errors.is_terminal
    ) as bars:

        def report(step: str, done: int, total: int) -> None:
            if step not in steps:
                steps[step] = bars.add_task(printable(step))
                if not errors.is_terminal:
                    note(f"{step} ...")
            bars.update(steps[step], completed=done, total=total or None)

        yield report
