"""Each rule and ruling of protocol/rules.md about play, by name."""

from collections import Counter
from itertools import product

import pytest

from p2pwild.rules import events as ev
from p2pwild.rules.cards import FULL_PACK, Creature
from p2pwild.rules.charter import Charter, Member, Options, Player
from p2pwild.rules.intents import Refused
from p2pwild.rules.view import Calling, Seat, Trophy
from tests.rules.plain import F, Game, K, M, S, W

# Written out, so that the expectation shares no arithmetic with the code.
EATS = {
    "megalotaur": "snerlep",
    "snerlep": "fizzalisk",
    "fizzalisk": "wiffaloon",
    "wiffaloon": "skeevil",
    "skeevil": "megalotaur",
}


def refused(reason):
    return pytest.raises(Refused, check=lambda error: error.reason == reason)


def test_rule_1_a_pack_is_two_of_each_creature():
    assert Counter(FULL_PACK) == dict.fromkeys(EATS, 2)
    assert [seat.pack + len(seat.hand) for seat in Game().seats] == [10] * 4


def test_rule_2_a_hand_refills_while_the_pack_lasts_and_is_then_played_out():
    game = Game()
    game.discard(0, 8)
    assert (len(game.seats[0].hand), game.seats[0].pack) == (2, 0)
    game.discard(0)
    assert len(game.seats[0].hand) == 1
    assert game.meet(0, 1, "SSS").outcome == "mate"


def test_rule_3_the_watering_hole_is_shared_and_a_den_is_ones_own():
    game = Game()
    for a, b, letters in (0, 1, "MFM"), (2, 3, "KKS"), (0, 3, "MSS"):
        game.meet(a, b, letters)
    assert game.board.watering_hole == (M, F, K, K)
    assert [len(seat.den) for seat in game.seats] == [2, 0, 0, 0]


def test_rule_4_play_waits_for_everybody_and_then_has_no_turns():
    game = Game(3, ready=False)
    game.board.ready(0)
    game.board.ready(2)
    with refused("not_playing"):
        game.call(0, S)
    with refused("already_ready"):
        game.board.ready(0)
    game.board.ready(1)
    for seat in 2, 2, 0, 1:
        game.call(seat, S)
    assert all(seat.call for seat in game.seats)


def test_rule_4_play_does_not_wait_for_somebody_who_is_away_or_gone():
    game = Game(3, ready=False)
    game.board.ready(0)
    game.board.set_away(1, True)
    assert game.board.phase == "reading"
    game.board.leave(2)
    assert game.board.phase == "playing"


def test_rule_5_a_call_can_be_any_sound_and_can_be_taken_back():
    game = Game()
    for sound in Creature:
        game.call(0, sound)
        assert game.seats[0].call.sound is sound
    game.board.withdraw(0)
    assert game.seats[0].call is None and len(game.seats[0].hand) == 2
    with refused("no_call"):
        game.board.withdraw(0)


def test_rule_6_a_meet_takes_two_willing_players_with_one_call():
    game = Game()
    for seat, sound in enumerate([S, S, S, M]):
        game.call(seat, sound)
    with refused("different_call"):
        game.offer(0, 3)
    with refused("no_such_seat"):
        game.offer(0, 0)
    wanted = game.seats[1].call.id
    assert game.offer(0, 1) is None and game.offer(2, 1) is None
    assert game.offer(1, 0).seats == (0, 1)
    with refused("taken"):
        game.board.offer(2, 1, wanted)


def test_rule_7_nothing_flips_until_both_have_released():
    game = Game()
    meet = game.lock(0, 1)
    game.release(0)
    with refused("not_locked"):
        game.board.flip(meet.number, (S, S))
    with refused("no_such_card"):
        game.board.release(1, game.seats[0].hand[0])
    assert game.flip(meet, (S, S)).outcome == "mate"


def test_rule_7_flipping_your_own_card_loses_it_face_down():
    game = Game()
    first, second = game.seats[0].hand
    game.board.self_flip(0, second, W)
    assert (game.seats[0].hand, game.seats[0].face_down) == ((first,), 1)
    assert game.board.watering_hole == ()


@pytest.mark.parametrize(("a", "b", "call"), list(product(EATS, repeat=3)))
def test_rule_8_every_two_cards_and_call(a, b, call):
    both = (Trophy(a, 0), Trophy(b, 1))
    if EATS[a] == b:
        expected = "eat", 0, both, (), ()
    elif EATS[b] == a:
        expected = "eat", 1, (), both, ()
    elif {a, b} == {call}:
        expected = "mate", None, both[1:], both[:1], ()
    else:
        expected = "avoid", None, (), (), (a, b)
    game = Game()
    met = game.flip(game.lock(0, 1, Creature(call)), (Creature(a), Creature(b)))
    dens = game.seats[0].den, game.seats[1].den
    assert (met.outcome, met.taker, *dens, game.board.watering_hole) == expected
    assert [seat.honest for seat in game.seats[:2]] == [a == call, b == call]


def test_rule_9_a_hunt_eats_the_honest_and_a_double_cross_eats_the_hunter():
    game = Game()
    honest, hunter, double_crosser = 0, 1, 2
    assert game.meet(honest, hunter, "FSF").taker == hunter
    assert game.meet(hunter, double_crosser, "SMF").taker == double_crosser
    assert game.meet(double_crosser, honest, "MFF").outcome == "avoid"


def test_rule_10_a_discard_is_face_down_scores_nothing_and_is_replaced():
    game = Game()
    game.discard(0)
    seat = game.seats[0]
    assert (seat.face_down, seat.score, seat.shown, len(seat.hand), seat.pack) == (1, 0, (), 2, 7)
    with refused("no_such_card"):
        game.board.discard(0, game.seats[1].hand[0])


@pytest.mark.parametrize("letters", ["SSS", "MSS", "SMS", "MFF"])
def test_rule_11_a_meet_with_the_last_card_is_sunset_whatever_its_outcome(letters):
    game = Game()
    game.discard(0, 9)
    game.call(2, S)
    game.meet(0, 1, letters)
    assert game.board.events[-1] == ev.Ended("sunset", (0,))
    assert game.seats[2].call is None and not game.board.may_draw(1)
    with refused("not_playing"):
        game.call(2, S)


def test_rule_11_a_last_card_that_is_discarded_or_self_flipped_is_no_sunset():
    game = Game()
    game.discard(0, 10)
    game.discard(1, 9)
    game.board.self_flip(1, game.seats[1].hand[0], S)
    assert game.board.ending is None
    with refused("no_such_card"):
        game.call(0, S)


@pytest.mark.parametrize(("seats", "hand"), [(2, 3), (3, 3), (4, 2), (6, 2), (8, 2)])
def test_ruling_a_two_or_three_players_hold_three_cards(seats, hand):
    assert {len(seat.hand) for seat in Game(seats).seats} == {hand}


def test_ruling_a_the_hand_limit_outlasts_a_players_leaving():
    game = Game(4)
    game.board.leave(3)
    assert not game.board.may_draw(0)


@pytest.mark.parametrize("seats", [1, 9])
def test_ruling_a_a_game_seats_two_to_eight(seats):
    member = Member(bytes(32), bytes(32), (Player("owner", "Ana", 0, "person"),) * seats)
    with pytest.raises(ValueError, match="2 to 8"):
        Charter(1, "", (member,), Options())


def test_ruling_b_a_called_card_counts_towards_the_hand_until_it_flips():
    game = Game()
    meet = game.lock(0, 1)
    game.release(0, 1)
    assert not game.board.may_draw(0)
    game.board.flip(meet.number, (S, S))
    assert game.board.may_draw(0) and game.board.may_draw(1)


@pytest.mark.parametrize(
    "move",
    [
        lambda game: game.call(0, S),
        lambda game: game.board.withdraw(0),
        lambda game: game.discard(0),
        lambda game: game.board.self_flip(0, game.seats[0].hand[0], S),
        lambda game: game.board.doze(0, True),
        lambda game: game.board.set_away(0, True),
    ],
    ids=["call", "withdraw", "discard", "self-flip", "doze", "away"],
)
def test_ruling_c_the_end_of_a_call_ends_the_offers_from_it_and_to_it(move):
    game = Game()
    for seat in range(4):
        game.call(seat, S)
    for seat, to in (0, 1), (2, 0), (2, 3):
        game.offer(seat, to)
    old = game.seats[0].call
    move(game)
    assert game.seats[0].call != old
    assert [seat.offers for seat in game.seats] == [(), (), (3,), ()]
    with pytest.raises(Refused):
        game.board.offer(1, 0, old.id)


@pytest.mark.parametrize(("changes", "sound", "offers"), [(0, S, (1,)), (1, S, ()), (0, M, ())])
def test_ruling_c_an_offer_that_overtakes_its_call_waits_for_it(changes, sound, offers):
    game = Game()
    game.call(0, S)
    game.board.offer(0, 1, 500)
    for _ in range(changes):
        game.call(0, S)
    game.board.call(1, 500, sound)
    assert game.seats[0].offers == offers


def test_ruling_d_nobody_calls_or_discards_in_a_locked_meet():
    game = Game()
    game.lock(0, 1)
    for move in lambda: game.call(0, M), lambda: game.discard(1), lambda: game.board.withdraw(0):
        with refused("locked"):
            move()


def test_ruling_d_a_self_flip_is_shown_and_ends_a_meet_only_before_the_release():
    game = Game()
    game.lock(0, 1)
    game.release(1)
    kept = game.seats[1].hand
    with refused("locked"):
        game.board.self_flip(1, kept[0], S)
    game.board.self_flip(0, game.seats[0].hand[0], K)
    assert game.board.events[-1] == ev.FaceDown(0, "self_flip", K)
    assert not game.board.meets and (game.seats[1].hand, game.seats[1].meet) == (kept, None)


@pytest.mark.parametrize("ending", ["sunset", "adjourned", "dusk"])
def test_ruling_e_a_locked_meet_finishes_and_counts_at_every_ending(ending):
    game = Game()
    late = game.lock(2, 3)
    game.release(2, 3)
    if ending == "sunset":
        game.discard(0, 9)
        game.meet(0, 1, "SSS")
    elif ending == "adjourned":
        game.board.adjourn()
    else:
        for seat in 0, 1, 2:
            game.board.leave(seat)
    assert game.board.phase == "closing"
    game.flip(late, (S, M))
    assert (game.board.phase, game.board.ending, game.seats[3].score) == ("audit", ending, 2)


def test_ruling_f_a_foul_costs_the_longest_held_card_and_the_partner_nothing():
    game = Game()
    game.discard(0)
    (_, newer), partners = game.seats[0].hand, game.seats[1].hand
    game.lock(0, 1)
    game.release(1)
    game.board.foul(0)
    assert (game.seats[0].hand, game.seats[0].face_down) == ((newer,), 2)
    assert (game.seats[1].hand, game.seats[1].meet) == (partners, None)


def test_ruling_f_leaving_before_the_release_is_a_foul():
    game = Game()
    game.lock(0, 1)
    game.board.leave(0)
    assert game.board.events[-2:] == [ev.FaceDown(0, "foul"), ev.Left(0)]


def test_ruling_g_dusk_counts_the_away_but_not_those_who_left_or_were_expelled():
    game = Game(5)
    game.board.leave(0)
    game.board.expel((1,), "false_card")
    game.board.set_away(2, True)
    game.discard(3, 10)
    assert game.board.ending is None
    game.discard(4, 10)
    assert (game.board.ending, game.board.phase) == ("dusk", "audit")


@pytest.mark.parametrize("released", [(), (0,), (0, 1)])
def test_ruling_h_a_cheats_partner_takes_both_cards_and_earlier_meets_stand(released):
    game = Game()
    game.meet(0, 2, "MSS")
    meet = game.lock(0, 1)
    game.release(*released)
    game.board.expel((0,), "false_card")
    assert game.flip(meet, (None, S)).outcome == "forfeit"
    assert game.seats[1].den == (Trophy(None, 0), Trophy(S, 1))
    assert [seat.score for seat in game.seats] == [2, 2, 0, 0]
    with refused("not_seated"):
        game.call(0, S)


def test_ruling_h_leaving_does_not_undo_an_expulsion():
    game = Game()
    meet = game.lock(0, 1)
    game.board.expel((0,), "double_vote")
    game.board.leave(0)
    assert game.flip(meet, (M, S)).taker == 1
    assert game.seats[0].out == "expelled"


def test_ruling_h_a_meet_of_two_cheats_goes_to_the_watering_hole():
    game = Game()
    meet = game.lock(0, 1)
    game.board.expel((0, 1), "false_card")
    assert game.flip(meet, (None, S)).taker is None
    assert (game.board.watering_hole, game.seats[0].face_down) == ((S,), 1)


def test_ruling_j_calls_and_counts_are_public_and_no_held_card_is():
    game = Game()
    game.board.call(0, 99, F)
    seat = game.seats[0]
    assert seat == Seat(0, seat.player, hand=(0, 1), pack=8, call=Calling(99, F), ready=True)
    assert Calling.__struct_fields__ == ("id", "sound")
