"""The laboratory's guide: its examples run as it says, and its tables name what is there."""

import json
import re
from pathlib import Path
from typing import get_args

import pytest

from p2pwild import sim
from p2pwild.cli import main
from p2pwild.sim.cheats.cheat import VERDICTS
from p2pwild.sim.cheats.exploits import Limit
from tests.cli.shell import run

PAGE = (Path(sim.__file__).parents[1] / "manual" / "laboratory.md").read_text(encoding="utf-8")
NAMED = set(re.findall(r"\w[\w-]*", " ".join(re.findall(r"`([^`\n]+)`", PAGE))))


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command beside the guide's files, and gives its status, output and errors."""
    for name, code in re.findall(r"as `(\w+\.py)`:\n\n```python\n(.*?)```", PAGE, re.S):
        (tmp_path / name).write_text(code, encoding="utf-8")
    monkeypatch.chdir(tmp_path)

    def call(line):
        words = [str(tmp_path / it) if it.endswith(".py") else it for it in line.split()]
        return main(words), *capsys.readouterr()

    return call


def test_everything_that_a_cheat_or_scheme_is_handed_is_named():
    offered = {name for kind in (sim.Cheat, sim.Reveal) for name in vars(kind) if name[0] != "_"}
    shapes = {*get_args(sim.bodies.Body), *get_args(sim.Message), sim.Block} - {sim.OrderMessage}
    fields = {name for it in shapes for name in (it.__name__, *it.__struct_fields__)}
    words = {*VERDICTS, *get_args(Limit), *sim.Context.__dataclass_fields__}
    assert (offered | fields | words) - NAMED == set()
    assert all(getattr(sim, it.__name__) is it for it in get_args(sim.Message))


def test_the_coalition_censors_and_its_gain_is_told(command):
    status, out, _ = command("simulate --calm --cheat boycott.py --network slow --json")
    told = json.loads(out)
    assert (status, told["limits"], told["surprises"]) == (0, {"censored": 1}, [])
    assert told["advantage"]["games"] == 1


def test_a_record_of_a_two_round_scheme_is_checked_with_its_file_only(command):
    played = command("simulate --calm --peers 2 --cheat none --reveal roll.py --record game.jsonl")
    assert played[0] == 0
    for name in ("verify", "replay"):
        assert command(f"{name} game.jsonl --reveal roll.py")[0] == 0
        status, _, err = command(f"{name} game.jsonl")
        assert status == 2 and "scheme 'roll'; give that with --reveal" in err
    told = command("verify game.jsonl --reveal roll.py")[1]
    assert "cannot judge" in told and "A cheat may see" not in told
    status, _, err = command("verify game.jsonl --reveal gradual")
    assert status == 2 and "'roll', not 'gradual'" in err
    lines = Path("game.jsonl").read_bytes().splitlines(keepends=True)
    Path("game.jsonl").write_bytes(b"".join(lines[:9] + lines[10:]))
    status, _, err = command("verify game.jsonl --reveal roll.py")
    assert status == 1 and "altered at line 10" in err


def test_a_leak_fails_the_command_and_the_weak_schemes_do_not(command):
    source = Path("umpire.py").read_text(encoding="utf-8")
    Path("partisan.py").write_text(source.replace("peer not in", "peer in"), encoding="utf-8")
    table = "simulate --calm --peers 3 --network slow --cheat none --reveal"
    status, _, err = command(f"{table} partisan.py")
    assert status == 1 and "BROKEN Secret: the scheme 'umpire' leaks" in err
    assert [command(f"{table} {scheme}")[0] for scheme in ("umpire.py", "classic")] == [0, 0]
    assert command("simulate --calm --peers 2 --cheat false-seed --reveal umpire.py")[0] == 0


def test_the_guides_attack_reads_a_scheme_that_the_referee_passes(command):
    table = "simulate --calm --peers 2 --network slow --reveal summed.py --cheat"
    assert command(f"{table} none")[0] == 0
    status, _, err = command(f"{table} summed.py")
    assert status == 1 and "crack() was right" in err


def test_the_demo_seats_every_cheat_and_points_out_a_surprise(command, tmp_path):
    Path("meek.py").write_text(Path("liar.py").read_text("utf-8").replace("false_card", "foul"))
    cheats = ("--cheat", "meek.py", "--cheat", "false-flip", "--players", "5")
    status, out, _ = run("demo", "--pace", "0", *cheats, cwd=tmp_path)
    assert status == 0 and "The verdict on Eli: it was expelled, with proof (false flip)" in out
    assert "meek declares 'foul', but its verdict was 'false_card'" in out


def test_the_demo_tells_a_cheats_error_as_its_own(command, tmp_path):
    Path("oops.py").write_text(Path("liar.py").read_text("utf-8").replace("attempts", "tries"))
    status, _, err = run(
        "demo", "--pace", "0", "--players", "2", "--cheat", "oops.py", cwd=tmp_path
    )
    assert status == 1 and err.startswith("p2pwild: the cheat 'oops' raised an error in act():")
