"""What a game needs of whatever orders its actions.

Live peers use `Simplex`. The simulator can put another protocol in its place.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import NamedTuple

from p2pwild.consensus.chain import Chain, Final
from p2pwild.consensus.committee import Committee
from p2pwild.consensus.disk_waits import DiskWaits
from p2pwild.consensus.messages import (
    Action,
    Entry,
    Fetch,
    Fork,
    Heartbeat,
    Message,
    Proof,
    Proposal,
    Watch,
)
from p2pwild.consensus.pool import Pool
from p2pwild.consensus.reach import HEARTBEAT_S, Reach
from p2pwild.crypto.keys import Identity

Batch = tuple[Action, ...]


class Position(NamedTuple):
    """Where a peer stands, for a trace."""

    view: int
    final: int  # the last final view
    leader: int | None
    timer_at: float  # infinite if no timer runs


class Proposer(NamedTuple):
    """What a leader asks of its game, which alone can read the actions."""

    worth_waiting: Callable[[], bool] = lambda: False  # for more to come
    choose: Callable[[Batch], Batch] = lambda pending: pending


PLAIN_PROPOSER = Proposer()


class Consensus(ABC):
    """Owns the pending actions, the final log, who is in reach, and what is yet to store and send.

    The caller must store what `take_writes` gives durably, before it sends what `take_outbox` does.
    """

    def __init__(self, committee: Committee, identity: Identity | None, now: float) -> None:
        self.committee = committee
        self.me = committee.keys.index(identity.key) if identity else None
        self.chain = Chain(committee)
        self.proofs: dict[int, Proof] = {}  # by culprit
        self.pool = Pool(committee, self.proofs)
        self.reach = Reach(len(committee.keys), self.me, now)
        self.view = 1
        self.next_seq = 0
        self.fork: Fork | None = None
        self.retired = False
        self.walked_out = False  # retired from a game that the others may go on with
        self.caught_up_at = -math.inf  # when a certificate or a block last came
        self.final_views = [0] * len(committee.keys)  # what each peer last reported
        self.outbox: list[tuple[int | None, Message]] = []  # None is everybody
        self.writes: list[Entry] = []
        self.finals: list[Final] = []
        self.heartbeat_at = now
        self.disk_waits = DiskWaits()
        self._identity = identity

    @property
    @abstractmethod
    def deadline(self) -> float:
        """When `step` is next due."""

    @property
    def full(self) -> bool:
        """Whether it holds all the blocks that it will take on others' word."""
        return False

    @abstractmethod
    def status(self) -> Position: ...

    @abstractmethod
    def restore(self, entries: Iterable[Entry]) -> None:
        """Called once, before all else, with the journal. That is empty in a new game."""

    @abstractmethod
    def receive(self, sender: int, message: Message, now: float) -> None:
        """Take one message from a peer's authenticated link. Raises `Malformed` to drop it."""

    @abstractmethod
    def step(self, now: float) -> None:
        """Do everything that the messages so far, and the time, allow."""

    @abstractmethod
    def resend(self, to: int | None) -> None:
        """Send again what a peer may have missed."""

    def take_writes(self) -> list[Entry]:
        writes, self.writes = self.writes, []
        return writes

    def take_outbox(self) -> list[tuple[int | None, Message]]:
        outbox, self.outbox = self.outbox, []
        return outbox

    def take_finals(self) -> list[Final]:
        finals, self.finals = self.finals, []
        return finals

    def answers(self, question: Heartbeat | Watch | Fetch) -> list[Message]:
        """What anybody who asks may be told of the final log."""
        return []

    def retire(self, walked_out: bool = False) -> None:
        """The game is over here. The others are told at once, and may still need help."""
        self.retired, self.walked_out, self.heartbeat_at = True, walked_out, -math.inf

    def submit(self, body: str) -> Action:
        if self._identity is None:
            raise RuntimeError("a spectator cannot act")
        action = self.committee.sign_action(self._identity, self.next_seq, body)
        self.next_seq += 1
        self.pool.hold(action)
        self.writes.append(action)
        self.outbox.append((None, action))
        return action

    def may_forget(self, proposal: Proposal) -> bool:
        """Whether it may be sent before it is stored, once all that was signed before it is."""
        return False

    def payer(self, sender: int, message: Message) -> int | None:
        """Who is billed for checking a message that proves valid: never a mere relayer.

        Only actions are billed. The views bound all the rest, as ordering.md says in "Who pays".
        """
        if isinstance(message, Action) and message.peer < len(self.committee.keys):
            return message.peer
        return None

    def prompts_answer(self, sender: int, message: Message) -> bool:
        """Whether a message may get a reply, however often it is repeated."""
        return isinstance(message, Heartbeat)

    def relay(self, message: Message, author: int, sender: int) -> None:
        """Pass a message on to the peers that do not hear its author."""
        self.outbox += [(peer, message) for peer in self.reach.relay_targets(author, sender)]

    def _beat(self, now: float) -> None:
        if now >= self.heartbeat_at:
            self.heartbeat_at = now + HEARTBEAT_S
            view, at = self.chain.final_view, self.chain.final_hash
            hears = tuple(self.reach.direct(now))
            self.outbox.append(
                (None, Watch(view) if self.me is None else Heartbeat(view, at, hears))
            )


ConsensusMaker = Callable[[Committee, Identity | None, float, Proposer], Consensus]
