"""The peers of one game: what each signs, and how anybody checks it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from p2pwild.consensus.messages import (
    MAX_BLOCK_WEIGHT_PER_PEER,
    NO_BLOCK,
    Action,
    Block,
    Certificate,
    DoubleAction,
    Fork,
    Proof,
    Vote,
    VoteKind,
)
from p2pwild.crypto.encoding import Domain
from p2pwild.crypto.keys import Identity, Verify, verify

# From four peers up, two quorums share two peers, so no single peer can fork the log.
_QUORUM = (0, 1, 2, 2, 3, 4, 4, 5, 5)


def quorum(peers: int) -> int:
    return _QUORUM[peers]


def contradict(a: Vote, b: Vote) -> bool:
    if a.peer != b.peer or a.view != b.view:
        return False
    if a.kind == b.kind:
        return a.block != b.block
    return {a.kind, b.kind} == {"nullify", "finalize"}


def culprit(proof: Proof) -> int:
    return proof.peer if isinstance(proof, DoubleAction) else proof.first.peer


@dataclass
class Committee:
    """The keys of one game's peers. Makes and checks every hash and signature of consensus."""

    domain: Domain
    keys: tuple[bytes, ...]
    verify: Verify = verify
    checks: int = 0  # signatures verified so far, by which a peer meters what others cost it

    @cached_property
    def quorum(self) -> int:
        return quorum(len(self.keys))

    def leader(self, view: int) -> int:
        return view % len(self.keys)

    def block_hash(self, block: Block) -> bytes:
        return self.domain.digest("block", block)

    def body_hash(self, peer: int, body: str) -> bytes:
        return self.domain.digest("body", peer, body)

    def sign_action(self, identity: Identity, seq: int, body: str) -> Action:
        peer = self.keys.index(identity.key)
        statement = self.domain.statement("action", peer, seq, self.body_hash(peer, body))
        return Action(peer, seq, body, identity.sign(statement))

    def sign_vote(self, identity: Identity, kind: VoteKind, view: int, block: bytes) -> Vote:
        peer = self.keys.index(identity.key)
        signature = identity.sign(self.domain.statement(kind, peer, view, block))
        return Vote(kind, view, block, peer, signature)

    def valid_action(self, action: Action) -> bool:
        body = self.body_hash(action.peer, action.body)
        return not action.too_heavy and self._signed(
            action.peer, action.signature, "action", action.seq, body
        )

    def valid_vote(self, vote: Vote) -> bool:
        return (vote.kind == "nullify") == (vote.block == NO_BLOCK) and self._signed(
            vote.peer, vote.signature, vote.kind, vote.view, vote.block
        )

    def is_quorum(self, certificate: Certificate) -> bool:
        peers = [peer for peer, _ in certificate.signatures]
        return len(peers) == self.quorum and peers == sorted(set(peers))

    def valid_certificate(self, certificate: Certificate) -> bool:
        return self.is_quorum(certificate) and all(map(self.valid_vote, certificate.votes))

    def follows(self, block: Block, next_seq: Sequence[int]) -> list[int] | None:
        """Each peer's next number after this block; None if it skips one or is too heavy."""
        after = list(next_seq)
        weights = [0] * len(after)
        for action in block.actions:
            if action.peer >= len(after) or action.seq != after[action.peer]:
                return None
            after[action.peer] += 1
            weights[action.peer] += action.weight
        return after if max(weights) <= MAX_BLOCK_WEIGHT_PER_PEER else None

    def well_shaped(self, block: Block) -> bool:
        """Whether a block could follow any other. This checks no signature, and so is cheap."""
        firsts = {action.peer: action.seq for action in reversed(block.actions)}
        next_seq = [firsts.get(peer, 0) for peer in range(len(self.keys))]
        return block.parent_view < block.view and self.follows(block, next_seq) is not None

    def valid_proof(self, proof: Proof) -> bool:
        if isinstance(proof, DoubleAction):
            return proof.first[0] != proof.second[0] and all(
                self._signed(proof.peer, signature, "action", proof.seq, body)
                for body, signature in (proof.first, proof.second)
            )
        votes = (proof.first, proof.second)
        return contradict(*votes) and all(map(self.valid_vote, votes))

    def valid_fork(self, fork: Fork) -> bool:
        for certificate in (fork.low, fork.high):
            if certificate.kind != "finalize" or not self.valid_certificate(certificate):
                return False
        view, at = fork.high.view, fork.high.block
        if view < fork.low.view:
            return False
        for block in fork.blocks:
            if view <= fork.low.view or (block.view, self.block_hash(block)) != (view, at):
                return False
            view, at = block.parent_view, block.parent
        conflict = view <= fork.low.view and at != fork.low.block
        return conflict and all(map(self.valid_proof, fork.proofs))

    def _signed(self, peer: int, signature: bytes, label: str, *fields: object) -> bool:
        self.checks += 1
        statement = self.domain.statement(label, peer, *fields)
        return peer < len(self.keys) and self.verify(self.keys[peer], signature, statement)
