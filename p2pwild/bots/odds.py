"""Card counting, and what a card is worth against a guess at the other.

A *stance* is how far a call is from the card under it, round the food chain: 0 is honest, 1 a
hunt, 2 a double-cross. Each stance eats the one before it, and honesty eats stance 4.
"""

from collections.abc import Sequence
from math import inf

from p2pwild.rules.cards import COPIES, CREATURES, Creature
from p2pwild.rules.view import Seat, View

HONEST, HUNT, DOUBLE_CROSS = 0, 1, 2
RING = len(CREATURES)
USUAL_HABITS = (0.44, 0.28, 0.14, 0.08, 0.06)  # how often an average player takes each stance


def stance(card: Creature, sound: Creature) -> int:
    return (sound.number - card.number) % RING


def sound_for(card: Creature, taking: int) -> Creature:
    return CREATURES[(card.number + taking) % RING]


def unseen(*seats: Seat) -> list[int]:
    """For each creature, the copies that these seats may still hold or draw."""
    left = [COPIES * len(seats)] * RING
    for seat in seats:
        for creature in seat.shown:
            if left[creature.number]:  # A cheat can show a third.
                left[creature.number] -= 1
    return left


def worth(taking: int, sound: int, left: Sequence[float], habits: Sequence[float]) -> float:
    """The points that a stance gains on a player with these unseen cards and leanings to stances.

    What the partner wins counts against me, though for less: they are one rival of several.
    """
    total = (
        left[sound] * habits[0]
        + left[sound - 1] * habits[1]
        + left[sound - 2] * habits[2]
        + left[sound - 3] * habits[3]
        + left[sound - 4] * habits[4]
    )
    if not total:
        return 0.0
    below, above = (taking - 1) % RING, (taking + 1) % RING
    gain = 2 * left[sound - below] * habits[below] - 0.8 * left[sound - above] * habits[above]
    if taking == HONEST:
        gain += 0.6 * left[sound] * habits[HONEST]
    return gain / total


def best_reply(
    view: View, seat: Seat, sound: Creature, habits: Sequence[float]
) -> tuple[float, int]:
    """The most that a card of mine is worth against this seat's call, and that card."""
    left = unseen(seat)
    best = -inf, 0
    for card in view.hand:
        value = worth(stance(card.creature, sound), sound.number, left, habits)
        if value > best[0]:
            best = value, card.id
    return best
