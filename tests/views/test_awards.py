"""The finale's awards, the hall of fame and the list of past games, from games written out."""

import os

from p2pwild.evening.played import Entrant, Played, Shown, standings
from p2pwild.i18n import Words
from p2pwild.rules.charter import Player, Tally
from p2pwild.storage import archive
from p2pwild.views.awards import awards, nemeses
from p2pwild.views.fame import hall_of_fame
from tests.rules.plain import F, K, M, S, W

ANA, BO, CY = range(3)
WORDS = Words("en")


def game(tag, winner, *meets, names=("Ana", "Bo", "Cy")):
    """Each meet is two seats, their call and their cards."""
    entrants = tuple(
        Entrant(bytes([n]) * 32, Player("owner", name, n, kind, Tally(1, n == winner, 5 + n, 4, n)))
        for n, name in enumerate(names)
        for kind in ["bot" if name == "Taco" else "person"]
    )
    shown = tuple(Shown((a, b), call, (x, y)) for a, b, call, x, y in meets)
    return Played(bytes([tag]) * 8, entrants, shown)


def given(*games):
    return {
        it.kind: f"{it.player.name}: {WORDS.note(it.why)}" for it in awards(games, standings(games))
    }


def test_each_award_goes_to_whoever_earned_it_over_the_whole_match():
    first = game(1, ANA, (ANA, BO, S, M, S), (BO, CY, W, W, W), (ANA, BO, K, W, K))
    second = game(2, CY, (BO, CY, W, F, S), (ANA, CY, W, F, S), (ANA, BO, M, K, K))
    assert given(first, second) == {
        "liar": "Ana: Bluffed in 4 of 4 meets.",
        "trusting": "Bo: Told the truth, and was eaten for it 2 times.",
        "double_cross": "Cy: Mated with Bo, then saw the hunt coming, and ate the hunter.",
    }
    foes = nemeses([first, second], standings([first, second]))
    told = {it.player.name: (it.by and it.by.name, it.times) for it in foes}
    assert told == {"Ana": ("Cy", 1), "Bo": ("Ana", 2), "Cy": (None, 0)}


def test_an_award_that_nobody_earned_is_not_given():
    assert given(game(1, ANA)) == {}
    assert given(game(1, ANA, (ANA, BO, S, S, S))) == {
        "trusting": "Ana: Told the truth once, and lived."
    }


def test_the_hall_of_fame_knows_people_under_any_name_and_counts_a_game_once():
    once = game(1, BO, (ANA, BO, S, M, S))
    later = game(2, CY, (ANA, CY, S, S, M), (BO, CY, S, S, M), names=("bo", "Di", "Taco"))
    fame = hall_of_fame([later, once, once])
    assert [(it.name, it.tally.wins, it.tally.games) for it in fame.players] == [
        ("Di", 1, 2),
        ("bo", 0, 2),
        ("Cy", 0, 1),
    ]
    assert [WORDS.note(it) for it in fame.feats] == [
        "Best game: Cy, with 7.",
        "Most meals: bo, with 1.",
        "Most bluffs: bo, with 8.",
    ]


def test_games_are_one_evening_until_six_hours_pass_without_one(tmp_path):
    hours = [20, 23, 28, 35, 44]
    for hour in hours:
        (tmp_path / f"{hour}.jsonl").touch()
        os.utime(tmp_path / f"{hour}.jsonl", (3600 * hour, 3600 * hour))
    assert [it.evening / 3600 for it in archive.listing(tmp_path)] == [44, 35, 20, 20, 20]
    assert [it.evening / 3600 for it in archive.listing(tmp_path, skip=2)] == [20, 20, 20]
