"""A tournament's ranking as a table, as CSV and as a plot."""

import csv
import io
from collections.abc import Sequence
from math import ceil
from xml.etree.ElementTree import Element, SubElement, tostring

from msgspec.structs import astuple, replace

from p2pwild.bots.tournament import CONFIDENCE, Plan, Standing
from p2pwild.rules.text import tidy

MAX_LABEL_CHARS = 200
_ROW, _TOP, _PLOT_WIDTH, _CHAR_WIDTH = 34, 64, 420, 8


def title(plan: Plan) -> str:
    fair = f"a fair share is {1 / plan.players:.1%}"
    return f"{plan.games} games of {plan.players} seats from seed {plan.seed}; {fair}"


def _label(row: Standing) -> str:
    return tidy(row.strategy, MAX_LABEL_CHARS)


def as_table(plan: Plan, rows: Sequence[Standing]) -> str:
    width = max(len("strategy"), *(len(_label(row)) for row in rows))
    interval = f"{CONFIDENCE:.0%} interval"
    lines = [
        title(plan),
        "",
        f"    {'strategy':{width}}    games    wins  {interval:>15}  x fair  score",
    ]
    for row in rows:
        bounds = f"{row.low:.1%} - {row.high:5.1%}"
        lines.append(
            f"{row.rank:2}  {_label(row):{width}}  {row.games:7}  {row.win_rate:6.1%}  {bounds:>15}"
            f"  {row.fair_shares:6.2f}  {row.mean_score:5.2f}"
        )
    for row in rows:
        if row.unfinished:
            lines.append(f"{_label(row)}: {row.unfinished} games stalled, and were adjourned")
        if row.refused and row.strategy in plan.files:
            lines.append(f"{_label(row)}: {row.refused} moves were refused")
    return "\n".join(lines)


def as_csv(rows: Sequence[Standing]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(Standing.__struct_fields__)
    for row in rows:
        label = _label(row)
        # A spreadsheet would run a file's name that starts like a formula.
        safe = f"'{label}" if label.startswith(("=", "+", "-", "@")) else label
        writer.writerow(astuple(replace(row, strategy=safe)))
    return text.getvalue()


def as_svg(plan: Plan, rows: Sequence[Standing]) -> str:
    """A bar for each win rate, with its interval as a whisker, and a line at the fair share."""
    left = 24 + _CHAR_WIDTH * max(len(_label(row)) for row in rows)
    bottom = _TOP + _ROW * len(rows)
    width, height = left + _PLOT_WIDTH + 90, bottom + 56
    tenths = max(ceil(10 * max(1 / plan.players, *(row.high for row in rows))), 1)
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}")
    svg.attrib |= {
        "width": str(width),
        "height": str(height),
        "font-family": "sans-serif",
        "font-size": "13",
    }

    def add(tag: str, text: str | None = None, **attributes: float | str) -> None:
        named = {
            name.replace("_", "-"): value if isinstance(value, str) else f"{value:.1f}"
            for name, value in attributes.items()
        }
        SubElement(svg, tag, named).text = text

    def across(rate: float) -> float:
        return left + _PLOT_WIDTH * rate * 10 / tenths

    add("title", title(plan))
    add("rect", width=width, height=height, fill="white")
    add("text", title(plan), x=12, y=26, font_weight="bold")
    for tenth in range(tenths + 1):
        x = across(tenth / 10)
        add("line", x1=x, x2=x, y1=_TOP, y2=bottom, stroke="#ddd")
        add("text", f"{tenth / 10:.0%}", x=x, y=bottom + 18, text_anchor="middle")
    for place, row in enumerate(rows):
        y, low, high = _TOP + _ROW * (place + 0.5), across(row.low), across(row.high)
        add("text", _label(row), x=left - 8, y=y + 4, text_anchor="end")
        add("rect", x=left, y=y - 11, width=across(row.win_rate) - left, height=22, fill="#7fb8a4")
        add("path", d=f"M{low:.1f} {y - 5}v10m0 -5H{high:.1f}m0 -5v10", stroke="black", fill="none")
        add("text", f"{row.win_rate:.1%}", x=width - 16, y=y + 4, text_anchor="end")
    fair = across(1 / plan.players)
    add("line", x1=fair, x2=fair, y1=_TOP - 6, y2=bottom, stroke="#a33", stroke_dasharray="5 3")
    add("text", "fair share", x=fair, y=_TOP - 11, text_anchor="middle", fill="#a33")
    caption = f"Share of games won, with {CONFIDENCE:.0%} confidence intervals"
    add("text", caption, x=left + _PLOT_WIDTH / 2, y=bottom + 42, text_anchor="middle")
    return tostring(svg, encoding="unicode") + "\n"
