"""A line plot as an SVG file, with axes that start at zero and a legend."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from xml.etree import ElementTree

from p2pwild.errors import UsageError
from p2pwild.rules.text import tidy

MAX_LINES = 24  # as many as there are colours and dashes to tell apart
MAX_LABEL_CHARS = 90
MAX_STEPS = 8  # between an axis's ticks
WIDTH, LEFT, RIGHT, TOP, BOTTOM, LEGEND_ROW = 720, 76, 690, 44, 364, 20

_COLOURS = ("#1565a7", "#c8500a", "#1b7f4f", "#9a3f96", "#77611a", "#333333")
_DASHES = ("none", "8 5", "2 4", "10 4 2 4")

_Point = tuple[float, float | None]


def plot(
    path: str | Path,
    lines: Mapping[str, Iterable[_Point]],
    x: str = "",
    y: str = "",
    title: str = "",
) -> None:
    """Draw each named list of (x, y) points as a line. A y of None leaves a gap."""
    if not isinstance(lines, Mapping):
        raise UsageError("give a plot its lines by name, as in {'mine': [(1, 5), (2, 7)]}")
    points = {name: _checked(name, line) for name, line in lines.items()}
    if not 0 < len(points) <= MAX_LINES:
        raise UsageError(f"a plot takes 1 to {MAX_LINES} lines, and this has {len(points)}")
    every = [point for line in points.values() for point in line]
    drawing = _Drawing([at for at, _ in every], [v for _, v in every if v is not None], len(points))
    drawing.frame(x, y, title)
    for number, (name, line) in enumerate(points.items()):
        drawing.line(number, name, line)
    try:
        ElementTree.ElementTree(drawing.svg).write(path, "utf-8", xml_declaration=True)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def _checked(name: str, line: Iterable[_Point]) -> list[_Point]:
    try:
        points = [(float(x), None if y is None else float(y)) for x, y in line]
        if all(math.isfinite(x) and math.isfinite(y or 0) for x, y in points):
            return sorted(points, key=lambda point: point[0])
    except (TypeError, ValueError):
        pass
    raise UsageError(f"the line {name!r} must be a list of (x, y) pairs of finite numbers")


def ticks(values: Sequence[float]) -> list[float]:
    """Round numbers, evenly spaced, that span the values and zero."""
    low, high = min([0.0, *values]), max([0.0, *values])
    high = high if high > low else 1.0
    powers = count(math.floor(math.log10(high - low)) - 1)
    steps = (first * 10.0**power for power in powers for first in (1, 2, 5))
    step = next(it for it in steps if (high - low) / it <= MAX_STEPS)
    first, last = math.floor(round(low / step, 9)), math.ceil(round(high / step, 9))
    return [number * step for number in range(first, last + 1)]


class _Drawing:
    """Owns the SVG element, and the scales of its two axes."""

    def __init__(self, xs: Sequence[float], ys: Sequence[float], lines: int) -> None:
        self._xs, self._ys = ticks(xs), ticks(ys)
        height = BOTTOM + 62 + LEGEND_ROW * lines
        self.svg = ElementTree.Element(
            "svg",
            {"font-family": "sans-serif", "font-size": "13", "viewBox": f"0 0 {WIDTH} {height}"},
            xmlns="http://www.w3.org/2000/svg",
            width=str(WIDTH),
            height=str(height),
        )

    def frame(self, x: str, y: str, title: str) -> None:
        add, middle = self._add, (TOP + BOTTOM) / 2
        add("title", title or f"{y} against {x}")
        add("rect", width="100%", height="100%", fill="white")
        add("text", title, x=LEFT, y=24, font_size=15, font_weight="bold")
        for value in self._ys:
            at = self._y(value)
            add("path", d=f"M{LEFT} {at}H{RIGHT}", stroke="#ddd" if value else "#555")
            add("text", f"{value:g}", x=LEFT - 8, y=at + 4, text_anchor="end")
        for value in self._xs:
            add("path", d=f"M{self._x(value)} {BOTTOM}v5", stroke="#555")
            add("text", f"{value:g}", x=self._x(value), y=BOTTOM + 20, text_anchor="middle")
        add("text", x, x=(LEFT + RIGHT) / 2, y=BOTTOM + 42, text_anchor="middle")
        add("text", y, transform=f"translate(18 {middle}) rotate(-90)", text_anchor="middle")

    def line(self, number: int, name: str, points: Sequence[_Point]) -> None:
        colour = _COLOURS[number % len(_COLOURS)]
        dashes = _DASHES[(number + number // 12) % len(_DASHES)]  # lines may coincide
        path, pen = "", "M"
        for x, y in points:
            if y is not None:
                path += f"{pen}{self._x(x)} {self._y(y)}"
                dot = self._add("circle", cx=self._x(x), cy=self._y(y), r=3.5, fill=colour)
                ElementTree.SubElement(dot, "title").text = f"{x:g}, {y:g}"
            pen = "M" if y is None else "L"
        row = BOTTOM + 62 + LEGEND_ROW * number
        for d in filter(None, (path, f"M{LEFT} {row}h36")):
            self._add(
                "path", d=d, fill="none", stroke=colour, stroke_width=2, stroke_dasharray=dashes
            )
        self._add("text", name, x=LEFT + 44, y=row + 4)

    def _x(self, value: float) -> float:
        return round(
            LEFT + (RIGHT - LEFT) * (value - self._xs[0]) / (self._xs[-1] - self._xs[0]), 1
        )

    def _y(self, value: float) -> float:
        part = (value - self._ys[0]) / (self._ys[-1] - self._ys[0])
        return round(BOTTOM - (BOTTOM - TOP) * part, 1)

    def _add(self, tag: str, text: str = "", **attributes: object) -> ElementTree.Element:
        named = {key.replace("_", "-"): str(value) for key, value in attributes.items()}
        element = ElementTree.SubElement(self.svg, tag, named)
        element.text = tidy(str(text), MAX_LABEL_CHARS)
        return element
