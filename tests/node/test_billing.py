"""What one peer can make another pay, in checks and in memory, and who is billed for it."""

import pytest
from msgspec.structs import replace

from p2pwild.card_protocol.actions import Back, write
from p2pwild.consensus import simplex
from p2pwild.consensus.committee import Committee
from p2pwild.consensus.genesis import agree, game_domain
from p2pwild.consensus.messages import (
    NO_BLOCK,
    Block,
    Blocks,
    Certificate,
    Fetch,
    Heartbeat,
    Proposal,
)
from p2pwild.crypto.encoding import PROTOCOL_VERSION
from p2pwild.crypto.keys import Identity
from p2pwild.lobby.presence import Announcement, Presence, Setting
from p2pwild.net.token_bucket import Rate
from p2pwild.node import rate_limits
from p2pwild.node.commands import SetOwner
from p2pwild.node.states import State
from p2pwild.node.wire import read_frame, write_frames
from p2pwild.rules.charter import Charter, Member, Options, Player, SignedCharter
from p2pwild.rules.deck import built_in_deck
from tests.node.room import meet, seated


def send(room, sender, to, *messages):
    for frame in write_frames(to.session.game.id, messages):
        to.receive(sender.identity.key, frame, room.now)


def actions(node, count):
    game = node.running
    first, sign = game.consensus.next_seq, game.table.committee.sign_action
    return [sign(node.identity, first + n, write(Back())) for n in range(count)]


def proposal(leader, views_ahead, inside):
    game = leader.running
    view = game.consensus.view + views_ahead
    block = Block(view + (game.me - view) % len(game.keys), 0, game.id, tuple(inside))
    committee = game.table.committee
    vote = committee.sign_vote(leader.identity, "propose", block.view, committee.block_hash(block))
    return Proposal(block, vote.signature)


def is_read(room, sender, by):
    send(room, sender, by, Heartbeat(12345, NO_BLOCK, ()))
    return by.running.consensus.final_views[sender.running.me] == 12345


def test_relayed_actions_are_billed_to_their_signer_and_the_relayer_is_still_read(
    room, monkeypatch
):
    monkeypatch.setattr(rate_limits, "CHECKS", Rate(600, 50))
    a, relayer, cheat = seated(room, "ABC")
    committee = a.running.table.committee
    before = committee.checks
    send(room, relayer, a, *actions(cheat, 100))
    assert committee.checks - before == 50
    assert is_read(room, relayer, by=a) and not is_read(room, cheat, by=a)


def test_what_is_repeated_or_too_far_ahead_costs_no_check(room):
    a, b, _ = seated(room, "ABC")
    committee, view = a.running.table.committee, a.running.consensus.view
    held = [*actions(b, 1), committee.sign_vote(b.identity, "nullify", view + 5, NO_BLOCK)]
    send(room, b, a, *held)
    before = committee.checks
    resigned = [replace(message, signature=bytes(64)) for message in held]
    send(room, b, a, *held, *resigned, committee.sign_action(b.identity, 5000, "x"))
    assert committee.checks == before


def test_a_future_proposal_costs_one_check_and_is_not_relayed_yet(room):
    a, b, cheat = seated(room, "ABC")
    send(room, b, a, Heartbeat(0, NO_BLOCK, (a.running.me,)))  # B does not hear the cheat
    room.step(a)
    before = a.running.table.committee.checks
    send(room, cheat, a, proposal(cheat, 5, actions(cheat, 100)))
    assert a.running.table.committee.checks - before == 1
    assert not any(b'"proposal"' in frame for _, frame in room.step(a))


def test_a_misshapen_proposal_is_refused_before_any_check(room, caplog):
    a, _, cheat = seated(room, "ABC")
    before = a.running.table.committee.checks
    send(room, cheat, a, proposal(cheat, 5, actions(cheat, 1) * 500))
    assert a.running.table.committee.checks == before and "out of order" in caplog.text


def test_a_members_debt_outlasts_its_link_but_is_paid_off_in_time(room):
    a, b = seated(room, "AB")
    forged = replace(actions(b, 1)[0], signature=bytes(64))
    for _ in range(int(rate_limits.BAD_FRAMES.burst)):
        send(room, b, a, forged)
    room.unlink(a, b), room.link(a, b)
    assert not is_read(room, b, by=a)
    room.run(2)
    meet(room, a, b)
    assert len(room.view(a).history) == 1


def test_a_peer_that_has_fetched_too_much_is_not_answered_but_is_still_read(room, monkeypatch):
    monkeypatch.setattr(rate_limits, "ANSWERED_ITEMS", Rate(2400, 100))
    a, b = seated(room, "AB")
    send(room, b, a, *[Fetch(a.running.consensus.chain.final_hash, 0)] * 100)
    assert 0 < sum(frame.count(b'"type":"blocks"') for _, frame in room.step(a)) < 10
    assert is_read(room, b, by=a)


def test_strangers_share_one_allowance_for_a_games_blocks(room, monkeypatch):
    monkeypatch.setattr(rate_limits, "ANSWERED_ITEMS", Rate(2400, 400))
    a, b = seated(room, "AB")
    meet(room, a, b)
    fetch = Fetch(a.running.consensus.chain.final_hash, 0)
    frame = next(write_frames(a.running.id, [fetch] * 100))
    for number in range(10):
        a.link_up(bytes([100 + number]) * 32)
        a.receive(bytes([100 + number]) * 32, frame, room.now)
    answers = [m for _, f in room.step(a) if read_frame(f).game for m in read_frame(f).messages]
    assert 0 < len(answers) < 20


def test_a_restless_presence_is_relayed_slowly_and_costs_its_relayer_nothing(room):
    a, relayer = room.add("A"), room.add("Relayer")
    pest = room.add("Pest", link=False)
    room.link(pest, relayer)
    room.run(1)
    room.frames.clear()
    for number in range(100):
        pest.command(SetOwner(f"Pest {number}"), room.now)
        room.tick(), room.tick()
    relayed = sum(b"Pest" in frame for by, to, frame in room.frames if (by, to) == (relayer, a))
    assert 0 < relayed <= rate_limits.CHANGES_RELAYED.burst
    relayer.command(SetOwner("Renamed"), room.now)
    room.run(1.1)
    assert room.roster(a) == ["A", "Pest 99", "Renamed"]


def test_a_strangers_endless_game_cannot_fill_a_spectators_memory(room, monkeypatch):
    monkeypatch.setattr(simplex, "MAX_SPECTATOR_BYTES", 200_000)
    evil, players = Identity(b"e" * 32), (Player("a", "A", 0, "bot"), Player("b", "B", 1, "bot"))
    charter = Charter(PROTOCOL_VERSION, "den", (Member(evil.key, bytes(32), players),), Options())
    committee = Committee(game_domain(charter), charter.keys)
    game, heavy = committee.domain.game, (committee.sign_action(evil, 1, "x" * 3000),)
    blocks = [Block(6, 5, b"?" * 32, heavy)]
    for _ in range(200):
        top = blocks[-1]
        blocks.append(Block(top.view + 1, top.view, committee.block_hash(top), heavy))
    vote = committee.sign_vote(evil, "finalize", blocks[-1].view, committee.block_hash(blocks[-1]))
    me = Presence(evil.key, "den", bytes(32), players, Setting(0, False, Options()))
    me = replace(me, playing=game, dealt=game)
    node, held = room.add("Me"), []
    node.link_up(evil.key)
    for about, message in (
        (None, Announcement(me, 0, evil.sign(me.statement(0)))),
        (game, SignedCharter(charter, (agree(evil, charter),))),
        (game, Certificate("finalize", vote.view, vote.block, ((0, vote.signature),))),
        *((game, Blocks((block,))) for block in reversed(blocks)),
    ):
        node.receive(evil.key, next(write_frames(about, [message])), room.now)
        held += [len(node.session.game.consensus.chain.candidates)] if node.session else []
        room.step(node)
    assert 40 < max(held) < 50
    room.run(2)
    assert node.state is State.LOBBY


def watch_a_stranger(room):
    stranger = room.add("Stranger")
    stranger.players.add_bot(None, "normal")
    room.start(stranger)
    watcher = room.add("Watcher")
    room.run(3)
    room.freeze(stranger)
    committee = stranger.running.table.committee

    def certify(view, block):
        vote = committee.sign_vote(stranger.identity, "finalize", view, committee.block_hash(block))
        return Certificate("finalize", view, vote.block, ((0, vote.signature),))

    assert watcher.state is State.WATCHING
    return stranger, watcher, committee, certify


@pytest.mark.parametrize("false_parent", [False, True])
def test_a_spectator_stops_watching_a_quorum_that_certifies_nonsense(room, false_parent):
    stranger, watcher, committee, certify = watch_a_stranger(room)
    chain = watcher.session.game.consensus.chain
    view = chain.final_view
    low = Block(view + 1, *((0, b"?" * 32) if false_parent else (view, chain.final_hash)), ())
    high = Block(view + 2, view + 1, committee.block_hash(low), ())
    blocks = (low,) if false_parent else (high, low)
    send(room, stranger, watcher, *(certify(view + 2, block) for block in blocks))
    room.step(watcher)
    send(room, stranger, watcher, Blocks(blocks))
    room.step(watcher)
    assert watcher.state is State.LOBBY


def test_a_flood_of_heartbeats_gets_few_answers(room):
    a, b = seated(room, "AB")
    send(room, b, a, *[Heartbeat(0, NO_BLOCK, (0, 1))] * 5_000)
    assert 300 < len(a.running.consensus.outbox) <= rate_limits.PROMPTS.burst
    room.run(1)
    assert is_read(room, b, a)


def test_a_crowd_of_big_presences_is_relayed_within_one_allowance(room):
    a, _ = seated(room, "AB")
    card = built_in_deck()[0]
    deck = tuple(replace(card, name=f"Card {n}", text="語" * 100) for n in range(64))
    setting = Setting(0, False, Options(deck=deck))
    for stranger in (Identity(bytes([100 + n]) * 32) for n in range(24)):
        me = Presence(stranger.key, "den", bytes(32), a.lobby.me.players, setting)
        (frame,) = write_frames(None, [Announcement(me, 0, stranger.sign(me.statement(0)))])
        a.link_up(stranger.key)
        a.receive(stranger.key, frame, room.now)
    burst = rate_limits.RELAYED_BYTES.burst
    assert 24 * 23 * len(frame) > 2 * burst
    assert burst / 2 < sum(len(frame) for _, frame in room.step(a)) < burst * 1.1
