"""Rules 9 to 16 of protocol/ordering.md."""

from p2pwild.consensus.base import Proposer
from p2pwild.consensus.messages import Action, Block, Certificate, Heartbeat, Proposal, Vote
from p2pwild.consensus.simplex import Simplex
from tests.consensus.ring import Ring, is_vote


def kinds_sent(ring):
    return {type(message) for _, _, message in ring.sent}


def test_rule_9_an_action_behind_a_gap_waits_quietly_and_then_follows():
    ring = Ring()
    for peer in ring.peers[:3]:
        peer.receive(3, ring.action(3, 1, "second"), 0)
    ring.run(2)
    assert kinds_sent(ring) == {Heartbeat}
    ring.peers[1].receive(3, ring.action(3, 0, "first"), ring.now)
    ring.run(1)
    assert ring.log(0) == ["first", "second"]


def test_rule_9_an_action_stops_being_pending_when_its_twin_is_final():
    ring = Ring()
    ring.peers[0].receive(3, ring.action(3, 0, "loser"), 0)
    ring.peers[1].receive(3, ring.action(3, 0, "winner"), 0)
    ring.run(1)
    assert ring.log(0) == ["winner"]
    assert not ring.peers[0].pool.pending


def test_rule_10_an_idle_table_sends_only_heartbeats():
    ring = Ring()
    ring.peers[0].submit("x")
    ring.pump()
    ring.sent.clear()
    ring.run(5)
    assert kinds_sent(ring) == {Heartbeat}


def test_rule_10_a_notarized_block_that_a_peer_lacks_is_work():
    ring = Ring()
    ring.isolate(0)
    ring.peers[0].receive(1, ring.certificate("notarize", 1, b"?" * 32, (1, 2, 3)), 0)
    ring.run(0.35)
    assert ring.votes(0, "nullify") == {2}


def test_rule_11_an_empty_block_makes_its_ancestor_final():
    ring = Ring()
    ring.drop = lambda s, t, m: is_vote(m, "finalize") and m.view == 1
    ring.peers[0].submit("x")
    ring.run(0.05)
    assert ring.log(0) == []
    ring.run(0.05)
    assert [len(final.block.actions) for final in ring.peers[0].chain.log.values()] == [1, 0]


def test_rule_12_a_time_out_resends_what_was_lost_again_and_again():
    ring = Ring()
    ring.drop = lambda s, t, m: not isinstance(m, Heartbeat)
    ring.peers[0].submit("x")
    ring.run(5)
    ring.heal()
    ring.run(3)
    assert [ring.log(n) for n in range(4)] == [["x"]] * 4


def test_rule_12_a_new_link_resends_at_once():
    ring = Ring()
    ring.isolate(0)
    ring.peers[0].submit("x")
    ring.pump()
    ring.heal()
    ring.peers[0].resend(1)
    ring.pump()
    assert ring.log(2) == ["x"]


def test_rule_13_a_peer_that_fell_behind_catches_up_at_an_idle_table():
    ring = Ring()
    ring.isolate(0)
    for number in range(300):  # more blocks than one answer holds
        ring.peers[1].submit(str(number))
        ring.run(0.7 if number < 4 else 0)
    ring.run(3)
    ring.drop = lambda s, t, m: isinstance(m, Certificate) and s != 3  # one helper is enough
    for peer in ring.peers:
        peer.resend = lambda to: None  # heartbeats alone must do it
    ring.run(1)
    assert ring.log(0) == ring.log(1) == [str(number) for number in range(300)]


def test_rule_14_peers_with_no_link_are_relayed_without_waiting_for_a_time_out():
    ring = Ring()
    ring.drop = lambda s, t, m: 3 not in (s, t)  # a star
    ring.run(1.5)
    ring.peers[0].submit("x")
    ring.pump()
    assert [ring.log(n) for n in range(4)] == [["x"]] * 4


def test_rule_15_all_that_a_peer_signs_or_relies_on_is_in_its_journal():
    ring = Ring()
    ring.peers[1].submit("x")
    ring.pump()
    journal = ring.journals[1]
    signed = [m for s, _, m in ring.sent if s == 1 and isinstance(m, Action | Proposal | Vote)]
    assert signed and all(message in journal for message in signed)
    order = [e.kind if isinstance(e, Vote) else type(e) for e in ring.journals[0]]
    assert order == [Block, "notarize", Certificate, "finalize", Certificate]


def test_rule_15_a_notarized_block_survives_every_peer_restarting():
    ring = Ring()
    ring.drop = lambda s, t, m: is_vote(m, "finalize")
    ring.peers[0].submit("x")
    ring.pump()
    for number in range(4):
        ring.restart(number)
    assert [peer.view for peer in ring.peers] == [2] * 4
    ring.heal()
    ring.run(1)
    assert [ring.log(n) for n in range(4)] == [["x"]] * 4
    assert ring.peers[0].submit("y").seq == 1


def test_a_restarted_peer_counts_its_own_nullify():
    ring = Ring()
    ring.drop = lambda s, t, m: True
    for peer in (0, 2, 3):
        ring.peers[peer].submit(str(peer))
    ring.run(0.35)
    ring.restart(0)
    for voter in (2, 3):
        ring.peers[0].receive(voter, ring.vote(voter, "nullify", 1), ring.now)
    assert ring.peers[0].view == 2


def test_rule_16_a_silent_leader_costs_no_time_and_no_views_while_idle():
    ring = Ring()
    ring.isolate(1)
    ring.run(3)
    assert ring.peers[0].view == 1
    ring.peers[0].submit("x")
    ring.pump()
    assert ring.log(2) == ["x"]


def test_rule_16_views_do_not_spin_without_a_quorum():
    ring = Ring()
    ring.isolate(1, 2)
    ring.peers[0].submit("x")
    ring.run(10)
    assert ring.votes(0, "nullify") == {1}


def test_rule_16_only_a_stale_nullify_is_answered():
    ring = Ring()
    ring.isolate(3)
    ring.peers[0].submit("x")
    ring.pump()
    peer = ring.peers[0]
    peer.receive(3, ring.vote(3, "notarize", 1, peer.chain.final_hash), 0)
    assert peer.outbox == []
    peer.receive(3, ring.vote(3, "nullify", 1), 0)
    assert peer.outbox == [(3, peer.chain.finalization)]


def test_a_leader_holds_a_block_briefly_when_more_is_coming():
    ring = Ring()
    ring.peers[1] = Simplex(ring.committee, ring.ids[1], 0.0, Proposer(worth_waiting=lambda: True))
    ring.peers[0].submit("x")
    ring.run(0.005, step=0.005)
    ring.peers[2].submit("y")
    ring.run(0.01, step=0.005)
    assert [len(final.block.actions) for final in ring.peers[0].chain.log.values()] == [2]
