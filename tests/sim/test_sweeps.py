"""Comparing recipes, and the table, CSV and plot that come of it."""

import csv
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure

from p2pwild.cli import main
from p2pwild.errors import UsageError
from p2pwild.sim import Recipe, compare, plot

GUIDE = Path(__file__).parents[2] / "p2pwild" / "manual" / "simulator.md"
QUICK = ["compare", "--schemes", "threshold", "--games", "1", "--jobs", "1"]


def elements(path, tag):
    return ElementTree.parse(path).findall(f".//{{*}}{tag}")


@pytest.fixture
def drawn(monkeypatch):
    """The points of each line of the plots that are saved."""
    found, save = [], Figure.savefig

    def noting(figure, path):
        found.extend([*map(tuple, line.get_xydata())] for line in figure.axes[0].lines)
        save(figure, path)

    monkeypatch.setattr(Figure, "savefig", noting)
    return found


def test_a_sweep_gives_the_same_figures_in_its_table_csv_and_plot(tmp_path, capsys, drawn):
    table, picture = tmp_path / "out.csv", tmp_path / "out.svg"
    flags = ["--sweep", "delay=2,10ms", "--csv", str(table), "--plot", str(picture)]
    assert main([*QUICK, *flags]) == 0
    with table.open(newline="", encoding="utf-8") as file:
        found = [(float(it["delay_ms"]), float(it["median_ms"])) for it in csv.DictReader(file)]
    # Three blocks, of three one-way delays each.
    assert found == [(2, pytest.approx(18, rel=0.15)), (10, pytest.approx(90, rel=0.15))]
    assert drawn == [found]
    lines = capsys.readouterr().out.splitlines()[2:]
    assert [line.split()[7:10:2] for line in lines] == [[f"{x:g}", f"{y:.0f}"] for x, y in found]


def test_two_sweeps_give_a_line_for_each_value_of_the_second(tmp_path, drawn):
    picture = tmp_path / "out.svg"
    flags = ["--sweep", "peers=2,3", "--sweep", "loss=0,1%", "--y", "messages_per_meet"]
    assert main([*QUICK, *flags, "--plot", str(picture)]) == 0
    assert {"loss % 0", "loss % 1", "messages a meet"} <= {
        t.text for t in elements(picture, "text")
    }
    (two, few), (three, more) = drawn[0]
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
        ("--sweep delay=1 --plot out.gif", "out.svg"),
        ("--sweep delay=1 --csv nowhere/out.csv", "does not exist"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_game(flags, says, capsys):
    assert main([*QUICK, *flags.split()]) == 2
    out, err = capsys.readouterr()
    assert not out and says in err and len(err.splitlines()) == 1


def test_a_plot_leaves_gaps_and_keeps_labels_as_text(tmp_path, drawn):
    path = tmp_path / "out.svg"
    plot(path, {"_<b>&$x$\x00\uffff": [(4, 40), (0, 0), (1, 10), (2, None)]}, x="]]>")
    assert [f"{y:g}" for _, y in drawn[0]] == ["0", "10", "nan", "40"]
    assert {"_<b>&$x$", "]]>"} <= {text.text for text in elements(path, "text")}


@pytest.mark.parametrize(("name", "start"), [("out.png", b"\x89PNG"), ("out.pdf", b"%PDF")])
def test_a_plots_name_says_its_format(tmp_path, name, start):
    plot(tmp_path / name, {"a": [(1, 2)]})
    assert (tmp_path / name).read_bytes().startswith(start)


def test_without_matplotlib_a_plot_says_how_to_get_it(monkeypatch, capsys):
    monkeypatch.setattr("p2pwild.runs.plots.find_spec", lambda _: None)
    assert main([*QUICK, "--sweep", "delay=1", "--plot", "out.svg"]) == 2
    assert ".[plots]" in capsys.readouterr().err


@pytest.mark.parametrize("lines", [{}, {"a": [1, 2]}, {"a": [(1, float("inf"))]}, [(1, 2)]])
def test_a_plot_of_something_else_is_refused(tmp_path, lines):
    with pytest.raises(UsageError):
        plot(tmp_path / "out.svg", lines)


def test_the_guides_python_runs(tmp_path, monkeypatch, drawn):
    monkeypatch.chdir(tmp_path)
    for code in re.findall(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL):
        exec(code.replace("games=3", "games=1"), {})
    lengths = [y for _, y in drawn[0]]
    assert lengths[0] < lengths[2] and (tmp_path / "crash.trace").exists()
