"""Many local games between strategies: who sits where, and what they win.

Each game depends only on the seed and its own number, and totals are whole numbers, so the outcome
is the same however the games are shared out. Every game has new bots, so games are independent.
"""

import random
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from math import sqrt
from random import Random
from statistics import NormalDist

from msgspec import Struct

from p2pwild.bots.base import Bot
from p2pwild.bots.builtin import BuiltInBot
from p2pwild.bots.catalogue import BUILT_IN, make_driver
from p2pwild.bots.difficulty import DIFFICULTIES, Timing
from p2pwild.bots.driver import Driver
from p2pwild.bots.local_game import LocalGame
from p2pwild.bots.match import play_out
from p2pwild.bots.person import Person
from p2pwild.bots.supervisor import BadBot
from p2pwild.rules.cards import MAX_SEATS
from p2pwild.rules.charter import Options, Player

CONFIDENCE = 0.95
SCALE = 840 * 840  # divides evenly among any winners, and again among any seats of one entrant

# The names say nothing of the strategies, so a bot has to read its opponents from their play.
_BOTS = tuple(Player(f"seat-{n}", f"Seat {n}", n, "bot") for n in range(MAX_SEATS))
_PERSON = Player("person", "Person", 0, "person")

FileBots = Mapping[str, Callable[[], Bot]]


class Plan(Struct, frozen=True):
    """All that decides a tournament's result.

    With `person_s`, the entrants are difficulties, and a simulated person plays at each.
    """

    entrants: tuple[str, ...]  # names of strategies, or paths
    games: int
    seed: int = 0
    players: int = 4
    pace_s: float = 1.0
    options: Options = Options()
    person_s: float | None = None

    @property
    def files(self) -> list[str]:
        known = DIFFICULTIES if self.person_s else BUILT_IN
        return [entrant for entrant in self.entrants if entrant not in known]


class Totals(Struct):
    """One entrant's sums over its games. `wins` and `points` are a seat's mean, times `SCALE`."""

    games: int = 0
    wins: int = 0
    points: int = 0
    unfinished: int = 0
    refused: int = 0

    def add(self, other: "Totals") -> None:
        self.games += other.games
        self.wins += other.wins
        self.points += other.points
        self.unfinished += other.unfinished
        self.refused += other.refused


class Standing(Struct, frozen=True):
    """One row of the ranking. `low` and `high` bound `win_rate`."""

    rank: int
    strategy: str
    games: int
    win_rate: float
    low: float
    high: float
    fair_shares: float
    mean_score: float
    unfinished: int
    refused: int


def seating(plan: Plan, game: int) -> list[int]:
    """The entrant in each seat. Each line-up plays once in every rotation, and in every cycle of
    line-ups each entrant has each seat equally often."""
    entrants, seats = len(plan.entrants), plan.players
    line_up, rotation = divmod(game, seats)
    cycle, first = divmod(line_up, entrants)
    order = _order(plan.seed, cycle, entrants)
    return [order[(first + (seat + rotation) % seats) % entrants] for seat in range(seats)]


@lru_cache(maxsize=1)
def _order(seed: int, cycle: int, entrants: int) -> list[int]:
    return Random(f"order {seed} {cycle}").sample(range(entrants), entrants)


def play_games(plan: Plan, games: range, files: FileBots) -> list[Totals]:
    totals = [Totals() for _ in plan.entrants]
    for number in games:
        rng = Random(f"game {plan.seed} {number}")
        if files:
            random.seed(rng.getrandbits(64))  # for bots that ignore `self.rng`
        try:
            table = _person_table if plan.person_s else _bot_table
            entrants, players, drivers = zip(*table(plan, number, rng, files), strict=True)
            game = LocalGame(players, plan.options, rng)
            refused = play_out(game, drivers)
        except BadBot as error:
            raise BadBot(f"In game {number + 1} of seed {plan.seed}, {error}") from None
        result = game.result()
        for entrant in set(entrants) - {None}:
            seats = [seat for seat, it in enumerate(entrants) if it == entrant]
            won = len([seat for seat in seats if seat in result.winners])
            total = totals[entrant]
            total.games += 1
            total.wins += SCALE * won // len(result.winners) // len(seats)
            total.points += SCALE * sum([result.scores[seat] for seat in seats]) // len(seats)
            total.unfinished += result.ending == "adjourned"
            total.refused += sum([refused[seat] for seat in seats])
    return totals


_Table = Iterator[tuple[int | None, Player, Driver]]  # for each seat; None is not counted


def _bot_table(plan: Plan, number: int, rng: Random, files: FileBots) -> _Table:
    timing = Timing(plan.pace_s)
    for seat, entrant in enumerate(seating(plan, number)):
        name = plan.entrants[entrant]
        bot: Bot
        if name in files:
            bot = files[name]()
            bot.rng = Random(rng.random())  # not the game's, from which it could work out the packs
        else:
            bot = BuiltInBot(BUILT_IN[name](), timing)
            bot.rng = rng
        yield entrant, _BOTS[seat], Driver(bot, name, timing, rng)


def _person_table(plan: Plan, number: int, rng: Random, files: FileBots) -> _Table:
    turn, entrant = divmod(number, len(plan.entrants))
    half_s = (plan.person_s or 0.0) / 2
    for seat in range(plan.players):
        if seat == turn % plan.players:
            yield entrant, _PERSON, Driver(Person(half_s, rng), _PERSON.name, Timing(half_s), rng)
        else:
            yield None, _BOTS[seat], make_driver(None, plan.entrants[entrant], None, rng)


def wilson(rate: float, trials: int) -> tuple[float, float]:
    """Wilson's score interval. Shared wins vary less than a coin, so it errs on the wide side."""
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    centre = rate + z * z / (2 * trials)
    spread = z * sqrt(rate * (1 - rate) / trials + z * z / (4 * trials * trials))
    scale = 1 + z * z / trials
    return max((centre - spread) / scale, 0.0), min((centre + spread) / scale, 1.0)


def standings(plan: Plan, totals: list[Totals]) -> list[Standing]:
    """Best first. An entrant that got no game, in a very short tournament, is left out."""
    played = [(name, t) for name, t in zip(plan.entrants, totals, strict=True) if t.games]
    played.sort(key=lambda pair: -pair[1].wins / pair[1].games)
    rows = []
    for rank, (name, total) in enumerate(played, 1):
        rate = total.wins / SCALE / total.games
        low, high = wilson(rate, total.games)
        rows.append(
            Standing(
                rank=rank,
                strategy=f"person on {name}" if plan.person_s else name,
                games=total.games,
                win_rate=round(rate, 4),
                low=round(low, 4),
                high=round(high, 4),
                fair_shares=round(rate * plan.players, 2),
                mean_score=round(total.points / SCALE / total.games, 2),
                unfinished=total.unfinished,
                refused=total.refused,
            )
        )
    return rows
