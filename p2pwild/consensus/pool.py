"""Actions that are not final yet, and the choice of those that go into the next block."""

from collections.abc import Sequence

from p2pwild.consensus.committee import Committee
from p2pwild.consensus.messages import (
    MAX_BLOCK_ACTIONS,
    MAX_BLOCK_WEIGHT_PER_PEER,
    Action,
    DoubleAction,
    Proof,
)
from p2pwild.crypto.encoding import Malformed

MAX_ACTIONS_AHEAD = 128  # of its author's last final action; it will be sent again in time


class Pool:
    """Owns every action that this peer knows: the final ones by peer, and those still held."""

    def __init__(self, committee: Committee, proofs: dict[int, Proof]) -> None:
        """Two actions with one number go into `proofs`, by culprit."""
        self._committee = committee
        self._proofs = proofs
        self._final: list[list[Action]] = [[] for _ in committee.keys]
        self._held: dict[tuple[int, int], Action] = {}  # in order of arrival
        self.next_seq = [0] * len(committee.keys)
        self._pending: tuple[Action, ...] | None = ()

    def known(self, peer: int, seq: int) -> Action | None:
        if peer < len(self._final) and seq < self.next_seq[peer]:
            return self._final[peer][seq]
        return self._held.get((peer, seq))

    def admit(self, action: Action) -> bool:
        """Hold an action that came by itself, if it is new. It is checked only if that matters."""
        known = self.known(action.peer, action.seq)
        if known and (known.body == action.body or action.peer in self._proofs):
            return False
        return not self._too_far_ahead(action) and self.check(action)

    def check(self, action: Action) -> bool:
        """As `admit`, for a block, in which even a second signature on one body must be good."""
        known = self.known(action.peer, action.seq)
        if known != action and not self._committee.valid_action(action):
            raise Malformed("an action is wrongly signed, or too big")
        if known and known.body != action.body:
            first, second = (
                (self._committee.body_hash(a.peer, a.body), a.signature) for a in (known, action)
            )
            self._proofs.setdefault(
                action.peer, DoubleAction(action.peer, action.seq, first, second)
            )
        if known or self._too_far_ahead(action):
            return False
        self.hold(action)
        return True

    def _too_far_ahead(self, action: Action) -> bool:
        exists = action.peer < len(self.next_seq)
        return exists and action.seq >= self.next_seq[action.peer] + MAX_ACTIONS_AHEAD

    def hold(self, action: Action) -> None:
        if action.seq >= self.next_seq[action.peer]:
            self._held[action.peer, action.seq] = action
            self._pending = None

    def settle(self, action: Action) -> None:
        self._final[action.peer].append(action)
        self.next_seq[action.peer] += 1
        self._held.pop((action.peer, action.seq), None)
        self._pending = None

    @property
    def pending(self) -> tuple[Action, ...]:
        """Rule 9: an action behind a gap is held but not pending, or the table would never idle."""
        if self._pending is None:
            self._pending = tuple(self._following(self.next_seq))
        return self._pending

    def _following(self, next_seq: Sequence[int]) -> list[Action]:
        """The actions that can follow `next_seq`, in order of arrival as far as numbers allow."""
        after = list(next_seq)
        found = []
        for peer, seq in self._held:
            while after[peer] <= seq and (action := self._held.get((peer, after[peer]))):
                found.append(action)
                after[peer] += 1
        return found

    def batch(self, next_seq: Sequence[int]) -> tuple[Action, ...]:
        weights = [0] * len(next_seq)
        chosen = []
        for action in self._following(next_seq):
            weights[action.peer] += action.weight
            if weights[action.peer] <= MAX_BLOCK_WEIGHT_PER_PEER:
                chosen.append(action)
        return tuple(chosen[:MAX_BLOCK_ACTIONS])
