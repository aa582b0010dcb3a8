"""Tables for the terminal. A row is one line, however narrow the window, so that `grep` finds it whole."""

import sys
from collections.abc import Iterable, Sequence

from likewire_services.app.cli.common import terminal

Cell = str | int | float


def say_table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Text is set to the left and numbers to the right. A float gets three decimals."""
    from rich.console import Console  # late, since commands that print no table need not load it
    from rich.table import Table

    body = list(rows)
    table = Table(box=None, padding=(0, 2, 0, 0))
    for column, name in enumerate(header):
        numeric = any(not isinstance(row[column], str) for row in body)
        table.add_column(name, justify="right" if numeric else "left", no_wrap=True)
    for row in body:
        table.add_row(*map(_text, row))
    # Cells hold other people's text, so nothing in them is markup or an emoji's name.
    console = Console(width=sys.maxsize, markup=False, emoji=False, highlight=False)
    for line in console.render_lines(table, pad=False):
        terminal.say("".join(segment.text for segment in line).rstrip())


def _text(value: Cell) -> str:
    if isinstance(value, str):
        return terminal.printable(" ".join(value.split()))
    return f"{value:.3f}" if isinstance(value, float) else f"{value:,}"
