"""The class that every bot extends. Public as `p2pwild.Bot`."""

from random import Random

from p2pwild.rules.intents import Intent, Refused
from p2pwild.rules.view import View

IDLE_S = 1.0


class Bot:
    """A player made of code. Write `play`; the rest is optional.

    A bot is made with no arguments, and sees only its own seat's `View`. Getting ready, releasing
    and drawing are done for it.
    """

    rng: Random = Random()
    """Take all chances from here, and a tournament's seed repeats them. Set before `start`."""

    def play(self, view: View) -> Intent | None:
        """One move, or None to wait. Asked only while this seat holds a card and may call."""
        raise NotImplementedError(f"{type(self).__name__} needs a play(self, view) method")

    def start(self, view: View) -> None:
        """A game has begun. Comes before its first `play`."""

    def refused(self, intent: Intent, refusal: Refused) -> None:
        """The last move was not allowed, and `refusal.reason` says why."""

    def game_over(self, view: View) -> None:
        """The game has ended, and this is its last view."""

    def wake_at(self, view: View) -> float:
        """After `play` gave None: when, on the clock of `view.now`, to ask if nothing changes."""
        return view.now + IDLE_S
