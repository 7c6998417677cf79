"""A tournament's ranking as a table, as CSV and as a plot."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from math import ceil
from xml.etree.ElementTree import Element, SubElement, tostring

from msgspec.structs import asdict

from p2pwild.rules.text import tidy
from p2pwild.runs.standings import CONFIDENCE, RankingRow
from p2pwild.runs.tournament import Plan

MAX_LABEL_CHARS = 200
EVEN_ENOUGH = 0.9  # the fewest games that an entrant played, as a share of the most
_ROW, _TOP, _PLOT_WIDTH, _CHAR_WIDTH = 34, 64, 420, 8
_HEAD_TO_HEAD_KEY = "Head to head: how often each scored more than another at the same table"
_PEOPLE_KEY = (
    "of a bot's: the person's meets, as a share of the average bot's\n"
    "bots in: the share of all the table's meets that had a bot in them"
)


def title(plan: Plan) -> str:
    fair = f"a fair share is {1 / plan.players:.1%}"
    return f"{plan.games} games of {plan.players} seats from seed {plan.seed}; {fair}"


def _label(row: RankingRow) -> str:
    return tidy(row.strategy, MAX_LABEL_CHARS)


def as_table(plan: Plan, rows: Sequence[RankingRow]) -> str:
    columns = {
        "games": [str(row.games) for row in rows],
        "wins": [f"{row.win_rate:.1%}" for row in rows],
        f"{CONFIDENCE:.0%} interval": [f"{row.low:.1%} - {row.high:5.1%}" for row in rows],
        "x fair": [f"{row.fair_shares:.2f}" for row in rows],
        "score": [f"{row.mean_score:.2f}" for row in rows],
    }
    if plan.options.deck:
        columns["Objective met"] = [_percent(row.objective_rate) for row in rows]
    if plan.people_s:
        columns["meets"] = [f"{row.mean_meets:.1f}" for row in rows]
        columns["of a bot's"] = [_percent(row.meets_ratio) for row in rows]
        columns["bots in"] = [_percent(row.bots_in) for row in rows]
    lines = [title(plan), "", *_grid(rows, columns)]
    if plan.people_s:
        lines += ["", _PEOPLE_KEY]
    elif len(rows) > 1:
        lines += ["", _HEAD_TO_HEAD_KEY, "", *_head_to_head(rows)]
    if notes := list(_notes(plan, rows)):
        lines += ["", *notes]
    return "\n".join(lines)


def _head_to_head(rows: Sequence[RankingRow]) -> list[str]:
    columns = {}
    for rival in rows:
        results = [row.against.get(rival.strategy) for row in rows]
        columns[f"vs {rival.rank}"] = [_percent(it.ahead_rate if it else None) for it in results]
    return _grid(rows, columns)


def _grid(rows: Sequence[RankingRow], columns: Mapping[str, list[str]]) -> list[str]:
    """A line of headings, then each row's rank, its name and its cell of each column."""
    names = ["    strategy", *(f"{row.rank:2}  {_label(row)}" for row in rows)]
    lines = [name.ljust(max(map(len, names))) for name in names]
    for heading, cells in columns.items():
        width = 2 + max(map(len, [heading, *cells]))
        lines = [line + it.rjust(width) for line, it in zip(lines, [heading, *cells], strict=True)]
    return lines


def _percent(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.0%}"


def unplayed(plan: Plan, rows: Sequence[RankingRow]) -> list[str]:
    """Those who got no seat, in a short tournament."""
    return [name for name in plan.rows if all(row.strategy != name for row in rows)]


def _notes(plan: Plan, rows: Sequence[RankingRow]) -> Iterator[str]:
    absent, games = unplayed(plan, rows), [row.games for row in rows]
    yield from (f"{tidy(name, MAX_LABEL_CHARS)}: played no game" for name in absent)
    if absent or min(games) < EVEN_ENOUGH * max(games):
        yield f"Entrants take turns at the table: all play equally in every {plan.cycle} games"
    for row in rows:
        if row.unfinished:
            yield f"{_label(row)}: {row.unfinished} games stalled, and were adjourned"
        if row.refused and row.strategy in (*plan.files, *plan.programs):
            yield f"{_label(row)}: {row.refused} moves were refused"


def as_csv(rows: Sequence[RankingRow]) -> str:
    text = io.StringIO()
    fields = [name for name in RankingRow.__struct_fields__ if name != "against"]
    writer = csv.DictWriter(text, fields, extrasaction="ignore")
    writer.writeheader()
    for row in rows:
        label = _label(row)
        # A spreadsheet would run a file's name that starts like a formula.
        safe = f"'{label}" if label.startswith(("=", "+", "-", "@")) else label
        writer.writerow(asdict(row) | {"strategy": safe})
    return text.getvalue()


def as_svg(plan: Plan, rows: Sequence[RankingRow]) -> str:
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
