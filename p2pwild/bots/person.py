"""A model of a casual player, against which the difficulties are measured.

It neither counts cards nor learns. It takes half of its time to notice the table and half to
carry out what it decided, so it can lose a call to a faster player in between.
"""

from random import Random

from p2pwild.bots.base import Bot
from p2pwild.bots.odds import DOUBLE_CROSS, HONEST, HUNT, sound_for
from p2pwild.bots.personalities import Tastes, by_taste
from p2pwild.rules.intents import Call, Intent, Offer
from p2pwild.rules.view import View

TASTES: Tastes = (0.6, 1.0, 0.3, -0.2, -0.5)
OPENINGS = {HONEST: 45, HUNT: 40, DOUBLE_CROSS: 15}
PATIENCE_S = 8.0  # with an offer that is not taken up


class Person(Bot):
    """Owns the move that it has decided on, until it is made. Drive it at `half_move_s`."""

    def __init__(self, half_move_s: float, rng: Random) -> None:
        self.rng = rng
        self._half_move_s = half_move_s
        self._plan: Intent | None = None
        self._lands_at = 0.0
        self._moved_at = 0.0

    def play(self, view: View) -> Intent | None:
        if self._plan is None:
            self._plan = self._decide(view)
            self._lands_at = view.now + self._half_move_s * (0.5 + self.rng.random())
        if self._plan is None or view.now < self._lands_at:
            return None
        plan, self._plan = self._plan, None
        self._moved_at = view.now
        return plan

    def wake_at(self, view: View) -> float:
        return self._lands_at if self._plan else super().wake_at(view)

    def _decide(self, view: View) -> Intent | None:
        mine = view.mine
        for suitor in view.suitors:
            if suitor.call:
                return Offer(suitor.number, None, suitor.call.id)
        if mine.offers and view.now < self._moved_at + PATIENCE_S:
            return None
        answers = [
            (*by_taste(view, seat.call.sound, TASTES), seat.number, seat.call.id)
            for seat in view.callers
            if seat.call and not seat.offers and seat.number not in mine.offers
        ]
        if answers:
            taste, card, seat, call = max(answers)
            if taste > 0 or mine.call:
                return Offer(seat, card, call)
        if mine.call:
            return None
        held = self.rng.choice(view.hand)
        (taking,) = self.rng.choices(list(OPENINGS), list(OPENINGS.values()))
        return Call(held.id, sound_for(held.creature, taking))
