"""A cutter cannot keep a rival's draws back and play on, even where its duties cannot lapse."""

from p2pwild.card_protocol import actions as act
from p2pwild.rules.charter import Options
from p2pwild.rules.deck import built_in_deck
from tests.card_protocol.sitting import Sitting


def speak_but_keep_cuts(it, peer):
    bodies = list(it.secrets[peer].owed())
    for body in bodies:
        if not isinstance(body, act.Cut):
            it.say(peer, body)
    return [body for body in bodies if isinstance(body, act.Cut)]


def discard(it, seat):
    it.say(it.table.owners[seat], act.Discard(seat, it.board.seats[seat].hand[-1]))


def test_a_release_is_ignored_without_a_foul_until_the_cut_is_paid_and_is_then_sent_again():
    it = Sitting((1, 1))
    discard(it, 0)
    it.lock(0, 1)
    (cut,) = speak_but_keep_cuts(it, 1)
    assert it.board.unreleased(1) and it.board.seats[1].face_down == 0
    assert it.speak(1) == []  # no use in repeating it yet
    it.say(1, cut)
    assert [type(body) for body in it.speak(1)] == [act.Release]
    it.settle()
    assert len(it.board.history) == 1


def test_a_flip_is_ignored_until_the_cuts_for_the_next_draws_are_paid():
    it = Sitting((1, 1))
    it.lock(0, 1)
    it.speak(1), it.speak(0), it.speak(0)
    (cut,) = speak_but_keep_cuts(it, 1)
    assert not it.board.history and not it.table.expelled
    it.say(1, cut)
    it.settle()
    assert [len(seat.hand) for seat in it.board.seats] == [3, 3] and it.board.history


def test_a_cutter_cannot_shed_its_cut_by_voting_for_its_own_lapse():
    it = Sitting((1, 1))
    discard(it, 0)
    it.lock(0, 1)
    speak_but_keep_cuts(it, 1)
    duty = next(duty for duty in it.table.duties() if (duty.kind, duty.peer) == ("cut", 1))
    it.say(0, act.Overdue(duty)), it.say(1, act.Overdue(duty))
    assert it.table.claims == {duty: {0}} and not it.table.away


def test_an_honest_peer_signs_its_cuts_first():
    it = Sitting((1, 1))
    discard(it, 0)
    it.lock(0, 1)
    assert [type(body) for body in it.speak(1)] == [act.Cut, act.Release]
    assert not it.board.unreleased(1)


def test_a_draw_owed_after_the_lock_cannot_hold_up_an_honest_release():
    it = Sitting((2, 1))
    it.lock(0, 2)
    (release,) = it.secrets[1].owed()
    discard(it, 1)
    it.say(1, release)
    assert it.table.deal.cutters and not it.board.unreleased(2)


def test_no_cut_is_unpaid_once_the_game_has_an_ending():
    it = Sitting((1, 1))
    discard(it, 0)
    it.lock(0, 1)
    it.adjourn()
    it.settle()
    assert it.table.result.ending == "adjourned" and len(it.board.history) == 1


def test_play_waits_for_an_objectives_cut():
    it = Sitting((1, 1), Options(deck=built_in_deck()), start=False)
    it.commit_all()
    it.speak(1), it.speak(0), it.speak(0)
    (cut,) = it.secrets[1].owed()
    it.say(1, act.Cut(tuple(one for one in cut.cuts if one[1] != act.OBJECTIVE_DRAW)))
    it.say(0, act.Ready(0)), it.say(1, act.Ready(1))
    assert it.table.phase == "reading"
    it.say(1, cut)
    assert it.table.phase == "playing"


def test_under_protocol_1_a_meet_opens_whatever_is_owed():
    it = Sitting((1, 1), version=1)
    discard(it, 0)
    it.lock(0, 1)
    for _ in range(2):
        it.speak(0), speak_but_keep_cuts(it, 1)
    it.speak(0)
    assert len(it.board.history) == 1
