"""The baseline: what ordering costs if one peer is trusted with it."""

from typing import Any

from p2pwild.consensus.messages import Action
from p2pwild.sim.orders.order import Order

TELL_LENGTH_S = 0.25
MAX_ENTRIES = 32  # in one message; even the heaviest then fit a frame


class Sequencer(Order):
    """The leader numbers each action as it hears it, and the rest take its word.

    Followers recover whatever they miss, but nobody takes over: while the leader is gone, the game
    waits.
    """

    name = "sequencer"

    @property
    def leader(self) -> int:
        return self.trusted

    def start(self) -> None:
        self._entries: dict[int, Action] = {}  # by place in the log, until all before them are in
        if self.peer == self.leader:
            self.set_timer("length", TELL_LENGTH_S)

    def heard(self, action: Action) -> None:
        if self.peer == self.leader:
            first = len(self.final)
            self.finalize(self.pending)
            for at in range(first, len(self.final), MAX_ENTRIES):
                self.broadcast(self._entries_from(at))

    def timer(self, name: Any) -> None:
        self.broadcast({"type": "length", "length": len(self.final)})
        self.set_timer("length", TELL_LENGTH_S)

    def receive(self, sender: int, message: dict[str, Any]) -> None:
        match message:
            case {"type": "missing", "at": int(first)} if self.peer == self.leader:
                for at in range(max(first, 0), len(self.final), MAX_ENTRIES):
                    self.send(sender, self._entries_from(at))
            case {"type": "length", "length": int(length)} if sender == self.leader:
                if length > len(self.final):
                    self.send(sender, {"type": "missing", "at": len(self.final)})
            case {"type": "entries", "at": int(at), "actions": [*actions]} if sender == self.leader:
                self._entries.update(enumerate(actions, at))
                while entry := self._entries.pop(len(self.final), None):
                    self.finalize([entry])

    def _entries_from(self, at: int) -> dict[str, Any]:
        return {"type": "entries", "at": at, "actions": self.final[at : at + MAX_ENTRIES]}
