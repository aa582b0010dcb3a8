"""Plain tables for the terminal."""

from collections.abc import Iterable, Sequence

from likewire_services.app.cli.common import terminal


def say_table(header: Sequence[str], rows: Iterable[Sequence[str | int | float]]) -> None:
    """Text is set to the left and numbers to the right. A float gets three decimals."""
    body = list(rows)
    numeric = [bool(body) and not isinstance(body[0][column], str) for column in range(len(header))]
    lines = [list(header), *([_cell(value) for value in row] for row in body)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, widths, numeric, strict=True)
        terminal.say(
            "  ".join(cell.rjust(width) if right else cell.ljust(width) for cell, width, right in cells).rstrip()
        )


def _cell(value: str | int | float) -> str:
    if isinstance(value, str):
        return " ".join(value.split())
    return f"{value:.3f}" if isinstance(value, float) else f"{value:,}"
