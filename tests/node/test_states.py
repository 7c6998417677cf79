"""A node's named states, and its promise to report every change that a screen would show."""

from contextlib import suppress
from random import Random

import pytest
from msgspec.structs import replace

from p2pwild.consensus.messages import Block, Certificate
from p2pwild.node import commands as cmd
from p2pwild.node.effects import Addresses, Change, DropJournal
from p2pwild.node.states import Cause, State
from p2pwild.rules.cards import Creature
from p2pwild.rules.charter import Options
from p2pwild.rules.intents import Call, Discard, Offer, Ready, Refused
from p2pwild.views.lobby_view import lobby_notes, lobby_view, tables
from tests.node.room import Room, changes_of


def test_a_player_and_a_latecomer_pass_through_every_state():
    room = Room()
    a, b = room.add("A", table=""), room.add("B")
    assert (a.state, b.state) == (State.HOME, State.LOBBY)
    room.do(a, cmd.Join("den"))
    room.start(a, b)
    late = room.add("Late")
    room.run(2)
    assert (a.state, late.state) == (State.PLAYING, State.WATCHING)
    room.finish(b)
    room.run(1)
    assert (a.state, late.state) == (State.FINISHED, State.WATCHED)
    for node in (a, b, late):
        room.do(node, cmd.Rematch())
    room.split()
    room.do(a, cmd.Leave())
    assert a.state is State.LEAVING
    room.run(2)
    assert (a.state, a.session) == (State.HOME, None)


def test_a_move_that_the_table_of_states_lacks_is_our_own_bug():
    room = Room()
    a, b = room.add("A"), room.add("B")
    room.start(a, b)
    with pytest.raises(RuntimeError, match="JOIN cannot happen to a node in PLAYING"):
        a._become(Cause.JOIN)


def test_a_pause_is_reported_even_when_those_who_are_missing_have_left():
    room = Room()
    a, b, c, d = (room.add(name) for name in "ABCD")
    room.start(a, b, c, d)
    room.do(d, cmd.Leave())
    room.remove(c)
    room.run(0.3)
    changes = changes_of(a)
    room.run(2)
    assert Change.DELAYS in changes and room.game(a).paused


def test_a_rematch_that_no_longer_holds_is_reported():
    room = Room()
    a, b = room.add("A"), room.add("B")
    room.start(a, b)
    room.finish(b)
    room.do(a, cmd.BackToLobby()), room.do(a, cmd.SetOptions(Options(relaxed=True)))
    b.command(cmd.Rematch(), room.now)
    b.poll(room.now)
    assert room.lobby(b).ready
    changes = changes_of(b)
    room.step(b)
    assert Change.LOBBY in changes and not room.lobby(b).ready


def screen(room, node):
    game = node.session and room.game(node)
    game = game and replace(game, view=replace(game.view, now=0.0))
    return game, lobby_view(node), tables(node), lobby_notes(node)


def do_anything(room, node, rng):
    view = node.session and room.view(node)
    if view and view.hand and view.phase != "over" and rng.random() < 0.95:
        card, seat = rng.choice(view.hand).id, rng.randrange(len(view.seats))
        moves = [Ready(), Call(card, Creature.SKEEVIL), Offer(seat, card), Discard(card)]
        node.session.play(view.me, rng.choice(moves), room.now)
    else:
        rare = [cmd.Leave(), cmd.BackToLobby(), cmd.Rematch(), cmd.SetOptions(Options(True))]
        command = rng.choice([*rare, *[cmd.SetReady()] * 12])
        node.command(command if node.lobby.seated else cmd.Join("den"), room.now)


@pytest.mark.parametrize("seed", range(4))
def test_no_screen_changes_without_the_node_saying_so(seed):
    room, rng = Room(), Random(seed)
    nodes = [room.add(name) for name in "ABC"]
    shown, states, changes = {}, set(), {node: changes_of(node) for node in nodes}
    for _ in range(900):
        if rng.random() < 0.5:
            with suppress(Refused):  # most of what is tried at random is not allowed just then
                do_anything(room, rng.choice(nodes), rng)
        if rng.random() < 0.02:
            (room.unlink if rng.random() < 0.3 else room.link)(*rng.sample(nodes, 2))
        room.now += 0.05
        room.tick()
        for node in nodes:
            states.add(node.state)
            before, shown[node] = shown.get(node), screen(room, node)
            room.poll(node)
            assert changes[node] or before == shown[node]
            changes[node].clear()
    assert {State.LOBBY, State.PLAYING} <= states


def test_a_crash_loses_only_what_no_frame_rested_on():
    room = Room()
    a, *_ = (room.add(name, players=4, bot=True) for name in "ABCD")
    waiting = []
    while not a.last:
        room.now += 0.01
        room.tick()
        unwritten = a._journal._entries if a.running else []
        assert not (unwritten and any(sender is a for sender, _, _ in room.frames))
        room.frames.clear()
        waiting += unwritten
    assert waiting and all(isinstance(entry, Block | Certificate | Addresses) for entry in waiting)


def test_a_journal_outlasts_its_last_frames_and_its_record():
    room = Room()
    a, b = room.add("A"), room.add("B")
    room.start(a, b)
    disk = room.disk(a)
    disk.slow = True
    while a.running:
        if (hand := room.view(b).hand) and room.view(b).phase == "playing":
            room.play(b, Discard(hand[0].id))
        disk.finish(len(disk.under_way))
        room.run(0.02)
    assert a.needed and not disk.record
    assert not any(isinstance(it, DropJournal) for it in disk.under_way)
    room.frames.clear()
    disk.finish(len(disk.under_way))
    assert room.step(a) and disk.record and disk.start and not disk.under_way
    room.step(a)
    assert disk.under_way[0] == DropJournal()
