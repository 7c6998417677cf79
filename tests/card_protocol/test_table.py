import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from p2pwild.card_protocol import actions as act
from p2pwild.rules import events as ev
from p2pwild.rules.cards import Creature, resolve
from p2pwild.rules.charter import Options
from p2pwild.rules.deck import built_in_deck
from tests.card_protocol.sitting import Sitting


@pytest.mark.parametrize("peers", [3, 4, 5, 8])
def test_a_meet_flips_with_its_true_outcome_when_a_peer_falls_silent_after_releasing(peers):
    it = Sitting((1,) * peers)
    cards = (it.card(0), it.card(1))
    it.lock(0, 1, cards[0])
    assert [type(body) for body in it.speak(0)] == [act.Release]
    it.settle(range(1, peers))  # and peer 0 never speaks again
    (met,) = it.board.history
    assert (met.cards, met.outcome) == (cards, resolve(*cards, cards[0])[0])
    assert 0 not in it.events(ev.Flipped)[0].peers
    assert not it.table.expelled


def test_a_meet_flips_without_either_owner():
    it = Sitting((1,) * 8)
    cards = (it.card(0), it.card(1))
    it.lock(0, 1)
    it.speak(0), it.speak(1)
    it.settle(range(3, 8))
    assert it.board.history[0].cards == cards


def test_nobody_flips_until_both_releases_are_final_nor_ever_after_a_foul():
    it = Sitting()
    it.lock(0, 1)
    hands = [seat.hand for seat in it.board.seats]
    it.settle([0, 2, 3])
    it.lapse("release", 1)
    it.settle()
    assert not any(isinstance(act.read(action.body), act.Flip) for action in it.log)
    assert it.events(ev.FaceDown) == [ev.FaceDown(1, "foul")]
    assert it.board.seats[0].hand == hands[0]
    assert hands[1][0] not in it.board.seats[1].hand


def test_fewer_than_a_quorum_of_claims_lapse_nothing():
    it = Sitting()
    it.lock(0, 1)
    duty = act.Duty("release", 1, 1, 0)
    for claimant in (0, 0, 0, 2):
        it.say(claimant, act.Overdue(duty))
    assert it.board.seats[1].meet == 0 and not it.table.away


def test_a_peer_is_away_until_its_next_action_and_is_never_convicted_for_it():
    it = Sitting()
    it.lock(0, 1)
    late = next(it.secrets[1].owed())
    it.lapse("release", 1)
    assert it.board.seats[1].away
    it.say(1, late)
    assert not it.board.seats[1].away and not it.table.expelled
    assert it.board.seats[1].face_down == 1


def test_the_next_draws_are_owed_from_the_second_release_but_arrive_after_the_flip():
    it = Sitting()
    it.lock(0, 1)
    it.speak(0)
    assert not it.table.deal.cutters
    it.speak(1)
    assert set(it.table.deal.cutters) == {(0, 2), (1, 2)}
    for (seat, draw), cutter in list(it.table.deal.cutters.items()):
        it.say(cutter, act.Cut(((seat, draw, it.secrets[cutter].cut_value(seat, draw)),)))
    assert it.board.seats[0].pack == 8
    it.settle()
    assert (it.board.seats[0].pack, len(it.board.seats[0].hand)) == (7, 2)


def test_draws_resolve_in_order_and_their_cutters_rotate():
    it = Sitting(start=False)
    it.commit_all()
    for peer in it.table.peers:
        it.say(peer, next(it.secrets[peer].owed()))
    first, second = (it.table.deal.cutters[0, draw] for draw in (0, 1))
    assert 0 not in (first, second) and first != second
    it.say(second, act.Cut(((0, 1, it.secrets[second].cut_value(0, 1)),)))
    assert it.board.seats[0].hand == ()
    it.say(first, act.Cut(((0, 0, it.secrets[first].cut_value(0, 0)),)))
    assert len(it.board.seats[0].hand) == 2


def test_a_cutter_that_lapsed_is_passed_over_even_once_it_is_back():
    it = Sitting()
    it.say(0, act.Discard(0, it.board.seats[0].hand[0]))
    (slow,) = it.table.deal.cutters.values()
    it.lapse("cut", slow)
    it.say(slow, act.Back())
    for _ in range(6):
        assert slow not in it.table.deal.cutters.values()
        it.settle()
        it.say(0, act.Discard(0, it.board.seats[0].hand[0]))
    assert it.board.seats[0].face_down == 7


def test_with_nobody_to_cut_the_seed_alone_deals():
    it = Sitting((2,))
    assert [len(seat.hand) for seat in it.board.seats] == [3, 3]
    assert not any(isinstance(act.read(action.body), act.Cut) for action in it.log)


def test_a_lapsed_reader_does_not_hold_the_game_up_again_on_its_return():
    it = Sitting(start=False)
    it.settle()
    it.say(0, act.Ready(0))
    it.say(1, act.Ready(1))
    it.lapse("ready", 2)
    it.say(2, act.Back())
    it.lapse("ready", 3)
    assert it.table.phase == "playing"


def test_of_two_who_accept_one_call_the_second_loses_the_race_and_nothing_else():
    it = Sitting()
    for seat in range(3):
        it.call(seat)
    it.offer(0, 1), it.offer(0, 2), it.offer(2, 0), it.offer(1, 0)
    assert [seat.meet for seat in it.board.seats] == [0, None, 0, None]
    assert it.board.seats[1].call and not it.table.expelled


def test_an_offer_that_overtakes_its_call_still_counts():
    it = Sitting()
    it.call(1)
    it.say(1, act.Offer(1, it.table.calls[1].id, 0, it.seq[0]))
    it.call(0)
    assert it.board.seats[1].offers == (0,)


def test_a_peer_cannot_move_another_peers_seat():
    it = Sitting()
    before = list(it.board.seats)
    it.say(1, act.Discard(0, before[0].hand[0]))
    it.say(1, it.secrets[0].audit(0))
    it.say(1, act.Discard(7, 0))
    assert it.board.seats == before


def test_a_conviction_in_a_meet_gives_the_partner_both_cards_and_expels_every_seat():
    it = Sitting((2, 1, 1, 1))
    honest = it.card(2)
    it.lock(0, 2)
    it.say(0, act.Cut(((1, 0, bytes(32)),)))
    it.settle([1, 2, 3])
    assert it.events(ev.Expelled) == [ev.Expelled((0, 1), "false_cut")]
    (met,) = it.board.history
    assert (met.outcome, met.cards, met.taker) == ("forfeit", (None, honest), 2)
    assert it.board.seats[2].score == 2


def test_an_expelled_peers_flip_still_counts():
    it = Sitting()
    it.say(3, act.Cut(((0, 0, bytes(32)),)))
    it.lock(0, 1)
    it.settle([0, 1])
    assert not it.board.history
    it.settle([3])
    assert len(it.board.history) == 1


def test_a_self_flip_after_the_release_does_not_stop_the_meet():
    it = Sitting()
    it.lock(0, 1)
    (release,) = it.speak(0)
    it.say(0, act.SelfFlip(0, release.slot, it.own(0).opening(0, release.slot)))
    it.settle()
    assert len(it.board.history) == 1 and not it.events(ev.FaceDown)


def test_a_false_self_flip_convicts():
    it = Sitting()
    slot = it.board.seats[0].hand[0]
    creature, salt = it.own(0).opening(0, slot)
    it.say(0, act.SelfFlip(0, slot, (creature.prey, salt)))
    assert it.table.expelled == {0: "false_card"}


def test_under_protocol_1_a_third_copy_convicts_during_play():
    it = Sitting(start=False, version=1)
    it.secrets[0].packs[0] = [Creature.SKEEVIL] * 10
    it.settle()
    for seat in range(4):
        it.say(seat, act.Ready(seat))
    for partner in (1, 2, 3):
        assert not it.table.expelled
        it.lock(0, partner)
        it.settle()
    assert it.table.expelled == {0: "stacked_pack"}
    assert it.board.history[-1].outcome == "forfeit"


def test_under_protocol_1_a_seat_that_leaves_is_audited_and_one_that_is_silent_cannot_win():
    it = Sitting(version=1, options=Options(deck=built_in_deck()))
    it.say(3, it.secrets[3].audit(3))
    assert it.board.seats[3].out == "left"
    it.adjourn()
    it.settle([1, 2])
    it.lapse("audit", 0)
    result = it.table.result
    assert result.ending == "adjourned"
    assert result.standing == ("unaudited", "audited", "audited", "audited")
    assert 0 not in result.winners and result.objectives[0] is None
    assert result.objectives[1].name == it.secrets[1].objective(1).name


def test_nothing_after_the_audit_counts():
    it = Sitting()
    it.adjourn()
    it.settle()
    result = it.table.result
    it.say(0, act.Cut(((1, 0, bytes(32)),)))
    assert it.table.events[-1] == result and it.table.head.hex() == result.head


@pytest.mark.parametrize("field", ["packs", "cuts", "flip_keys"])
def test_a_commit_that_is_short_voids_the_set_up(field):
    it = Sitting(start=False)
    commit = next(it.secrets[0].owed())
    it.say(0, replace(commit, **{field: getattr(commit, field)[:-1]}))
    assert it.table.void and it.table.expelled == {0: "bad_commit"}


def test_the_largest_honest_actions_fit_their_limits():
    for seats in ((8,), (7, 1), (1,) * 8):
        it = Sitting(seats, Options(deck=built_in_deck()))
        it.lock(0, 7)
        it.settle()
        it.adjourn()
        it.settle()
        assert it.table.result and not any(action.too_heavy for action in it.log)


def test_only_the_canonical_form_of_a_body_is_read():
    assert act.read('{"seat":0,"type":"ready"}') == act.Ready(0)
    for text in ('{"type":"ready","seat":0}', '{"seat": 0,"type":"ready"}', "", "[" * 9000):
        assert act.read(text) is None


_SMALL = st.integers(0, 7)
_BYTES = st.sampled_from([b"", bytes(16), bytes(32), bytes(80)])
_OPENING = st.tuples(st.sampled_from(Creature), st.just(bytes(16)))
_KINDS = st.sampled_from(["commit", "seed", "ready", "cut", "release", "flip", "audit"])
_NONSENSE = st.one_of(
    st.builds(act.Call, _SMALL, st.sampled_from(Creature), st.just(bytes(32))),
    st.builds(act.Offer, _SMALL, st.integers(0, 12), _SMALL, st.integers(0, 12)),
    st.builds(act.Release, _SMALL, _SMALL, _BYTES, _SMALL, st.just(bytes(16)), st.tuples(_BYTES)),
    st.builds(act.Flip, _SMALL, _BYTES, _BYTES),
    st.builds(act.Discard, _SMALL, _SMALL),
    st.builds(act.SelfFlip, _SMALL, _SMALL, _OPENING),
    st.builds(act.Cut, st.tuples(st.tuples(_SMALL, _SMALL, st.just(bytes(32))))),
    st.builds(act.Overdue, st.builds(act.Duty, _KINDS, _SMALL, _SMALL, _SMALL)),
    st.builds(act.Withdraw, _SMALL) | st.builds(act.Ready, _SMALL) | st.just(act.Adjourn()),
    st.builds(act.Doze, _SMALL, st.booleans()),
    st.text('{}[]":,0a', max_size=12),
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.lists(_NONSENSE, max_size=12), st.sampled_from(["threshold", "classic"]), st.integers(0, 2)
)
def test_no_nonsense_from_one_peer_breaks_the_table_or_convicts_another(bodies, reveal, stage):
    it = Sitting((1, 1, 1), Options(reveal=reveal))
    it.lock(0, 1)
    for peer in (1, 0)[:stage]:
        it.say(peer, next(it.secrets[peer].owed()))
    for body in bodies:
        if isinstance(body, act.Release | act.Flip) and it.table.meets:
            body = replace(body, meet=0, context=it.table.meets[0].id)
        it.say(0, body)
        it.settle([1, 2])
    assert set(it.table.expelled) <= {0}
    held = sum(s.pack + len(s.hand) + len(s.den) + s.face_down for s in it.board.seats)
    assert held + len(it.board.watering_hole) == 30


@pytest.mark.parametrize("reveal", ["threshold", "classic"])
def test_honest_actions_replayed_under_a_rewritten_commit_convict_nobody(reveal):
    it = Sitting((1, 1, 1), Options(reveal=reveal))
    it.lock(1, 2)
    it.settle()
    again = Sitting((1, 1, 1), Options(reveal=reveal), start=False)
    for action in it.log:
        body = act.read(action.body)
        if action.peer == 0 and isinstance(body, act.Commit):
            body = replace(body, flip_keys=body.flip_keys[::-1])
        if action.peer == 0 and isinstance(body, act.Flip):
            body = replace(body, context=again.table.meets[0].id, value=it.secrets[0].flip_key(28))
        again.say(action.peer, body)
    assert it.board.history and not again.board.history and not again.table.expelled


def test_a_quorum_can_call_off_a_set_up_whose_last_seed_is_withheld():
    it = Sitting(start=False)
    it.commit_all()
    for peer in (0, 1, 2):
        it.say(peer, next(it.secrets[peer].owed()))
    it.lapse("seed", 3)
    it.speak(3)
    assert it.table.void and it.table.deal.seed is None and not it.table.expelled
