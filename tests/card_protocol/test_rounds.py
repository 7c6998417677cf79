"""Reveal schemes whose flips take several rounds."""

import pytest
from msgspec.structs import replace

from p2pwild.card_protocol import actions as act
from p2pwild.card_protocol.reveal import Threshold
from p2pwild.consensus.simplex import Simplex
from p2pwild.node.duty_timers import DutyTimers
from p2pwild.rules import events as ev
from p2pwild.sim import Gradual
from tests.card_protocol.sitting import Sitting


class Twice(Threshold):
    rounds = 2


def released(scheme, seats=(1, 1, 1, 1)):
    """Seats 0 and 1 in a meet, with both releases final and no flip yet."""
    it = Sitting(seats)
    it.table.scheme = scheme
    it.lock(0, 1)
    for seat in (0, 1):
        slot = it.board.seats[seat].hand[0]
        it.say(
            it.table.owners[seat],
            it.own(seat).release(seat, 0, slot, it.own(seat).opening(seat, slot)),
        )
    return it


def play_round(it):
    for peer, flip in [(peer, list(it.secrets[peer].owed())) for peer in it.table.peers]:
        for body in flip:
            it.say(peer, body)


@pytest.mark.parametrize("seats", [(1, 1), (2,), (1, 1, 1, 1)])
@pytest.mark.parametrize("rounds", [1, 4, 16])
def test_gradual_release_shows_both_cards_in_its_last_round(seats, rounds):
    it = released(type("Slower", (Gradual,), {"rounds": rounds})(), seats)
    cards = it.card(0), it.card(1)
    for number in range(rounds):
        assert it.table.meets[0].context.round == number
        play_round(it)
    assert [met.cards for met in it.events(ev.Met)] == [cards]


def test_a_flip_that_comes_after_its_round_counts_for_nothing():
    it = released(Twice())
    play_round(it)  # the fourth flip is one more than a quorum
    sealed = it.table.meets[0]
    assert (list(sealed.context.earlier[0]), sealed.flips) == ([0, 1, 2], {})
    play_round(it)
    assert it.events(ev.Met) and not it.table.expelled


def test_a_false_piece_convicts_at_once_and_the_partner_takes_both_cards():
    it = released(Gradual())
    play_round(it)
    flip = it.secrets[1].flip(it.board.meets[0])
    it.say(1, replace(flip, value=flip.value[::-1]))
    assert it.table.expelled == {1: "false_flip"}
    it.lapse("flip", 1)
    it.settle([0, 2, 3])
    assert [(met.outcome, met.taker) for met in it.events(ev.Met)] == [("forfeit", 0)]


def test_stopping_in_a_later_round_is_a_foul_and_old_claims_do_not_count():
    it = released(Gradual())
    late = act.Overdue(act.Duty("flip", 1, 1, 0))
    it.say(2, late)
    it.say(3, late)
    play_round(it)
    it.say(0, late)
    assert not it.events(ev.FaceDown)
    it.lapse("flip", 1)
    assert it.events(ev.FaceDown) == [ev.FaceDown(1, "foul")]


def test_each_round_has_the_whole_time_limit():
    it = released(Gradual())
    timers = DutyTimers(it.table, Simplex(it.table.committee, None, 0.0))
    overdue = []
    for now in range(10):
        if now == 4:
            play_round(it)
        timers.update(now)
        overdue += [(now, duty.kind) for duty in timers.overdue(2, now)]
    assert overdue == [(9, "flip")] * 2
