"""Cheats on the log: double votes, censorship, false claims, replays and floods."""

from collections.abc import Iterable
from typing import ClassVar

from msgspec.structs import replace

from p2pwild.card_protocol.actions import Accuse, Back, Call, Duty, Overdue, Withdraw, read
from p2pwild.consensus.messages import (
    NO_BLOCK,
    Action,
    DoubleVote,
    Message,
    Proposal,
    Vote,
    VoteKind,
)
from p2pwild.sim.cheats.cheat import Cheat

OTHER_GAME = OTHER_BLOCK = b"\x01" * 32
FLOOD_BURSTS = 6
FLOOD_ACTIONS = 100


class DoubleNotarize(Cheat):
    """Votes to notarize two blocks in one view."""

    name = "double-notarize"
    verdict = "double_vote"
    honest: ClassVar[VoteKind] = "notarize"
    second: ClassVar[tuple[VoteKind, bytes]] = ("notarize", OTHER_BLOCK)

    def send(self, to: int, message: Message) -> Iterable[Message]:
        yield message
        if self.phase != "playing" or self.seat.out:
            return
        if isinstance(message, Vote) and (message.peer, message.kind) == (self.peer, self.honest):
            self.attempt()
            yield self.sign_vote(self.second[0], message.view, self.second[1])


class DoubleFinalize(DoubleNotarize):
    """Votes to finalize two blocks in one view."""

    name = "double-finalize"
    honest = "finalize"
    second = ("finalize", OTHER_BLOCK)


class NullifyAndFinalize(DoubleNotarize):
    """Votes both to finalize a view and to skip it."""

    name = "nullify-and-finalize"
    honest = "finalize"
    second = ("nullify", NO_BLOCK)


class DoublePropose(Cheat):
    """As leader, proposes two blocks, and shows half of the table each one first."""

    name = "double-propose"
    verdict = "double_vote"

    def send(self, to: int, message: Message) -> Iterable[Message]:
        both = [message]
        if isinstance(message, Proposal) and message.block.actions and self.phase == "playing":
            empty = replace(message.block, actions=())
            vote = self.sign_vote("propose", empty.view, self.block_hash(empty))
            if empty.view % (len(self.others) + 1) == self.peer and not self.seat.out:
                self.attempt()
                both.insert(to % 2, Proposal(empty, vote.signature))
        return both


class TwoActions(Cheat):
    """Tells one peer that it withdrew, and the rest that it called, under one number."""

    name = "double-action"
    verdict = "double_action"

    def send(self, to: int, message: Message) -> Iterable[Message]:
        if isinstance(message, Action) and message.peer == self.peer and to == self.others[0]:
            body = read(message.body)
            if isinstance(body, Call):
                self.attempt()
                message = self.sign_action(message.seq, Withdraw(body.seat))
        yield message


class Censor(Cheat):
    """As leader, leaves out everything from one peer, to make it miss its duties."""

    name = "censor"

    def propose(self, actions: tuple[Action, ...]) -> tuple[Action, ...]:
        kept = tuple(action for action in actions if action.peer != self.others[0])
        if kept != actions:
            self.attempt()
        return kept


class FalseOverdue(Cheat):
    """Claims that its partner's release is overdue the moment that a meet locks."""

    name = "false-overdue"
    _claimed: int | None = None

    def turn(self, now: float) -> None:
        if self.meet and self.meet.number != self._claimed:
            self.attempt()
            self._claimed = self.meet.number
            partner = sum(self.meet.seats) - self.seat.number
            for peer in self.others:
                self.say(Overdue(Duty("release", peer, partner, self.meet.number)))


class Replay(Cheat):
    """Sends actions and votes that were signed for another game, and repeats this game's."""

    name = "replay"
    _next_at = 0.0
    _old: Message | None = None

    def send(self, to: int, message: Message) -> Iterable[Message]:
        if isinstance(message, Action | Proposal):
            yield from [self._old] if self._old else []
            self._old = self._old or message
        yield message

    def turn(self, now: float) -> None:
        if now >= self._next_at and self.phase == "playing":
            self.attempt()
            self._next_at = now + 1
            self.post(self.sign_action(self.next_number, Withdraw(self.seat.number), OTHER_GAME))
            self.post(self.sign_vote("nullify", self.attempts, NO_BLOCK, OTHER_GAME))


class ForgeProof(Cheat):
    """Accuses an honest peer of a double vote, with signatures of its own making."""

    name = "forge-proof"

    def turn(self, now: float) -> None:
        if self.phase == "playing" and not self.attempts:
            self.attempt()
            votes = (
                self.sign_vote("nullify", 1, NO_BLOCK),
                self.sign_vote("finalize", 1, OTHER_BLOCK),
            )
            self.say(Accuse(DoubleVote(*(replace(vote, peer=self.others[0]) for vote in votes))))


class Flood(Cheat):
    """Sends hundreds of pointless actions, and votes for views far in the future."""

    name = "flood"
    _next_at = 0.0

    def turn(self, now: float) -> None:
        if self.phase == "playing" and now >= self._next_at and self.attempts < FLOOD_BURSTS:
            self.attempt()
            self._next_at = now + 0.3
            for number in range(FLOOD_ACTIONS):
                self.say(Back())
                if number % 4 == 0:
                    self.post(self.sign_vote("nullify", 10**6 + number, NO_BLOCK))
