"""Holds a cheat to the charter's pace: the countdown, the rest after a meet and that of discards.

The log has no clock, so it takes a move that comes too soon. But a meet opens only with other
peers' flips, and a card is drawn only with another's cut. So an honest peer keeps those back until
the move would have been in time, and starts nobody's clock for them until then.
"""

import math

from p2pwild.card_protocol.actions import Duty
from p2pwild.card_protocol.public import PublicGame
from p2pwild.rules import events as ev
from p2pwild.rules.pace import Pace

SLACK_S = 0.5  # peers see one event at slightly different times


class Pacer:
    """Owns the times of one game's final events, by this peer's own clock."""

    def __init__(self, table: PublicGame) -> None:
        """What the log already holds was long ago."""
        self._table = table
        self._pace = Pace(len(table.owners), table.charter.options)
        self._timed = len(table.events)
        self._flip_at: dict[int, float] = {}  # by meet
        self._cut_at = [-math.inf] * len(table.owners)

    def update(self, now: float) -> None:
        table, pace = self._table, self._pace
        events, self._timed = table.events[self._timed :], len(table.events)
        for event in events:
            if isinstance(event, ev.Began):
                pace.begin(table.charter, now)
            elif isinstance(event, ev.Locked):
                self._flip_at[event.number] = max(pace.may_call_at[seat] for seat in event.seats)
            elif isinstance(event, ev.Met):
                pace.met(event.seats, now)
            elif isinstance(event, ev.FaceDown) and event.why != "foul":
                self._cut_at[event.seat] = max(now, pace.may_discard_at[event.seat])
                pace.discarded(event.seat, self._cut_at[event.seat])

    def due_at(self, duty: Duty) -> float:
        """The soonest that an honest peer does it."""
        if duty.kind == "flip":
            return self._flip_at.get(duty.number, -math.inf) - SLACK_S
        return self._cut_at[duty.seat] - SLACK_S if duty.kind == "cut" else -math.inf

    def held(self, me: int, now: float) -> frozenset[Duty]:
        """No flip or release counts over an unpaid cut, so any meet frees this peer's cuts."""
        table = self._table
        duties = [Duty("flip", me, 0, number) for number in table.meets]
        if not duties:
            duties = [Duty("cut", me, *it) for it, peer in table.deal.cutters.items() if peer == me]
        return frozenset(duty for duty in duties if now < self.due_at(duty))
