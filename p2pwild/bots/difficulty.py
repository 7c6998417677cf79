"""How fast a bot plays and how it makes room for people, at each difficulty."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from p2pwild.rules.view import View

Difficulty = Literal["easy", "normal", "hard"]


class Timing(Struct, frozen=True):
    """A bot's speed, as a difficulty or `--pace` sets it."""

    pace_s: float  # the mean thinking time
    first_refusal_s: float = 0.0  # for this long, a new call is left for people to answer
    follows_people: bool = False  # whether it keeps to their pace, as `manners` describes

    def at_pace(self, pace_s: float | None) -> "Timing":
        """The same timing, scaled to another thinking time. Flat out, it waits for nobody."""
        if pace_s is None:
            return self
        first_refusal_s = self.first_refusal_s * pace_s / self.pace_s
        return Timing(pace_s, first_refusal_s, self.follows_people and pace_s > 0)

    def at_table(self, view: View) -> "Timing":
        """Beginners at a relaxed table get at least the time that easy bots would give."""
        if not view.options.relaxed or all(seat.player.kind == "bot" for seat in view.seats):
            return self
        easy = DIFFICULTIES["easy"]
        return replace(
            self,
            pace_s=max(self.pace_s, easy.pace_s),
            first_refusal_s=max(self.first_refusal_s, easy.first_refusal_s),
        )


DIFFICULTIES = {
    "easy": Timing(2.0, 6.0, follows_people=True),
    "normal": Timing(1.5, 2.5, follows_people=True),
    "hard": Timing(1.2, 1.5),
}
