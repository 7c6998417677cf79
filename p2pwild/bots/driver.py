"""When a bot gets to move. No I/O and no clock: live peers and simulations both tell the time."""

from math import inf
from random import Random

from p2pwild.bots.base import Bot
from p2pwild.bots.manners import Manners
from p2pwild.rules.intents import Intent, Refused
from p2pwild.rules.view import View

MIN_WAIT_S = 0.01  # so that a bot which waits, or is refused, never spins
MAX_BACK_OFF_S = 2.0


class Driver:
    """Call `turn` once the time reaches `due`, and `changed` whenever the seat's view changes."""

    def __init__(self, bot: Bot, name: str, manners: Manners, rng: Random) -> None:
        self.bot = bot
        self.name = name
        self.due = inf
        self._manners = manners
        # Thinking times have dice of their own, so that they can tell nothing about a card.
        self._dice = Random(rng.getrandbits(64)).random
        bot.rng = rng
        self.new_game()

    def new_game(self) -> None:
        self.due = inf
        self._pace_s = self._manners.pace_s
        self._started = False
        self._thinking = False
        self._moved_at = 0.0
        self._back_off_s = 0.0
        self._was_refused = False

    def changed(self, now: float) -> None:
        # A busy table must not keep putting off a move that is being thought about.
        if not self._thinking:
            self._thinking = True
            self.due = min(self.due, now + self._pace_s * (0.5 + self._dice()))

    def turn(self, view: View) -> Intent | None:
        if not self._started:
            self._start(view)
        now = view.now
        self._thinking = False
        if not view.hand or view.mine.meet is not None or view.mine.out:
            self.due = inf
            return None
        if now < view.may_call_at:
            self._think(view.may_call_at)
            return None
        intent = self.bot.play(view)
        if intent is None:
            self.due = max(self.bot.wake_at(view), now + MIN_WAIT_S)
            return None
        if not self._was_refused:
            self._back_off_s = 0.0
        self._was_refused = False
        self._moved_at = now
        self._think(now)
        return intent

    def refused(self, intent: Intent, refusal: Refused) -> None:
        self._was_refused = True
        self._back_off_s = min(max(2 * self._back_off_s, MIN_WAIT_S), MAX_BACK_OFF_S)
        self.due = max(self.due, self._moved_at + self._back_off_s)
        self.bot.refused(intent, refusal)

    def game_over(self, view: View) -> None:
        if not self._started:
            self._start(view)
        self.due = inf
        self.bot.game_over(view)

    def _start(self, view: View) -> None:
        self._started = True
        self._pace_s = self._manners.at_table(view).pace_s
        self.bot.start(view)

    def _think(self, since: float) -> None:
        self._thinking = True
        self.due = since + self._pace_s * (0.5 + self._dice())
