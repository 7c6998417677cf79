"""Comparing recipes, and the table, CSV and plot that come of it."""

import csv
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from p2pwild.cli import main
from p2pwild.errors import UsageError
from p2pwild.runs.plots import ticks
from p2pwild.sim import Recipe, compare, plot

GUIDE = Path(__file__).parents[2] / "p2pwild" / "manual" / "simulator.md"
QUICK = ["compare", "--schemes", "threshold", "--games", "1", "--jobs", "1"]


def elements(path, tag):
    return ElementTree.parse(path).findall(f".//{{*}}{tag}")


def points(path):
    return [dot[0].text for dot in elements(path, "circle")]


def test_a_sweep_gives_the_same_figures_in_its_table_csv_and_plot(tmp_path, capsys):
    table, picture = tmp_path / "out.csv", tmp_path / "out.svg"
    flags = ["--sweep", "delay=2,10ms", "--csv", str(table), "--plot", str(picture)]
    assert main([*QUICK, *flags]) == 0
    with table.open(newline="", encoding="utf-8") as file:
        found = [(float(it["delay_ms"]), float(it["median_ms"])) for it in csv.DictReader(file)]
    # Three blocks, of three one-way delays each.
    assert found == [(2, pytest.approx(18, rel=0.15)), (10, pytest.approx(90, rel=0.15))]
    assert points(picture) == [f"{x:g}, {y:g}" for x, y in found]
    lines = capsys.readouterr().out.splitlines()[2:]
    assert [line.split()[7:10:2] for line in lines] == [[f"{x:g}", f"{y:.0f}"] for x, y in found]


def test_two_sweeps_give_a_line_for_each_value_of_the_second(tmp_path):
    picture = tmp_path / "out.svg"
    flags = ["--sweep", "peers=2,3", "--sweep", "loss=0,1%", "--y", "messages_per_meet"]
    assert main([*QUICK, *flags, "--plot", str(picture)]) == 0
    assert {"loss % 0", "loss % 1", "messages a meet"} <= {
        t.text for t in elements(picture, "text")
    }
    (two, few), (three, more) = (map(float, it.split(",")) for it in points(picture)[:2])
    assert (two, three) == (2, 3) and few < more


def test_a_network_that_lets_no_game_begin_gives_no_figures():
    (row,) = compare([Recipe(2, "none", calm=True, loss="100%")], games=1)
    assert (row.unfinished, row.broken, row.median_ms, row.bytes_per_meet) == (1, 0, None, None)


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--sweep speed=1", "one of delay, jitter, loss, peers"),
        ("--sweep delay=2,,3", "not a time"),
        ("--sweep loss=0,5", "write 5% or 0.05"),
        ("--sweep peers=1", "from 2 to 8"),
        ("--sweep delay=1 --sweep delay=2", "one --sweep"),
        ("--sweep delay=1 --delay 2", "one --sweep"),
        ("--plot out.svg", "needs a sweep"),
        ("--sweep delay=1 --plot out.png", "out.svg"),
        ("--sweep delay=1 --csv nowhere/out.csv", "does not exist"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_game(flags, says, capsys):
    assert main([*QUICK, *flags.split()]) == 2
    out, err = capsys.readouterr()
    assert not out and says in err and len(err.splitlines()) == 1


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([2, 50], [0, 10, 20, 30, 40, 50]),
        ([0.3], [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3]),
        ([-6.7, 1], [-7, -6, -5, -4, -3, -2, -1, 0, 1]),
        ([], [0, 0.2, 0.4, 0.6, 0.8, 1]),
    ],
)
def test_an_axis_spans_its_values_and_zero_in_round_steps(values, expected):
    assert ticks(values) == pytest.approx(expected)


def test_a_plot_is_to_scale_leaves_gaps_and_keeps_labels_as_text(tmp_path):
    path = tmp_path / "out.svg"
    plot(path, {"<b>&\x00": [(4, 40), (0, 0), (1, 10), (2, None)]}, x="]]>")
    start, near, far = ((float(d.get("cx")), float(d.get("cy"))) for d in elements(path, "circle"))
    for axis, sign in enumerate((1, -1)):
        assert sign * (far[axis] - start[axis]) == pytest.approx(4 * abs(near[axis] - start[axis]))
    assert re.sub("[^ML]", "", elements(path, "path")[-2].get("d")) == "MLM"
    assert {"<b>&", "]]>"} <= {text.text for text in elements(path, "text")}


@pytest.mark.parametrize("lines", [{}, {"a": [1, 2]}, {"a": [(1, float("inf"))]}, [(1, 2)]])
def test_a_plot_of_something_else_is_refused(tmp_path, lines):
    with pytest.raises(UsageError):
        plot(tmp_path / "out.svg", lines)


def test_the_guides_python_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in re.findall(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL):
        exec(code.replace("games=3", "games=1"), {})
    lengths = [float(point.split(",")[1]) for point in points(tmp_path / "outage.svg")]
    assert lengths[0] < lengths[2] and (tmp_path / "crash.trace").exists()
