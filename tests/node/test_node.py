"""People at real nodes: moves, house rules, absences, an evening, spectators and bad frames."""

import json
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from p2pwild.card_protocol.actions import Seed
from p2pwild.consensus.messages import NO_BLOCK, Fetch, Heartbeat, Watch
from p2pwild.crypto.encoding import Malformed, encode
from p2pwild.node import commands as cmd
from p2pwild.node import player_session, rate_limits
from p2pwild.node.running_game import BOTS_PAUSE_S
from p2pwild.node.wire import MAX_FRAME_BYTES, AskCharter, read_frame, write_frames
from p2pwild.rules.cards import Creature
from p2pwild.rules.deck import built_in_deck
from p2pwild.rules.intents import Call, Discard, Offer, Ready, Refused, Withdraw
from p2pwild.rules.pace import COUNTDOWN_S
from p2pwild.views.snapshot import WaitingFor
from tests.node.room import YIP, call, meet, seated


def reason(room, node, intent):
    with pytest.raises(Refused) as caught:
        room.play(node, intent)
    return caught.value.reason


def test_a_call_shows_as_soon_as_it_is_heard_and_before_it_is_final(room):
    a, b, *_ = seated(room, "ABCD")
    card = room.view(a).hand[1].id
    a.session.play(room.view(a).me, Call(card, YIP), room.now)
    assert room.view(a).called == card
    room.tick()
    assert room.view(b).callers[0].call.sound is YIP
    assert not any(seat.call for seat in b.running.table.board.seats)


def test_cards_show_once_a_quorum_of_flips_is_heard_and_before_they_are_final(room):
    a, b, *_ = seated(room, "ABCD")
    cards = {room.view(node).me: room.view(node).hand[0].creature for node in (a, b)}
    call(room, a)
    room.play(b, Offer(room.view(a).me, room.view(b).hand[0].id))
    a.session.play(room.view(a).me, Offer(room.view(b).me), room.now)
    while not any(it.cards for it in room.view(a).meets):
        assert room.tick() and not room.view(a).history
    assert room.view(a).meets[0].cards == tuple(cards[seat] for seat in sorted(cards))


def test_a_refused_intent_gives_its_reason_and_signs_nothing(room):
    a, b = seated(room, "AB")
    them, card = room.view(b).me, room.view(a).hand[0].id
    assert reason(room, a, Offer(them, card)) == "not_calling"
    call(room, b)
    seen = room.view(a).seats[them].call.id
    call(room, b, Creature.SKEEVIL)
    signed = a.running.consensus.next_seq
    assert reason(room, a, Offer(them, card, seen)) == "call_changed"
    assert reason(room, a, Offer(them)) == "no_call"
    assert reason(room, a, Offer(-1, card)) == "no_such_seat"
    assert reason(room, a, Call(99, YIP)) == "no_such_card"
    assert reason(room, a, Withdraw()) == "no_call"
    assert reason(room, a, Ready()) == "not_playing"
    assert a.running.consensus.next_seq == signed


def test_moves_cannot_pile_up_without_limit_while_the_game_is_paused(room):
    a, _ = seated(room, "AB")
    room.split()
    for _ in range(player_session.MAX_PENDING_MOVES):
        call(room, a)
    assert reason(room, a, Withdraw()) == "too_many_moves"


def test_nobody_moves_during_the_countdown(room):
    a, b = room.add("A"), room.add("B")
    room.ready(a, b)
    room.play(a, Ready()), room.play(b, Ready())
    assert room.view(a).may_call_at == room.view(b).may_call_at == room.now + COUNTDOWN_S
    assert reason(room, a, Call(room.view(a).hand[0].id, YIP)) == "countdown"


def test_house_rules_pace_meets_and_discards(room):
    a, b = seated(room, "AB", relaxed=True, discard_pace_s=5)
    meet(room, a, b)
    assert reason(room, a, Call(room.view(a).hand[0].id, YIP)) == "resting"
    room.play(a, Discard(room.view(a).hand[0].id))
    room.run(3.1)
    call(room, a)
    assert reason(room, a, Discard(room.view(a).hand[0].id)) == "discard_pace"
    room.run(2)
    room.play(a, Discard(room.view(a).hand[0].id))
    assert room.view(b).seats[room.view(a).me].face_down == 2


def test_without_a_quorum_people_wait_for_ever_and_nobody_lapses(room):
    a, b, c = seated(room, "ABC")
    call(room, a)
    room.play(b, Offer(room.view(a).me, room.view(b).hand[0].id))
    room.split()
    room.play(a, Offer(room.view(b).me))
    room.run(100)
    game = room.game(a)
    assert game.paused and WaitingFor((room.view(b).me,), None) in game.waits
    room.link(a, b), room.link(b, c), room.link(a, c)
    room.run(3)
    assert len(room.view(c).history) == 1 and not room.game(c).lapses


def test_bots_give_up_after_a_minute_and_open_nothing(room):
    a, b = (room.add(name, bot=True, players=2) for name in "AB")
    room.run()
    room.remove(b)
    room.run(59)
    assert a.running
    room.run(3)
    result = a.last.table.result
    assert (result.ending, result.winners) == ("abandoned", ())
    assert not any(b'\\"audit\\"' in frame for _, _, frame in room.frames)


def test_a_quorum_can_adjourn_a_game_that_only_absent_players_could_continue(room):
    a, b, c = seated(room, "ABC")
    room.finish(a)
    room.remove(c)
    room.run(7)
    assert room.game(b).stuck
    room.run(25)
    assert room.game(b).adjourn_votes == 1  # A has no cards, so its peer does not wait to be asked
    room.do(b, cmd.VoteToAdjourn())
    room.run(21)
    result = room.game(b).summary.result
    assert (result.ending, result.standing, result.left) == ("adjourned", ("audited",) * 3, ())


def test_a_peer_that_leaves_opens_its_pack_and_the_rest_play_on(room):
    a, b, c = seated(room, "ABC")
    gone = room.view(c).me
    room.do(c, cmd.Leave())
    assert not c.running and not c.lobby.seated
    assert room.view(a).seats[gone].out == "left"
    room.run(1)
    meet(room, a, b)
    room.finish(a)
    room.run(2)
    assert room.game(a).summary.result.standing == ("audited",) * 3


def test_a_guest_sees_only_their_own_cards_and_loses_their_call_on_dozing(room):
    a, b = room.add("A"), room.add("B")
    guest = a.players.add_guest("Gil", None)
    room.ready(a, b)
    room.play(a, Ready(), guest)
    room.begin(a, b)
    view = room.view(a, guest)
    assert view.me != room.view(a).me and room.view(a, None).hand == ()
    room.play(a, Call(view.hand[0].id, YIP), guest)
    a.players.dozing.add(guest)
    room.run()
    seat = room.view(b).seats[view.me]
    assert seat.dozing and not seat.call
    a.players.dozing.clear()
    room.run()
    assert room.view(a, guest).hand == view.hand and not room.view(b).seats[view.me].dozing
    room.do(a, cmd.RemovePlayer(guest))
    assert room.view(b).seats[view.me].out == "left"


def test_a_rematch_keeps_colours_and_totals_and_does_not_wait_for_who_left(room):
    a, b, c = seated(room, "ABC")
    meet(room, a, b)
    room.finish(b, c)
    after = {player.name: player for player in room.game(a).summary.players}
    assert after["A"].tally.games == after["A"].tally.meets == 1
    room.do(a, cmd.Rematch()), room.do(b, cmd.Rematch())
    room.run(5)
    assert not a.running  # C is still looking at the scores
    room.do(c, cmd.Leave())
    room.run(3.1)
    assert {seat.player for seat in room.view(a).seats} == {after["A"], after["B"]}


def test_a_latecomer_watches_learns_nothing_secret_and_is_dealt_into_the_next_game(room):
    a, b = seated(room, "AB", deck=built_in_deck())
    meet(room, a, b)
    late = room.add("Late")
    room.run(2)
    view = room.view(late)
    assert (view.me, view.hand, view.objective) == (None, (), None)
    assert view.history == room.view(a).history and late.session.game.secrets is None
    with pytest.raises(Refused):
        late.session.play(0, Withdraw(), room.now)
    room.finish(b)
    room.run(1)
    assert room.game(late).summary.result == room.game(a).summary.result
    for node in (a, b, late):
        room.do(node, cmd.Rematch())
    assert sorted(seat.player.tally.games for seat in room.view(late).seats) == [0, 1, 1]


def test_a_table_that_allows_no_spectators_answers_none(room):
    a, _ = seated(room, "AB", spectators=False)
    late = room.add("Late")
    room.run(2)
    game = a.running
    questions = [AskCharter(), Watch(0), Fetch(game.consensus.chain.final_hash, 0)]
    a.receive(late.identity.key, next(write_frames(game.id, questions)), room.now)
    room.run(1)
    assert late.session is None
    assert not any(read_frame(frame).game for _, to, frame in room.frames if to is late)


def test_a_peer_that_lost_its_journal_may_only_watch(room):
    a, b, c = seated(room, "ABC")
    room.remove(c)
    again = room.add("C", secret=bytes([3]) * 32)
    assert again.identity.key == c.identity.key
    room.run(2)
    meet(room, a, b)
    room.run(1)
    assert room.view(again).me is None and len(room.view(again).history) == 1
    sent = {
        type(m)
        for by, _, f in room.frames
        if by is again and read_frame(f).game
        for m in read_frame(f).messages
    }
    assert sent == {AskCharter, Watch, Fetch}


def test_bad_frames_are_dropped_with_a_reason_and_the_game_goes_on(room, caplog):
    a, b, _ = seated(room, "ABC")
    stranger = room.add("Stranger", "elsewhere")
    game = a.running
    vote = game.table.committee.sign_vote(b.identity, "nullify", game.consensus.view, NO_BLOCK)
    replays = [frame for by, to, frame in room.frames if (by, to) == (b, a)]
    for sender, frame, why in (
        (b, b"\xff\x00", "JSON is malformed"),
        (b, b" " * (MAX_FRAME_BYTES + 1), "too big"),
        (b, b'{"game":null,"messages":[{"a":' + b"[" * 200_000, "recursion"),
        (b, encode({"game": None, "messages": [{"type": "ask_charter"}] * 257}), "length <= 256"),
        (b, next(write_frames(game.id, [replace(vote, signature=bytes(64))])), "wrongly signed"),
        (stranger, next(write_frames(game.id, [Heartbeat(0, NO_BLOCK, ())])), "not in this game"),
    ):
        caplog.clear()
        a.receive(sender.identity.key, frame, room.now)
        assert why in caplog.text
    events = list(game.table.events)
    for frame in replays:
        a.receive(b.identity.key, frame, room.now)
    room.run(1.1)
    assert game.table.events == events
    meet(room, a, b)
    assert len(room.view(a).history) == 1 and not game.table.expelled


def test_long_bursts_are_split_into_frames_that_fit():
    frames = list(write_frames(None, [Watch(n) for n in range(1000)]))
    assert [m.view for frame in frames for m in read_frame(frame).messages] == list(range(1000))


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.binary(max_size=60) | st.text('{}[]":,gamestyp01', max_size=60).map(str.encode))
def test_fuzzed_bytes_are_malformed_and_nothing_worse(data):
    with pytest.raises(Malformed):
        read_frame(data)


def mutated(value, rng):
    if isinstance(value, dict | list) and value and rng.random() < 0.93:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = mutated(value[key], rng)
        return value
    if isinstance(value, int) and rng.random() < 0.8:
        return rng.choice([0, 1, 7, value + 1, value - 1, 2**31 - 1, 2**70])
    return rng.choice([None, [], {}, "", "A" * 43 + "=", "nullify", "finalize", "propose", True])


def test_real_frames_with_one_field_changed_never_crash_a_peer_or_stop_its_game(room, monkeypatch):
    monkeypatch.setattr(rate_limits.Budget, "open", lambda *_: True)
    a, b, c = seated(room, "ABC")
    late = room.add("Late")
    meet(room, a, b)
    room.run(2)
    rng, frames = Random(3), [frame for _, _, frame in room.frames]
    for number in range(3000):
        frame = json.dumps(mutated(json.loads(rng.choice(frames)), rng)).encode()
        rng.choice((a, late)).receive(c.identity.key, frame, room.now)
        if number % 50 == 0:
            room.run(0.1)
    room.run(2)
    room.finish(a, b)
    room.run(2)
    assert room.game(a).summary.result == room.game(late).summary.result
    assert room.game(a).summary.result.standing == ("audited",) * 3


def test_a_peer_that_left_but_is_still_running_counts_for_no_quorum(room):
    a, _, c, d = seated(room, "ABCD")
    room.do(d, cmd.Leave())
    call(room, a)
    room.run(2)
    room.remove(c)
    room.run(2)
    assert room.game(a).paused


def test_a_peer_that_slept_through_the_end_and_the_next_game_stops_waiting(room):
    a, b, c = seated(room, "ABC")
    room.unlink(a, c), room.unlink(b, c), room.freeze(c)
    room.run(1)
    for node in (a, b):
        room.do(node, cmd.Leave())
    room.run(7)
    a.last = b.last = None
    room.freeze(c, False)
    room.link(a, c), room.link(b, c)
    room.run(22)
    assert (c.running, c.why_no_game.key) == (None, "note.game_over")
    assert b'"abandoned"' in room.disk(c).record[-1]


def test_a_peer_that_was_cut_off_for_long_still_learns_how_the_game_ended(room):
    a, b, c = seated(room, "ABC")
    room.unlink(a, c), room.unlink(b, c)
    room.run(1)
    room.do(a, cmd.VoteToAdjourn()), room.do(b, cmd.VoteToAdjourn())
    room.run(90)
    room.link(a, c), room.link(b, c)
    room.run(2)
    assert room.game(c).summary.result == room.game(a).summary.result


def test_a_removed_guest_is_audited_once(room):
    a, b, c = (room.add(name) for name in "ABC")
    guest = a.players.add_guest("Gil", None)
    room.ready(a, b, c)
    room.play(a, Ready(), guest)
    room.begin(a, b, c)
    room.remove(c)
    room.run(1)
    room.do(a, cmd.VoteToAdjourn()), room.do(b, cmd.VoteToAdjourn())
    signed = a.running.consensus.next_seq
    room.do(a, cmd.RemovePlayer(guest))
    room.run(2)
    assert (room.view(a).phase, a.running.consensus.next_seq) == ("audit", signed)


def test_a_peer_restarted_during_set_up_commits_once_and_is_dealt_in(room):
    a, *rest = (room.add(name, players=4) for name in "ABCD")
    while not a.running:
        room.tick()
    again = room.restart(a)
    room.run(2)
    assert {room.view(node).phase for node in (again, *rest)} == {"reading"}


def test_a_late_seed_cannot_deal_a_game_that_an_honest_peer_has_given_up(room):
    victim, b, c, cheat = (room.add(name, players=4) for name in "ABCD")
    while not cheat.running:
        room.tick()
    held, submit = [], cheat.running.submit
    cheat.running.submit = lambda body: (
        held.append(body) if isinstance(body, Seed) else submit(body)
    )
    room.run()
    victim.run.abort._started_at -= 5
    room.run(12)
    assert victim.running
    submit(*held)
    room.run(1)
    assert {room.view(node).phase for node in (victim, b, c)} == {"reading"}


def test_a_peer_that_sits_out_watches_game_after_game_and_holds_none_up(room):
    a, b, fan = (room.add(name) for name in ("A", "B", "Fan"))
    room.run()
    room.do(fan, cmd.LeaveOff(fan.identity.key.hex()))
    room.start(a, b)
    room.finish(b)
    room.do(a, cmd.Rematch()), room.do(b, cmd.Rematch())
    room.run(3)
    assert fan.session.game.id == a.running.id


def test_the_game_of_a_peer_that_i_left_off_does_not_take_my_screen(room):
    a, pest = room.add("A"), room.add("Pest")
    room.run()
    room.do(a, cmd.LeaveOff(pest.identity.key.hex()))
    room.do(pest, cmd.LeaveOff(a.identity.key.hex()))
    room.do(pest, cmd.AddBot())
    room.ready(pest)
    room.run(3)
    assert pest.running and a.session is None


def test_a_spectator_of_three_reads_the_players_receipt(room):
    a, b, c = seated(room, "ABC")
    fan = room.add("Fan")
    room.run(2)
    meet(room, a, b)
    room.finish(b, c)
    room.run(2)
    assert room.game(fan).summary.words == room.game(a).summary.words
    assert not room.game(fan).summary.awaited


def test_a_pause_ends_when_its_asker_leaves_or_only_bots_wait_for_long(room):
    a, b = room.add("A"), room.add("B")
    bots = [room.add(name, bot=True, players=4) for name in "XY"]
    room.ready(a, b)
    room.play(a, Ready()), room.play(b, Ready())
    room.do(a, cmd.SetPaused())
    room.run(1)
    assert room.game(b).paused_by == room.view(a).me
    room.do(a, cmd.Leave())
    room.run(1)
    assert room.game(b).paused_by is None
    room.do(b, cmd.SetPaused())
    room.run(0.5)
    assert room.game(b).paused_by == room.view(b).me
    room.run(BOTS_PAUSE_S - 1)
    assert bots[0].running.table.paused_by is not None
    room.run(2)
    assert room.game(b).paused_by is None
