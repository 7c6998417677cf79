"""Disks that sync only when the test says so."""

from dataclasses import replace

import pytest

from p2pwild.card_protocol.actions import Flip, Overdue, Release
from p2pwild.consensus.messages import Proposal, Vote
from p2pwild.node import outbox
from p2pwild.node.effects import Append, Change
from p2pwild.node.wire import FlipKey, Frame, read_frame
from p2pwild.rules.intents import Discard, Offer
from p2pwild.sim.games.run import simulate
from p2pwild.sim.games.scenario import Scenario
from p2pwild.sim.world.faults import Fault
from tests.node.room import Room, call, changes_of, seated

SYNCS_IN_A_MEET = 6


def slow_down(room, *nodes):
    for node in nodes:
        room.disk(node).slow = True


def sync(room, *nodes):
    """Each of these disks ends the sync that it is in, and all that follows from that happens."""
    for node in nodes:
        room.disk(node).finish(len(room.disk(node).under_way))
    room.run()


def syncing(room, node):
    appends = (it for it in room.disk(node).under_way if isinstance(it, Append))
    return [entry for it in appends for entry in it.entries]


def agree(room, a, b, *slow):
    call(room, a)
    room.play(b, Offer(room.view(a).me, room.view(b).hand[0].id))
    slow_down(room, *slow)
    room.play(a, Offer(room.view(b).me))


def shows_cards(room, node):
    view = room.view(node)
    return bool(view.history) or any(meet.cards for meet in view.meets)


def test_a_call_leaves_only_after_its_sync(room):
    a, b = seated(room, "AB")
    slow_down(room, a)
    call(room, a)
    assert room.view(a).mine.call and not room.view(b).seats[room.view(a).me].call
    sync(room, a)
    assert room.view(b).seats[room.view(a).me].call


def syncs_before_both_cards(turn):
    room = Room()
    nodes = seated(room, "ABCD")
    agree(room, nodes[turn], nodes[turn - 1], *nodes)
    syncs = 0
    while not all(shows_cards(room, node) for node in nodes) and syncs < 20:
        room.now += 0.02
        room.run()
        sync(room, *nodes)
        syncs += 1
    return syncs


def test_how_many_syncs_in_a_row_come_before_both_cards_whoever_leads():
    assert max(map(syncs_before_both_cards, range(4))) == SYNCS_IN_A_MEET


def flip_keys_from(room, node):
    frames = (read_frame(frame) for sender, _, frame in room.frames if sender is node)
    return [it for frame in frames for it in frame.messages if isinstance(it, FlipKey)]


@pytest.mark.parametrize("in_step", [False, True])
def test_no_flip_key_leaves_before_the_vote_that_made_the_releases_final(room, in_step):
    """In step, that vote is being synced when the others come. Otherwise it is signed last."""
    a, *others = seated(room, "ABCD" if in_step else "AB")
    agree(room, a, others[0], a, *others)

    def released():
        meet = a.running.table.board.meets.get(0)
        return meet and None not in meet.released

    def voting():
        return any(isinstance(it, Vote) and it.kind == "finalize" for it in syncing(room, a))

    while not released():
        if in_step and not (voting() and len(list(a.running.heard(Release))) == 2):
            sync(room, a, *others)
        else:
            sync(room, *others)
            sync(room, *([] if released() else [a]))
    assert voting() and not flip_keys_from(room, a)


def test_a_false_flip_key_shows_nothing_and_convicts_nobody(room):
    a, b = seated(room, "AB")
    agree(room, a, b, a, b)
    while not a.running.table.meets:
        sync(room, a, b)
    lies = (FlipKey(0, bytes(32)), FlipKey(0, b"x" * 32), FlipKey(1, bytes(32)))
    a.receive(b.identity.key, Frame(a.running.id, lies), room.now)
    while not flip_keys_from(room, b):
        sync(room, a, b)
    assert len(a.running.flip_keys) == 1 and not shows_cards(room, a)
    sync(room, a, b)
    assert shows_cards(room, a) and not a.running.table.expelled


def proposals_from(room, key):
    frames = (read_frame(frame) for sender, _, frame in room.frames if sender.identity.key == key)
    return {it.block for frame in frames for it in frame.messages if isinstance(it, Proposal)}


def test_a_leader_that_crashes_before_its_proposal_is_synced_makes_no_other(room):
    nodes = seated(room, "ABC")
    game = nodes[0].running
    key = game.keys[game.table.committee.leader(game.consensus.view)]
    leader, a, b = sorted(nodes, key=lambda node: node.identity.key != key)
    slow_down(room, leader, a, b)
    room.frames.clear()
    call(room, a)
    sync(room, a)
    (block,) = proposals_from(room, key)
    assert block not in room.disk(leader).entries
    call(room, b)  # so that another proposal would differ
    room.disk(leader).slow = False
    leader = room.restart(leader)
    leader.session.play(room.view(leader).me, Discard(room.view(leader).hand[0].id), room.now)
    room.run()
    room.disk(a).slow = room.disk(b).slow = False
    sync(room, a, b)
    room.run(2)
    assert [it for it in proposals_from(room, key) if it.view == block.view] == [block]
    assert all(it.running.all_final and not it.running.consensus.proofs for it in (leader, a, b))


def test_a_peer_whose_disk_has_stopped_still_follows_the_game(room):
    a, b, _, stopped = seated(room, "ABCD")
    agree(room, a, b, stopped)
    room.run(1.5)
    assert room.disk(stopped).under_way and len(room.view(stopped).history) == 1


def test_a_peer_stops_rather_than_hold_too_much_and_goes_on_when_its_disk_does(room, monkeypatch):
    a, b = seated(room, "AB")
    monkeypatch.setattr(outbox, "MAX_HELD_MESSAGES", 3)
    slow_down(room, a)
    call(room, a)
    room.run(2)
    held = len(a._outbox._held)
    room.run(5)
    assert len(a._outbox._held) == held <= 4
    monkeypatch.undo()
    room.disk(a).slow = False
    sync(room, a)
    room.run(2)
    assert room.view(b).seats[room.view(a).me].call and a.running.all_final


@pytest.mark.parametrize("peers", [2, 3, 4])
def test_crashes_in_the_middle_of_syncs_convict_nobody(peers):
    crashes = tuple(Fault("crash", 2 + 0.73 * n, 0.01, (n % peers,)) for n in range(12))
    scenario = replace(Scenario(peers, (1,) * peers), faults=crashes, sync_s=0.05)
    lost = []

    def prepare(world):
        crash = world.crash
        world.crash = lambda host: (lost.extend(host.disk.under_way), crash(host))

    assert simulate(scenario, prepare).result.finished and lost


def test_time_in_which_its_own_disk_kept_a_peer_silent_counts_against_nobody(room):
    """Two hold a meet as locked, by votes that they cannot send, and the third has yet to learn."""
    a, b, c = seated(room, "ABC")
    agree(room, a, c, a, b, c)
    while not any(isinstance(it, Vote) and it.kind == "finalize" for it in syncing(room, a)):
        sync(room, a, b, c)
    while not (a.running.table.meets and b.running.table.meets):
        sync(room, c)
        room.run(0.01)
    room.disk(c).slow = False
    room.run(7)
    assert not c.running.table.meets
    assert not any(True for node in (a, b) for _ in node.running.heard(Overdue))
    room.disk(a).slow = room.disk(b).slow = False
    sync(room, a, b, c)
    room.run(2)
    assert None not in room.view(c).history[0].cards and not c.running.table.away


def test_screens_are_not_woken_for_a_release_or_for_too_few_flips(room):
    a, b, *others = nodes = seated(room, "ABCD")
    agree(room, a, b, *nodes)
    watcher = others[0]

    changes = changes_of(watcher)

    def until(condition, *disks):
        while not condition():
            changes.clear()
            room.now += 0.02
            sync(room, *disks)
        return Change.MOVES in changes

    assert not until(lambda: list(watcher.running.heard(Release)), *nodes)
    until(lambda: list(watcher.running.heard(Flip)), *nodes)
    game, meet = watcher.running, watcher.running.table.meets[0]
    game.flip_keys.clear()
    woken = []
    for node in (a, b):
        watcher.poll(room.now)
        game.hear_flip_key(node.running.me, FlipKey(0, node.running.secrets.flip_key(0)))
        woken.append((Change.MOVES in watcher.poll(room.now).changes, shows_cards(room, watcher)))
    assert woken == [(False, False), (True, True)] and not meet.flips


def test_only_the_first_view_times_out_on_disks_that_are_all_slow():
    worlds = []
    simulate(Scenario(1, (1,) * 4, pace_s=1, sync_s=0.2), worlds.append)
    consensus = worlds[0].hosts[0].node.last.consensus
    assert consensus.view > 50 and list(consensus.chain.nullified) == [1]
