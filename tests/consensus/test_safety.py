"""Rules 1 to 8 of protocol/ordering.md."""

import pytest
from msgspec.structs import replace

from p2pwild.consensus.committee import Committee, culprit, quorum
from p2pwild.consensus.messages import NO_BLOCK, Blocks, DoubleAction, DoubleVote, Fork
from p2pwild.consensus.pool import MAX_ACTIONS_AHEAD
from p2pwild.consensus.simplex import MAX_VIEWS_AHEAD
from p2pwild.crypto.encoding import Domain, Malformed
from tests.consensus.ring import Ring, is_vote

A, B = b"a" * 32, b"b" * 32


def test_two_quorums_share_an_honest_peer_except_at_three():
    assert [quorum(n) for n in range(1, 9)] == [1, 2, 2, 3, 4, 4, 5, 5]
    assert [n for n in range(2, 9) if 2 * quorum(n) - n < 2] == [3]


@pytest.mark.parametrize("size", [1, 2, 3, 4, 8])
def test_all_peers_get_one_log_with_each_peers_actions_in_order(size):
    ring = Ring(size)
    for round_ in range(3):
        for number, peer in enumerate(ring.peers):
            peer.submit(f"{number}.{round_}")
        ring.pump()
    assert all(ring.log(n) == ring.log(0) for n in range(size))
    assert [body for body in ring.log(0) if body[0] == "0"] == ["0.0", "0.1", "0.2"]
    assert len(ring.log(0)) == 3 * size


def test_a_notarized_block_is_not_final():
    ring = Ring()
    ring.drop = lambda s, t, m: is_vote(m, "finalize")
    ring.peers[0].submit("x")
    ring.pump()
    assert [peer.view for peer in ring.peers] == [2] * 4
    assert ring.log(0) == []


def test_a_block_that_skips_a_view_without_its_nullify_certificate_gets_no_vote():
    ring = Ring()
    ring.isolate(0)
    first, at = ring.proposal(1)
    ring.peers[0].receive(1, first, 0)
    ring.peers[0].receive(1, ring.certificate("notarize", 1, at, (1, 2, 3)), 0)
    ring.peers[0].receive(2, ring.proposal(2)[0], 0)
    ring.pump()
    assert 2 not in ring.votes(0, "notarize")
    ring.peers[0].receive(1, ring.certificate("nullify", 1, NO_BLOCK, (1, 2, 3)), 0)
    ring.pump()
    assert 2 in ring.votes(0, "notarize")  # it holds both kinds of certificate for view 1


def test_a_block_that_skips_an_action_gets_no_vote():
    ring = Ring()
    ring.isolate(0)
    ring.peers[0].receive(1, ring.proposal(1, ring.action(2, 1, "second"))[0], 0)
    ring.pump()
    assert ring.votes(0, "notarize") == set()


@pytest.mark.parametrize("restart", [False, True])
def test_a_peer_that_nullified_a_view_never_finalizes_it(restart):
    ring = Ring()
    ring.isolate(0)
    ring.peers[0].submit("x")
    ring.run(0.35)
    assert ring.votes(0, "nullify") == {1}
    if restart:
        ring.restart(0)
    ring.peers[0].receive(1, ring.certificate("notarize", 1, A, (1, 2, 3)), ring.now)
    ring.run(3)  # through several resends
    assert ring.peers[0].view == 2
    assert ring.votes(0, "finalize") == set()


def test_a_restarted_peer_does_not_vote_for_a_second_block():
    ring = Ring()
    ring.isolate(0)
    ring.peers[0].receive(1, ring.proposal(1)[0], 0)
    ring.pump()
    ring.restart(0)
    ring.peers[0].receive(1, ring.proposal(1, ring.action(1, 0, "other"))[0], 0)
    ring.run(1)
    assert len({m.block for s, _, m in ring.sent if s == 0 and is_vote(m, "notarize")}) == 1


def test_a_certificate_overrides_the_proposal_that_a_peer_voted_for():
    ring = Ring()
    ring.isolate(0)
    ring.peers[0].receive(1, ring.proposal(1)[0], 0)
    ring.peers[2].submit("real")
    ring.pump()
    ring.heal()
    ring.run(1)
    assert ring.log(0) == ["real"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("notarize", A), ("notarize", B)),
        (("finalize", A), ("finalize", B)),
        (("nullify", NO_BLOCK), ("finalize", A)),
        (("finalize", A), ("nullify", NO_BLOCK)),
    ],
)
def test_a_double_vote_is_proof(first, second):
    ring = Ring()
    for kind, block in (first, second):
        ring.peers[0].receive(3, ring.vote(3, kind, 1, block), 0)
    assert {p: culprit(proof) for p, proof in ring.peers[0].proofs.items()} == {3: 3}


def test_two_proposals_are_proof():
    ring = Ring()
    ring.peers[0].receive(1, ring.proposal(1)[0], 0)
    ring.peers[0].receive(1, ring.proposal(1, ring.action(1, 0, "x"))[0], 0)
    assert list(ring.peers[0].proofs) == [1]


def test_what_honest_peers_sign_is_no_proof():
    ring = Ring()
    pairs = [
        (ring.vote(3, "notarize", 1, A), ring.vote(3, "nullify", 1)),
        (ring.vote(3, "notarize", 1, A), ring.vote(3, "finalize", 1, B)),
        (ring.vote(3, "nullify", 1), ring.vote(3, "finalize", 2, A)),
        (ring.vote(3, "nullify", 1), ring.vote(2, "finalize", 1, A)),
        (ring.vote(3, "nullify", 1), replace(ring.vote(3, "nullify", 1), block=A)),
        (ring.vote(3, "nullify", 1), replace(ring.vote(3, "notarize", 1, A), kind="finalize")),
    ]
    other = Committee(Domain(1, B), ring.committee.keys)
    pairs.append((ring.vote(3, "nullify", 1), other.sign_vote(ring.ids[3], "finalize", 1, A)))
    assert not any(ring.committee.valid_proof(DoubleVote(*pair)) for pair in pairs)
    action = ring.action(3, 0, "x")
    same = (ring.committee.body_hash(3, "x"), action.signature)
    assert not ring.committee.valid_proof(DoubleAction(3, 0, same, same))


def test_two_actions_with_one_number_are_proof_even_after_one_is_final():
    ring = Ring()
    ring.peers[3].submit("x")
    ring.pump()
    ring.peers[0].receive(3, ring.action(3, 0, "y"), 0)
    assert ring.committee.valid_proof(ring.peers[0].proofs[3])
    assert ring.log(0) == ["x"]


def test_a_forged_late_vote_convicts_nobody():
    ring = Ring()
    ring.peers[0].submit("x")
    ring.pump()
    forged = replace(ring.vote(2, "nullify", 1), peer=3)
    ring.peers[0].receive(2, forged, 0)
    with pytest.raises(Malformed):
        ring.peers[0].receive(3, forged, 0)
    assert ring.peers[0].proofs == {}


def test_what_is_wrongly_signed_or_from_another_game_is_dropped():
    ring = Ring()
    other = Committee(Domain(1, B), ring.committee.keys)
    short = ring.certificate("finalize", 1, A, (1, 2))
    for message in (
        other.sign_action(ring.ids[1], 0, "x"),
        other.sign_vote(ring.ids[1], "notarize", 1, A),
        replace(ring.action(1, 0, "x"), body="y"),
        replace(ring.action(1, 0, "x"), peer=7),
        ring.action(1, 1, "x" * 5000),
        replace(ring.proposal(1)[0], signature=ring.proposal(2)[0].signature),
        short,
        replace(short, signatures=(*short.signatures, short.signatures[-1])),
    ):
        with pytest.raises(Malformed):
            ring.peers[0].receive(1, message, 0)


def test_not_even_a_quorum_can_finalize_a_forged_action():
    ring = Ring()
    ring.isolate(0)
    proposal, at = ring.proposal(1, replace(ring.action(1, 0, "I confess"), peer=0))
    ring.peers[0].receive(1, ring.certificate("finalize", 1, at, (1, 2, 3)), 0)
    ring.pump()
    with pytest.raises(Malformed):
        ring.peers[0].receive(1, Blocks((proposal.block,)), 0)
    ring.pump()
    assert ring.log(0) == []


def test_the_far_future_is_not_stored():
    ring = Ring()
    peer = ring.peers[0]
    peer.receive(1, ring.vote(1, "nullify", MAX_VIEWS_AHEAD + 2), 0)
    peer.receive(2, ring.proposal(MAX_VIEWS_AHEAD + 2)[0], 0)
    peer.receive(1, ring.action(1, MAX_ACTIONS_AHEAD, "x"), 0)
    peer.receive(1, Blocks((ring.proposal(1)[0].block,)), 0)
    assert (peer._ballots._views, peer.chain.candidates, peer.pool._held) == ({}, {}, {})


def test_one_cheat_of_three_can_fork_the_log_and_both_sides_stop_with_proof():
    ring = Ring(3)
    ring.drop = lambda s, t, m: True
    for honest, body in ((0, "left"), (2, "right")):
        proposal, at = ring.proposal(1, ring.action(1, 0, body))
        ring.peers[honest].receive(1, proposal, 0)
        for kind in ("notarize", "finalize"):
            ring.peers[honest].receive(1, ring.vote(1, kind, 1, at), 0)
        ring.pump()
    assert (ring.log(0), ring.log(2)) == (["left"], ["right"])
    ring.isolate(1)
    ring.run(1)
    for honest in (0, 2):
        fork = ring.peers[honest].fork
        assert ring.committee.valid_fork(fork)
        assert [culprit(proof) for proof in fork.proofs] == [1]


def test_two_blocks_of_one_log_are_no_fork():
    ring = Ring()
    for body in "xy":
        ring.peers[0].submit(body)
        ring.pump()
    low, _ = (final.certificate for final in ring.peers[0].chain.log.values())
    assert ring.peers[0].chain.fork(low) is None

    high = list(ring.peers[0].chain.log.values())[1]
    assert not ring.committee.valid_fork(Fork(low, high.certificate, (high.block,), ()))
    assert not ring.committee.valid_fork(Fork(low, high.certificate, (), ()))
