"""A bot that tries the moves that a sensible one never makes, so that the simulator sees them."""

from random import Random

from p2pwild.bots.base import Bot
from p2pwild.bots.catalogue import make_driver
from p2pwild.bots.difficulty import Difficulty
from p2pwild.bots.driver import Driver
from p2pwild.rules.intents import Discard, Intent, SelfFlip, Withdraw
from p2pwild.rules.view import View


class Erratic(Bot):
    """Plays like another bot, but also makes the moves that no sensible one does."""

    def __init__(self, bot: Bot, odd_moves: float) -> None:
        self._bot, self._odd_moves, self.rng = bot, odd_moves, bot.rng

    def play(self, view: View) -> Intent | None:
        intent = self._bot.play(view)
        if intent is None or self.rng.random() >= self._odd_moves:
            return intent
        card = self.rng.choice(view.hand).id
        odd_moves: list[Intent] = [Discard(card), Discard(card), SelfFlip(card), Withdraw()]
        return self.rng.choice(odd_moves)

    def start(self, view: View) -> None:
        self._bot.start(view)

    def wake_at(self, view: View) -> float:
        return self._bot.wake_at(view)


def erratic(
    odd_moves: float, strategy: str | None, difficulty: Difficulty, pace: float | None, rng: Random
) -> Driver:
    driver = make_driver(strategy, difficulty, pace, rng)
    driver.bot = Erratic(driver.bot, odd_moves) if odd_moves else driver.bot
    return driver
