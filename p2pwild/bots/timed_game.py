"""One `LocalGame` between drivers, on a clock that jumps from each reaction to the next."""

from collections.abc import Sequence

from p2pwild.bots.driver import Driver
from p2pwild.bots.local_game import LocalGame
from p2pwild.rules.intents import Refused

MAX_TURNS = 5_000  # some thirty games' worth: bots that never meet are adjourned here
MAX_GAME_S = 7_200.0


def play_out(game: LocalGame, drivers: Sequence[Driver]) -> list[int]:
    """Play until the game ends or stalls. Returns how many moves each seat had refused."""
    now = 0.0
    board = game.board
    refused = [0] * len(drivers)
    for driver in drivers:
        driver.new_game()
        driver.changed(now)
    seats = list(enumerate(drivers))
    for _ in range(MAX_TURNS):
        seat, driver = seats[0]
        for number, other in seats:  # by hand: `min` with a key takes several times as long
            if other.due < driver.due:
                seat, driver = number, other
        if board.ending or driver.due > MAX_GAME_S:
            break
        now = driver.due
        intent = driver.turn(game.view(seat, now))
        if intent is None:
            continue
        try:
            game.play(seat, intent, now)
        except Refused as refusal:
            refused[seat] += 1
            driver.refused(intent, refusal)
        else:
            for other in drivers:
                if not other.thinking:
                    other.changed(now)
    for seat, driver in enumerate(drivers):
        driver.game_over(game.view(seat, now))
    return refused
