"""The rules and rulings about scores, and every built-in Objective at its threshold."""

import pytest

from p2pwild.rules.charter import COUNTERS
from p2pwild.rules.deck import built_in_deck
from p2pwild.rules.events import Earned
from p2pwild.rules.scoring import counters
from tests.rules.plain import Game, S

CARDS = {card.name: card for card in built_in_deck()}


def played(story, **options):
    """Seat 0's meets: each is its card, the other's, the call and the other's seat."""
    game = Game(**options)
    for meet in story.split():
        if meet == "discard":
            game.discard(0)
        else:
            game.meet(0, int(meet[3]), meet[:3])
    return game


# Each card's points, a game that just fulfils it, and games that just fail to.
THRESHOLDS = {
    "Romantic": (3, "SSS1 MMM2 SSS3", "SSS1 MMM2 FFS3"),
    "Free Spirit": (4, "SSS1 MMM1 KKK1", "SSS1 MMM2 SSS3 KMM1"),
    "Devoted": (3, "SSS1 MMM1", "SSS1 MMM2 KKK3 MSS1"),
    "Gentle": (4, "SSS1 MMM2 SMS3", "SSS1 SMS3", "SSS1 MMM2 MSS3"),
    "Apex": (3, "MSS1 SFF2 KMK3", "MSS1 SFF2 SMS3"),
    "Trickster": (2, "MSF1", "MSS1 MSM2 SFK3 SFM1", "MFF1", "SMF1 MKF2"),
    "Collector": (3, "MSS1 FWW2 KKK3", "MSS1 FWW2 SSS3"),
    "Specialist": (4, "MSS1 SFF2 SSS3", "MSS1 SFF2 MMM3"),
    "Survivor": (4, "MSS1 SSS2 MFF3 KKS1 WWW2", "MSS1 SSS2 MFF3 KKS1", "MFF1 " * 5 + "SMS2"),
    "Martyr": (4, "SMS1 FSF2 MKS3", "SMS1 FSF2 MSS3"),
    "Wallflower": (2, "MFF1 KKS2 SWS3", "MFF1 KKS2 SSS3"),
    "Night Owl": (3, "MFF1 MFF2 " * 5, "MFF1 MFF2 MFF3 " * 3, "MFF1 MFF2 MFF3 " * 3 + "discard"),
}


@pytest.mark.parametrize("name", CARDS)
def test_an_objective_scores_at_its_threshold_and_not_just_under(name):
    points, *stories = THRESHOLDS[name]
    earned = [played(story).result([CARDS[name]]).objectives[0] for story in stories]
    assert earned == [Earned(name, points)] + [Earned(name, 0)] * (len(stories) - 1)


def test_every_counter_is_one_that_a_deck_may_name_and_has_its_value():
    game = played("SSS1 MMM1 MSF2 FSF3 KWS3 KKS2 discard")
    count = +counters(game.seats[0], game.board.history, brought_sunset=True)
    assert set(count) <= set(COUNTERS)
    assert count == {
        "meets": 6,
        "mates": 2,
        "eats": 1,
        "eaten": 2,
        "avoids": 1,
        "hunts": 3,
        "double_crosses": 1,
        "creatures_mated": 2,
        "mates_with_one_player": 2,
        "mates_as_snerlep": 1,
        "mates_as_megalotaur": 1,
        "eats_as_megalotaur": 1,
        "eaten_as_fizzalisk": 1,
        "eaten_as_skeevil": 1,
        "face_down": 1,
        "sunsets": 1,
        "den_cards": 4,
        "den_creatures": 2,
        "den_most_of_one": 2,
        "den_snerlep": 2,
        "den_megalotaur": 2,
    }


@pytest.mark.parametrize(("bonus", "scores"), [(False, (3, 1, 0, 0)), (True, (5, 2, 0, 0))])
def test_rule_12_a_card_scores_one_and_with_the_bonus_anothers_scores_two(bonus, scores):
    assert played("SSS1 MSS2 MFF3", mating_bonus=bonus).result().scores == scores


@pytest.mark.parametrize(("discards", "score"), [(2, 4), (3, 2)])
def test_rule_13_more_than_two_cards_face_down_spoil_an_objective(discards, score):
    game = played("MSF1 " + "discard " * discards)
    assert game.result([CARDS["Trickster"]]).scores[0] == score


def test_rule_14_the_highest_score_wins_and_then_the_most_cards_of_others():
    assert played("MSS1 SSS2").result().winners == (0,)
    tied = played("SSS1 MMM2 SMS3").result()
    assert (tied.scores, tied.winners) == ((2, 1, 1, 2), (0,))


def test_ruling_e_a_last_card_that_flips_after_sunset_did_not_bring_it_on():
    game = Game()
    game.discard(0, 9)
    game.discard(2, 9)
    late = game.lock(2, 3)
    game.meet(0, 1, "SSS")
    game.flip(late, (S, S))
    assert game.board.brought_sunset == (0,)


@pytest.mark.parametrize(
    ("ending", "winners"), [("dusk", (0,)), ("adjourned", (0,)), ("abandoned", ()), ("forked", ())]
)
def test_ruling_g_dusk_and_adjournment_are_scored_and_a_broken_game_has_no_winner(ending, winners):
    assert played("MSS1").result(ending=ending).winners == winners


@pytest.mark.parametrize("standing", ["expelled", "unaudited"])
def test_ruling_h_the_expelled_and_the_unaudited_are_listed_but_cannot_win(standing):
    result = played("MSS2 SSS1").result(standing=[standing])
    assert (result.scores, result.winners) == ((3, 1, 0, 0), (1,))


def test_ruling_h_a_forfeit_is_no_meet_and_an_unopened_card_no_creature():
    game = Game()
    meet = game.lock(0, 1)
    game.board.expel((1,), "false_card")
    game.flip(meet, (S, None))
    count = +counters(game.seats[0], game.board.history)
    assert count == {"den_cards": 2, "den_snerlep": 1, "den_creatures": 1, "den_most_of_one": 1}


def test_ruling_i_objectives_count_before_the_tie_break_and_a_full_tie_is_shared():
    game = played("MSF1")
    game.meet(2, 3, "SSS")
    game.meet(2, 3, "MMM")
    assert game.result().winners == (2, 3)
    assert game.result([CARDS["Trickster"]]).winners == (0,)


def test_ruling_k_two_players_can_score_the_same_objective():
    assert played("SSS1 MMM1").result([CARDS["Devoted"]] * 2).scores == (5, 5, 0, 0)
