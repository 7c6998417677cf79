"""The rules that need a clock: the countdown, the rest after a meet, and the pace of discards.

The log has no clock. Each peer applies these to its own players, and its `Pacer` to the others.
"""

from p2pwild.rules.cards import CREATURES
from p2pwild.rules.charter import RELAXED_REST_S, Charter, Options
from p2pwild.rules.intents import Refused
from p2pwild.rules.view import Seat

COUNTDOWN_S = 3.0
WARM_UP_SOUND_S = 2.2  # for each of the five, when a room plays its first game


class Pace:
    """The times of one game, by seat: when it last called, and when it may next move."""

    def __init__(self, seats: int, options: Options) -> None:
        self.called_at = [0.0] * seats
        self.may_call_at = [0.0] * seats
        self.may_discard_at = [0.0] * seats
        self.warm_up: tuple[float, ...] = ()  # when the room stops making each creature's sound
        self._options = options

    def begin(self, charter: Charter, now: float, late: bool = False) -> None:
        """Bots alone need no countdown. A room's first game opens with a warm-up, unless `late`."""
        if any(player.kind != "bot" for player in charter.players):
            self.count_down(now, charter.shouts and not charter.terms.previous and not late)

    def count_down(self, now: float, warm_up: bool = False) -> None:
        if warm_up:
            self.warm_up = tuple(now + (it.number + 1) * WARM_UP_SOUND_S for it in CREATURES)
        self.may_call_at = [max((now, *self.warm_up)) + COUNTDOWN_S] * len(self.called_at)
        self.may_discard_at = self.may_call_at.copy()

    def met(self, seats: tuple[int, int], now: float) -> None:
        for seat in seats if self._options.relaxed else ():
            self.may_call_at[seat] = now + RELAXED_REST_S

    def discarded(self, seat: int, now: float) -> None:
        self.may_discard_at[seat] = now + self._options.discard_pace_s

    def check(self, seat: Seat, discarding: bool, now: float) -> None:
        """Raises `Refused` if it is too soon to lose a card or, otherwise, to call or offer."""
        if now < (self.may_discard_at if discarding else self.may_call_at)[seat.number]:
            reason = "discard_pace" if discarding else "resting"
            raise Refused(reason if seat.meets or seat.face_down else "countdown")
