"""A pause in the log stops moves, and nothing that is already owed."""

from p2pwild.card_protocol import actions as act
from p2pwild.card_protocol.public import MAX_PAUSES
from p2pwild.rules.events import Paused
from tests.card_protocol.sitting import Sitting


def test_moves_do_nothing_until_any_seat_ends_the_pause():
    it = Sitting((1, 1))
    it.call(0)
    it.call(1)
    it.offer(0, 1)
    it.say(0, act.Pause(0, True))
    seats, slot = list(it.board.seats), it.board.seats[1].hand[0]
    it.offer(1, 0)
    it.call(1)
    it.say(1, act.Discard(1, slot))
    it.say(1, act.SelfFlip(1, slot, (it.card(1)[0], bytes(16))))  # false, and yet no conviction
    assert (it.board.seats, it.board.meets) == (seats, {})
    it.say(1, act.Pause(1, False))
    it.offer(1, 0)
    assert it.board.meets


def test_a_locked_meet_still_flips_and_a_call_can_be_withdrawn():
    it = Sitting((1, 1, 1))
    it.lock(0, 1)
    it.call(2)
    it.say(2, act.Pause(2, True))
    it.say(2, act.Withdraw(2))
    it.settle()
    assert (len(it.board.history), it.board.seats[2].call, it.table.paused_by) == (1, None, 2)


def test_the_seats_of_a_peer_share_its_pauses_and_a_repeat_costs_none():
    it = Sitting((2, 1))
    for number in range(MAX_PAUSES + 1):
        for paused in (True, True, False):
            it.say(0, act.Pause(number % 2, paused))
    assert [event.paused for event in it.events(Paused)] == [True, False] * MAX_PAUSES
    it.say(1, act.Pause(2, True))
    assert it.table.paused_by == 2


def test_no_pause_counts_before_play_or_for_anothers_seat_or_in_protocol_2():
    reading, playing, old = (
        Sitting((1, 1), start=False),
        Sitting((1, 1)),
        Sitting((1, 1), version=2),
    )
    reading.settle()
    for it, seat in ((reading, 0), (playing, 1), (old, 0)):
        it.say(0, act.Pause(seat, True))
        assert it.table.paused_by is None
