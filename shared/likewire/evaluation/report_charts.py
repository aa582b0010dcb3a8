"""Charts as inline SVG, and the page around them. Every string that comes in is escaped here."""

import base64
import hashlib
import math
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from likewire.model_file.ragged import Array


class Html(str):
    """Markup that is safe as it stands. Any other string is text."""


def tag(name: str, *children: object, **attributes: object) -> Html:
    """`kind` is the class attribute, and an underscore in another name is a hyphen."""
    written = "".join(
        f' {"class" if key == "kind" else key.replace("_", "-")}="{escape(_written(value))}"'
        for key, value in attributes.items()
    )
    inside = "".join(child if isinstance(child, Html) else escape(_written(child)) for child in children)
    return Html(f"<{name}{written}>{inside}</{name}>")


def _written(value: object) -> str:
    return f"{round(value, 2):g}" if isinstance(value, float) else str(value)


def _short(label: str, most: int) -> str:
    """A label too long for its place loses its upper levels first."""
    while len(label) > most and "/" in label:
        label = "…" + label.partition("/")[2]
    return label


def page(title: str, *body: Html) -> str:
    """A whole document, which may load nothing and run nothing."""
    style = Path(__file__).with_name("report.css").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    return (
        (
            '<!doctype html><html lang="en"><meta charset="utf-8">'
            f"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'sha256-{digest}'\">"
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"{tag('title', title)}<style>{style}</style>{tag('main', *body)}</html>"
        )
        .encode(errors="replace")
        .decode()
    )


def table(header: Sequence[object], rows: Iterable[Sequence[object]], kind: str = "") -> Html:
    def cell(value: object) -> Html:
        if isinstance(value, float):
            return tag("td", "–" if math.isnan(value) else f"{value:.2f}", kind="number")
        return tag("td", f"{value:,}", kind="number") if isinstance(value, int) else tag("td", value)

    head = tag("thead", tag("tr", *(tag("th", name) for name in header)))
    body = tag("tbody", *(tag("tr", *map(cell, row)) for row in rows))
    return tag("div", tag("table", head, body, kind=kind), kind="scrolls")


class Series(NamedTuple):
    name: str
    values: Sequence[float] | Array  # from 0 to 1; NaN leaves a point out


class _Frame(NamedTuple):
    width: int
    height: int
    low: float
    high: float
    top: float = 1.0

    def x(self, value: float) -> float:
        return 40 + (self.width - 54) * (value - self.low) / (self.high - self.low or 1)

    def y(self, value: float) -> float:
        return 8 + (self.height - 46) * (1 - value / self.top)

    def drawn(self, title: str, axis: str, ticks: Iterable[float], marks: Iterable[Html], *below: Html) -> Html:
        parts = []
        for share in (0, 0.25, 0.5, 0.75, 1) if self.height > 160 else (0, 0.5, 1):
            y = self.y(share * self.top)
            parts.append(tag("line", x1=40, x2=self.width - 14, y1=y, y2=y, kind="grid"))
            parts.append(tag("text", f"{share * self.top:.0%}", x=35, y=y + 4, text_anchor="end"))
        parts += [tag("text", tick, x=self.x(tick), y=self.height - 22, text_anchor="middle") for tick in ticks]
        parts.append(tag("text", axis, x=self.width / 2 + 13, y=self.height - 5, text_anchor="middle"))
        picture = tag("svg", *parts, *marks, viewBox=f"0 0 {self.width} {self.height}", role="img", aria_label=title)
        return tag(
            "figure", tag("figcaption", _short(title, 30 if self.width < 300 else 50), title=title), picture, *below
        )


def legend(names: Iterable[str]) -> Html:
    return tag("p", *(tag("span", name, kind=f"s{place}") for place, name in enumerate(names)), kind="legend")


def lines(
    title: str, axis: str, xs: Sequence[float], series: Sequence[Series], mark: float | None = None, small: bool = False
) -> Html:
    """`mark` is a place on the horizontal axis to point out. A small chart has no dots and no legend of its own."""
    frame = _Frame(*((230, 150) if small else (350, 230)), xs[0], xs[-1])
    marks = []
    if mark is not None:
        marks.append(tag("line", x1=frame.x(mark), x2=frame.x(mark), y1=frame.y(0), y2=frame.y(1), kind="mark"))
    for place, (name, values) in enumerate(series):
        points = [(frame.x(x), frame.y(y), y) for x, y in zip(xs, values, strict=True) if not math.isnan(y)]
        path = tag("polyline", points=" ".join(f"{x:.1f},{y:.1f}" for x, y, _ in points))
        dots = [tag("circle", tag("title", f"{name}: {value:.1%}"), cx=x, cy=y, r=3) for x, y, value in points]
        marks.append(tag("g", path, *([] if small else dots), kind=f"s{place}"))
    ticks = xs[:: math.ceil(len(xs) / 10) if len(xs) < 30 else len(xs) // 4]
    return frame.drawn(title, axis, ticks, marks, *([] if small else [legend(one.name for one in series)]))


def histogram(title: str, axis: str, counts: Array) -> Html:
    """`counts[n]` documents have the value n."""
    shares = (counts / counts.sum()).tolist()
    frame = _Frame(350, 230, -0.5, len(shares) - 0.5, math.ceil(max(shares) * 25) / 25)
    width = 0.85 * (frame.x(1) - frame.x(0))
    bars = [
        tag(
            "rect",
            tag("title", f"{value}: {share:.1%}"),
            x=frame.x(value) - width / 2,
            y=frame.y(share),
            width=width,
            height=frame.y(0) - frame.y(share),
            kind="s0",
        )
        for value, share in enumerate(shares)
    ]
    return frame.drawn(title, axis, range(0, len(shares), math.ceil(len(shares) / 11)), bars)


def heat_map(names: Sequence[str], values: Array) -> Html:
    """Shares from 0 to 1 in a square table. The lower, the darker."""

    def cell(row: int, column: int) -> Html:
        if math.isnan(value := float(values[row, column])):
            return tag("td", kind="none")
        about = f"{names[row]} against {names[column]}: {value:.2f}"
        return tag("td", round(100 * value), title=about, kind=f"h{min(5, (100 - round(100 * value)) // 6)}")

    places = range(len(names))
    head = tag("tr", tag("th"), *(tag("th", place + 1, title=names[place]) for place in places))
    rows = [
        tag(
            "tr",
            tag("th", f"{_short(names[row], 36)}  {row + 1}", title=names[row]),
            *(cell(row, column) for column in places),
        )
        for row in places
    ]
    return tag("div", tag("table", tag("thead", head), tag("tbody", *rows), kind="heat"), kind="scrolls")
