"""Plots, as SVG, PNG or PDF. Matplotlib is an optional extra, so it is imported late."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from p2pwild.errors import UsageError
from p2pwild.rules.text import tidy
from p2pwild.runs.standings import CONFIDENCE, RankingRow

MAX_LINES = 24  # as many as there are colours and dashes to tell apart
MAX_LABEL_CHARS = 90

_DASHES = ("-", "--", ":", "-.")
_STYLE: Any = {"svg.fonttype": "none", "text.parse_math": False}  # a name stays text

_Point = tuple[float, float | None]


def check_plot(path: Path) -> None:
    """Before any game, since finding out after them all would be too late."""
    if path.suffix.lower() not in (".svg", ".png", ".pdf"):
        raise UsageError(f"a plot is an SVG, PNG or PDF file, so call it {path.stem}.svg")
    if not find_spec("matplotlib"):
        raise UsageError('a plot needs Matplotlib: pip install ".[plots]" in a clone of p2pwild')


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
    points = [_checked(name, line) for name, line in lines.items()]
    if not 0 < len(points) <= MAX_LINES:
        raise UsageError(f"a plot takes 1 to {MAX_LINES} lines, and this has {len(points)}")
    with _axes(Path(path), 4.5 + len(points) / 4, x, y, title) as axes:
        drawn = [
            axes.plot([x for x, _ in it], [y for _, y in it], f"o{_DASHES[n % len(_DASHES)]}")[0]
            for n, it in enumerate(points)
        ]
        axes.update_datalim([(0, 0)])
        axes.figure.legend(drawn, list(map(_label, lines)), loc="outside lower left")


def plot_ranking(path: Path, rows: Sequence[RankingRow], fair_share: float, title: str) -> None:
    """A bar for each win rate, with its interval as a whisker, and a line at the fair share."""
    caption = f"Share of games won, with {CONFIDENCE:.0%} intervals; the dashes are a fair share"
    whiskers = [
        [max(0, it.win_rate - it.low) for it in rows],
        [max(0, it.high - it.win_rate) for it in rows],
    ]
    with _axes(path, 1.5 + len(rows) / 2.5, caption, "", title) as axes:
        bars = axes.barh(range(len(rows)), [it.win_rate for it in rows], xerr=whiskers, capsize=4)
        axes.set_yticks(range(len(rows)), [_label(it.strategy) for it in rows])
        axes.bar_label(bars, [f"{it.win_rate:.1%}" for it in rows], padding=4)
        axes.axvline(fair_share, color="firebrick", linestyle="--")
        axes.xaxis.set_major_formatter("{x:.0%}")
        axes.margins(x=0.12)
        axes.invert_yaxis()


@contextmanager
def _axes(path: Path, height: float, x: str, y: str, title: str) -> Iterator[Any]:
    check_plot(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_STYLE):
        figure = Figure((8, height), layout="constrained")
        yield figure.add_subplot(xlabel=_label(x), ylabel=_label(y), title=_label(title))
        try:
            figure.savefig(path)
        except OSError as error:
            raise UsageError(f"cannot write {path}: {error.strerror}") from None


def _label(text: str) -> str:
    return tidy(str(text), MAX_LABEL_CHARS)


def _checked(name: str, line: Iterable[_Point]) -> list[_Point]:
    try:
        points = [(float(x), None if y is None else float(y)) for x, y in line]
        if all(math.isfinite(x) and math.isfinite(y or 0) for x, y in points):
            return sorted(points, key=lambda point: point[0])
    except (TypeError, ValueError):
        pass
    raise UsageError(f"the line {name!r} must be a list of (x, y) pairs of finite numbers")
