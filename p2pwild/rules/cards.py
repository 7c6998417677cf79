"""The five creatures, the food chain, and what happens when two of them meet."""

from enum import StrEnum
from typing import Literal

COPIES = 2
PACK_SIZE = 10
MIN_SEATS = 2
MAX_SEATS = 8

Outcome = Literal["mate", "eat", "avoid", "forfeit"]


class Creature(StrEnum):
    """A card's face, and also the sound of a call. Each eats the next, the last the first."""

    MEGALOTAUR = "megalotaur"
    SNERLEP = "snerlep"
    FIZZALISK = "fizzalisk"
    WIFFALOON = "wiffaloon"
    SKEEVIL = "skeevil"

    number: int
    prey: "Creature"
    predator: "Creature"


CREATURES = tuple(Creature)
FULL_PACK = CREATURES * COPIES

for _number, _creature in enumerate(CREATURES):
    _creature.number = _number
    _creature.prey = CREATURES[(_number + 1) % len(CREATURES)]
    _creature.predator = CREATURES[_number - 1]


def hand_limit(seats: int) -> int:
    return 3 if seats <= 3 else 2


def resolve(a: Creature, b: Creature, call: Creature) -> tuple[Outcome, int | None]:
    """The outcome of a meet and, for an eat, which of the two cards (0 or 1) eats."""
    if a is b is call:
        return "mate", None
    if a.prey is b:
        return "eat", 0
    if b.prey is a:
        return "eat", 1
    return "avoid", None
