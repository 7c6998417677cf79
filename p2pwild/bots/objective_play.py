"""Playing for an Objective, of any deck.

A bot imagines each meet that it could have next, counts it with the rules' own counters, and sees
how that moves its chance of fulfilling the card. The points at stake are added to its personality's
liking for the move, so it keeps its habits wherever the Objective does not care.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import comb
from random import Random

from msgspec.structs import replace

from p2pwild.bots.odds import RING, stance, unseen, worth
from p2pwild.bots.personality import Personality
from p2pwild.rules.cards import CREATURES, Creature, resolve
from p2pwild.rules.charter import MAX_DECK_CARDS, Objective, Player
from p2pwild.rules.events import Met
from p2pwild.rules.intents import Call
from p2pwild.rules.scoring import MAX_FACE_DOWN, counters
from p2pwild.rules.view import Seat, Trophy, View

HABIT = 0.25  # the points that another call must gain before it replaces the personality's
MEETS_A_CARD = 0.85  # Sunset usually comes before the last card is played

# Rough chances that one meet adds to a counter, for a player who wants it to and one who does not.
_RATES = {
    "meets": (1.0, 0.5),
    "mates": (0.3, 0.0),
    "eats": (0.35, 0.1),
    "eaten": (0.3, 0.1),
    "avoids": (0.5, 0.3),
    "hunts": (1.0, 0.2),
    "double_crosses": (0.15, 0.0),
    "creatures_mated": (0.25, 0.0),
    "mates_with_one_player": (0.15, 0.0),
    "den_cards": (0.8, 0.3),
    "den_creatures": (0.5, 0.2),
    "den_most_of_one": (0.3, 0.1),
}
_ONE_CREATURE_RATES = (0.12, 0.04)
_NOT_FROM_MEETS = ("face_down", "sunsets")
_NOT_SUMS = ("creatures_mated", "mates_with_one_player", "den_creatures", "den_most_of_one")
_NEWCOMER = Seat(0, Player("newcomer", "Newcomer", 0, "bot"))


class Ambition(Personality):
    """A personality with an Objective. Owns what it has worked out since its last meet."""

    def __init__(self, personality: Personality, objective: Objective) -> None:
        self._personality = personality
        self._objective = objective
        self._names = (*objective.at_least, *objective.at_most)
        self._cards_left = -1
        self._history: list[Met] = []  # my own meets
        self._chance = 0.0
        self._gains: dict[object, float] = {}

    def opening(self, view: View, rng: Random) -> Call:
        usual = self._personality.opening(view, rng)
        others = [seat for seat in view.seats if seat.number != view.me and seat.has_cards]
        if not others or not self._at_stake(view):
            return usual
        likely = max(others, key=lambda seat: self._personality.liking(view, seat))
        left, habits = unseen(*others), self._personality.habits(likely)
        values = {}
        for card in view.hand:
            for sound in CREATURES:
                call = Call(card.id, sound)
                values[call] = (
                    self._gain(view, card.creature, sound, likely, left)
                    + worth(stance(card.creature, sound), sound.number, left, habits) / 2
                    + HABIT * (call == usual)
                )
        return max(values, key=values.__getitem__)

    def answer(self, view: View, seat: Seat, sound: Creature) -> tuple[float, int]:
        if not self._at_stake(view):
            liking, best = self._personality.answer(view, seat, sound)
            return liking + self._hurry(), best
        answers = []
        for card in view.hand:
            liking, _ = self._personality.answer(replace(view, hand=(card,)), seat, sound)
            gain = self._gain(view, card.creature, sound, seat, unseen(seat))
            answers.append((liking + gain + self._hurry(), card.id))
        return max(answers)

    def liking(self, view: View, seat: Seat) -> float:
        liking, call = self._personality.liking(view, seat), view.mine.call
        for card in view.hand:
            if call and card.id == view.called and self._at_stake(view):
                return liking + self._gain(view, card.creature, call.sound, seat, unseen(seat))
        return liking

    def wants_to_discard(self, view: View) -> bool:
        """Only if the card asks for that, and is worth more than the meets that it costs."""
        missing = self._objective.at_least.get("face_down", 0) - view.mine.face_down
        if missing <= 0 or missing + view.mine.face_down > MAX_FACE_DOWN:
            return False
        self._catch_up(view)
        return self._chance * self._objective.points > missing

    def _hurry(self) -> float:
        """To bring on Sunset, answer a call rather than wait for an answer to mine."""
        return self._objective.points / 2 if self._objective.at_least.get("sunsets") else 0.0

    def _at_stake(self, view: View) -> bool:
        self._catch_up(view)
        return 0 < self._chance < 1

    def _catch_up(self, view: View) -> None:
        mine = view.mine
        if self._cards_left != mine.pack + len(mine.hand):
            self._cards_left = mine.pack + len(mine.hand)
            self._history = [met for met in view.history if mine.number in met.seats]
            self._chance = chance(self._objective, counters(mine, self._history), self._cards_left)
            self._gains.clear()

    def _gain(
        self, view: View, card: Creature, sound: Creature, seat: Seat, left: Sequence[int]
    ) -> float:
        """The Objective's points that I expect to gain from this meet."""
        habits = self._personality.habits(seat)
        weights = [left[it.number] * habits[(sound.number - it.number) % RING] for it in CREATURES]
        gain = 0.0
        for theirs, weight in zip(CREATURES, weights, strict=True):
            if weight:
                gain += weight * self._gain_against(view.mine, card, theirs, sound, seat.number)
        return gain / (sum(weights) or 1)

    def _gain_against(
        self, mine: Seat, card: Creature, theirs: Creature, sound: Creature, partner: int
    ) -> float:
        # Counting is slow, and meets that add the same to the same sums are worth the same.
        added, sums_only = _added(self._names, card, theirs, sound)
        key = added if sums_only else (added, card, theirs, partner)
        if key not in self._gains:
            count = _count_after(mine, self._history, card, theirs, sound, partner)
            after = chance(self._objective, count, self._cards_left - 1)
            self._gains[key] = (after - self._chance) * self._objective.points
        return self._gains[key]


@lru_cache(maxsize=MAX_DECK_CARDS * RING**3)
def _added(
    names: tuple[str, ...], card: Creature, theirs: Creature, sound: Creature
) -> tuple[tuple[int, ...], bool]:
    """What a first meet would put on these counters, and whether a later one adds as much."""
    count = _count_after(_NEWCOMER, [], card, theirs, sound, 1)
    return tuple(count[it] for it in names), not any(count[it] for it in names if it in _NOT_SUMS)


def _count_after(
    mine: Seat, history: list[Met], card: Creature, theirs: Creature, sound: Creature, partner: int
) -> Counter[str]:
    seats = mine.number, partner
    outcome, side = resolve(card, theirs, sound)
    met = Met(seats, sound, (card, theirs), outcome, None if side is None else seats[side], 0)
    both = Trophy(theirs, partner), Trophy(card, mine.number)
    won = both if side == 0 else both[:1] if outcome == "mate" else ()
    return counters(replace(mine, den=mine.den + won), [*history, met])


def chance(objective: Objective, count: Counter[str], cards_left: int) -> float:
    """A guess at the chance of fulfilling it, as if each counter were a matter of its own."""
    if count["face_down"] > MAX_FACE_DOWN:
        return 0.0
    odds = 1.0
    for name, bound in objective.at_least.items():
        if name not in _NOT_FROM_MEETS:
            rate = _RATES.get(name, _ONE_CREATURE_RATES)[0]
            # An eat adds two cards to a den, so a den has two chances in each meet.
            each = 2 if name.startswith("den_") else 1
            odds *= _at_least(bound - count[name], each * cards_left, rate / each)
    for name, bound in objective.at_most.items():
        rate = 0.0 if name in _NOT_FROM_MEETS else _RATES.get(name, _ONE_CREATURE_RATES)[1]
        odds *= 1 - _at_least(bound - count[name] + 1, cards_left, rate)
    return odds


@lru_cache(maxsize=4096)
def _at_least(hits: int, tries: int, rate: float) -> float:
    if hits <= 0:
        return 1.0
    p = rate * MEETS_A_CARD
    return sum(comb(tries, k) * p**k * (1 - p) ** (tries - k) for k in range(hits, tries + 1))
