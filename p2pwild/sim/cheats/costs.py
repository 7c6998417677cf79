"""Cheats that make honest peers pay: in signature checks, in memory, or in each other's trust."""

import hashlib
import math
from collections.abc import Iterable
from itertools import product

from msgspec.structs import replace

from p2pwild.card_protocol.actions import Back, Body
from p2pwild.consensus.messages import (
    MAX_BLOCK_ACTIONS,
    NO_BLOCK,
    Action,
    Block,
    Blocks,
    Certificate,
    Fetch,
    Heartbeat,
    Message,
    Proposal,
)
from p2pwild.consensus.reach import HEARTBEAT_S, UNREACHABLE_S
from p2pwild.crypto import curve
from p2pwild.node.rate_limits import BAD_FRAMES, CHECKS
from p2pwild.sim.cheats.cheat import Cheat

DEAFEN_ROUNDS = 8
ROUNDS = 6


class _FutureLeader(Cheat):
    """Signs blocks for views that it will lead, and then keeps quiet in those views."""

    _used: frozenset[int] = frozenset()

    def future_proposal(self, actions: tuple[Action, ...]) -> Proposal:
        peers, view = len(self.others) + 1, max(self._game.consensus.view + 3, *self._used, 0) + 1
        block = Block(view + (self.peer - view) % peers, 0, self._game.id, actions)
        self._used |= {block.view}
        vote = self.sign_vote("propose", block.view, self.block_hash(block))
        return Proposal(block, vote.signature)

    def send(self, to: int, message: Message) -> Iterable[Message]:
        block = message.block if isinstance(message, Proposal) else None
        if not (block and block.parent_view and block.view in self._used):  # a second proposal
            yield message


class Deafen(_FutureLeader):
    """Has honest peers relay costly junk, so that they stop reading each other and one lapses."""

    name = "deafen"
    _bait: tuple[Action, ...] = ()  # one action under two signatures: the victim's, the others'
    _next_at = math.inf
    _rounds = 0

    @property
    def _active(self) -> bool:
        return bool(self._bait) and self._rounds <= DEAFEN_ROUNDS

    def turn(self, now: float) -> None:
        if self.phase == "playing" and not self._bait:
            self.attempt()
            action = self.sign_action(self.next_number + 120, Back())
            self._bait = (action, self._signed_again(action))
            for to in self.others:
                self._post_to(to, self._bait_for(to))
            # Silence, so that each peer will relay for the others whatever it gets from here.
            self._next_at = now + UNREACHABLE_S + HEARTBEAT_S + 0.05
        if self._active and now >= self._next_at:
            # A peer already holds its own copy, so only the relayed one costs a check each time.
            sizes = [MAX_BLOCK_ACTIONS] * 4 + [800] if not self._rounds else []
            for size, to in product((*sizes, MAX_BLOCK_ACTIONS), self.others):
                self._post_to(to, self.future_proposal((self._bait_for(to),) * size))
            debt = sum(sizes) + MAX_BLOCK_ACTIONS + len(sizes) + 1 - CHECKS.burst * bool(sizes)
            self._next_at = now + (debt + 4) / CHECKS.per_second
            self._rounds += 1
        if self._active:
            consensus = self._game.consensus
            consensus.heartbeat_at = min(consensus.heartbeat_at, self._next_at)

    def act(self, body: Body) -> Iterable[Body]:
        if self._bait and self.next_number == self._bait[0].seq:
            yield Back()
        yield body

    def receive(self, sender: int, message: Message) -> Iterable[Message]:
        if not self._active or sender != self.others[0] or isinstance(message, Heartbeat | Fetch):
            yield message

    def send(self, to: int, message: Message) -> Iterable[Message]:
        bait = message in self._bait or (
            isinstance(message, Proposal) and message.block.parent_view == 0
        )
        if bait or self._rounds or not self._active:
            yield from super().send(to, message)

    def _bait_for(self, peer: int) -> Action:
        return self._bait[peer != self.others[0]]

    def _post_to(self, peer: int, message: Message) -> None:
        self._game.consensus.outbox.append((peer, message))

    def _signed_again(self, action: Action) -> Action:
        """Ed25519 with another nonce. Two signatures on one body are no proof of anything."""
        key, game = self._identity.key, self._game.table
        body = game.committee.body_hash(self.peer, action.body)
        statement = game.domain.statement("action", self.peer, action.seq, body)
        expanded = hashlib.sha512(self._identity.secret).digest()
        secret = curve.read_scalar(expanded[:32]) & (2**254 - 8) | 2**254
        nonce = curve.read_scalar(hashlib.sha512(expanded + statement).digest()) % curve.ORDER
        point = curve.times(nonce)
        challenge = curve.read_scalar(hashlib.sha512(point + key + statement).digest())
        answer = curve.write_scalar((nonce + challenge * secret) % curve.ORDER)
        return replace(action, signature=point + answer)


class EndlessBlocks(_FutureLeader):
    """Sends heavy blocks for future views, and an ancestry with no end, to fill up memory."""

    name = "endless-blocks"
    _next_at = 0.0

    def turn(self, now: float) -> None:
        if self.phase == "playing" and now >= self._next_at and self.attempts < ROUNDS:
            self.attempt()
            self._next_at = now + 0.3
            heavy = tuple(Action(self.peer, n, "x" * 3000, bytes(64)) for n in range(7))
            proposal = self.future_proposal(heavy)
            blocks = [proposal.block]
            for _ in range(8):
                top = blocks[0]
                blocks.insert(0, Block(top.view + 1, top.view, self.block_hash(top), heavy))
            view, at = blocks[0].view, self.block_hash(blocks[0])
            vote = self.sign_vote("finalize", view, at)
            self.post(proposal)
            self.post(Blocks(tuple(blocks)))
            self.post(Certificate("finalize", view, at, ((self.peer, vote.signature),)))


class Redial(Cheat):
    """Sends forged votes until it is no longer read, and then redials to wipe out its debt."""

    name = "redial"
    _next_at = 0.0

    def turn(self, now: float) -> None:
        if (
            self.phase == "playing"
            and now >= self._next_at
            and self.attempts < 2 * BAD_FRAMES.burst
        ):
            self.attempt()
            self._next_at = now + 0.01
            vote = self.sign_vote("nullify", self._game.consensus.view + 9, NO_BLOCK)
            self.post(replace(vote, signature=bytes(64)))
            if self.attempts % 10 == 0:
                self.redial()
