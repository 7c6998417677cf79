"""Actions that are not final yet, and the choice of those that go into the next block."""

from collections.abc import Callable, Sequence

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

    def __init__(self, committee: Committee, accuse: Callable[[Proof], None]) -> None:
        self._committee = committee
        self._accuse = accuse
        self._final: list[list[Action]] = [[] for _ in committee.keys]
        self._held: dict[tuple[int, int], Action] = {}  # in order of arrival
        self.next_seq = [0] * len(committee.keys)
        self._pending: tuple[Action, ...] | None = ()

    def known(self, peer: int, seq: int) -> Action | None:
        if peer < len(self._final) and seq < self.next_seq[peer]:
            return self._final[peer][seq]
        return self._held.get((peer, seq))

    def admit(self, action: Action) -> bool:
        """Check an action from outside, and hold it if it is new."""
        known = self.known(action.peer, action.seq)
        if known == action:
            return False
        if not self._committee.valid_action(action):
            raise Malformed("an action is wrongly signed, or too big")
        if known is not None:
            if known.body != action.body:
                first, second = (
                    (self._committee.body_hash(a.peer, a.body), a.signature)
                    for a in (known, action)
                )
                self._accuse(DoubleAction(action.peer, action.seq, first, second))
            return False
        if action.seq >= self.next_seq[action.peer] + MAX_ACTIONS_AHEAD:
            return False
        self.hold(action)
        return True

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
