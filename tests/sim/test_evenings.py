"""Simulated evenings, and that their referee notices what it is there for."""

import pytest

from p2pwild.cli import main
from p2pwild.evening import scorebook
from p2pwild.lobby.lobby import Lobby
from p2pwild.sim.evenings import party
from p2pwild.sim.evenings.run import EveningRun, report
from p2pwild.sim.games.scenario import Scenario
from p2pwild.sim.mistakes import Broken
from p2pwild.views import next_step


def evening_of(laptops):
    return EveningRun(Scenario(0, (1,) * laptops))


@pytest.mark.parametrize("seed", range(3))
def test_an_evening_keeps_its_totals_one_roster_and_a_way_forward(seed):
    found = report(seed)
    assert found.failure is None and found.games > 1


def test_a_game_that_is_counted_twice_is_caught(monkeypatch):
    add = scorebook.add
    monkeypatch.setattr(scorebook, "add", lambda player, more: add(add(player, more), more))
    with pytest.raises(Broken, match="True totals"):
        evening_of(2).play_a_game()


def test_rules_that_do_not_spread_are_caught(monkeypatch):
    monkeypatch.setattr(Lobby, "_adopt_options", lambda _: None)
    evening = evening_of(2)
    evening.step(evening.party.rules_change, 0)
    with pytest.raises(Broken, match="different rules"):
        evening.settle()


def test_a_screen_with_no_way_forward_is_caught_and_the_command_replays_it(monkeypatch, capsys):
    monkeypatch.setattr(next_step, "_waiting", lambda *_: None)
    monkeypatch.setattr(party, "choose", lambda *_: None)
    assert main(["simulate", "--evenings", "1", "--seed", "7"]) == 1
    problem, command, *_ = capsys.readouterr().err.splitlines()
    assert problem.endswith("is not told what the game waits for")
    assert main(command.split()[1:]) == 1 and problem in capsys.readouterr().err


def test_people_who_can_never_start_a_game_are_caught(monkeypatch):
    monkeypatch.setattr(Lobby, "agree", lambda _: None)
    with pytest.raises(Broken, match="no game finished"):
        evening_of(2).play_a_game()


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="new-evening")
def test_one_laptops_new_evening_leaves_the_totals_on_the_others():
    evening = evening_of(2)
    evening.play_a_game()
    evening.party.playing = False
    evening.step(evening.party.laptop_leaves, 1, 5)
    evening.step(evening.party.new_evening, 1, 1)
    evening.step(evening.party.laptop_joins, 1, 5)
    assert "new-evening" not in evening.expected
