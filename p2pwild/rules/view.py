"""What one seat may know. Bots are given only a `View`; screens get one inside a `Snapshot`."""

from typing import Literal

from msgspec import Struct

from p2pwild.rules.cards import PACK_SIZE, Creature
from p2pwild.rules.charter import Objective, Options, Player
from p2pwild.rules.events import Ending, Met

Phase = Literal["setup", "reading", "playing", "closing", "audit", "over"]


class Card(Struct, frozen=True):
    """One of my cards. The id stays the same while I hold it, and says nothing of the creature."""

    id: int
    creature: Creature


class Calling(Struct, frozen=True):
    """A standing call. A seat's later calls have higher ids."""

    id: int
    sound: Creature


class Trophy(Struct, frozen=True):
    """A card in a den. `creature` is None for a cheat's card that never opened."""

    creature: Creature | None
    owner: int


class Seat(Struct, frozen=True):
    """What everybody can see of one player."""

    number: int
    player: Player
    hand: tuple[int, ...] = ()  # card ids, the longest-held first
    pack: int = PACK_SIZE
    den: tuple[Trophy, ...] = ()
    score: int = 0  # the den's, without any Objective
    face_down: int = 0
    shown: tuple[Creature, ...] = ()  # its own cards that everybody has seen, oldest first
    meets: int = 0
    honest: int = 0  # meets in which its card was what it called
    call: Calling | None = None
    offers: tuple[int, ...] = ()  # the seats that it offers to meet
    meet: int | None = None  # the number of its locked meet
    ready: bool = False
    dozing: bool = False
    away: bool = False
    out: Literal["left", "expelled"] | None = None

    @property
    def has_cards(self) -> bool:
        return self.out is None and (self.pack > 0 or bool(self.hand))


class Meet(Struct, frozen=True):
    """A locked meet. `cards` appear as soon as they can be read, just before it is final."""

    number: int
    seats: tuple[int, int]
    call: Creature
    released: tuple[int | None, int | None] = (None, None)  # card ids
    cards: tuple[Creature | None, Creature | None] | None = None


class View(Struct, frozen=True):
    """One moment of a game, from one seat. For a spectator `me` is None and `hand` is empty."""

    me: int | None
    hand: tuple[Card, ...]
    called: int | None  # the id of the card under my call, or in my locked meet
    objective: Objective | None
    phase: Phase
    seats: tuple[Seat, ...]
    meets: tuple[Meet, ...]
    history: tuple[Met, ...]
    watering_hole: tuple[Creature, ...]  # its face-up cards
    ending: Ending | None
    options: Options
    now: float  # seconds, on this peer's own clock
    called_at: tuple[float, ...]  # when each seat's standing call was first heard
    may_call_at: float = 0.0  # the end of the countdown, or of a rest at a relaxed table
    may_discard_at: float = 0.0

    @property
    def mine(self) -> Seat:
        if self.me is None:
            raise ValueError("a spectator has no seat")
        return self.seats[self.me]

    @property
    def callers(self) -> list[Seat]:
        """The other seats that are calling, and so could be met."""
        return [seat for seat in self.seats if seat.call and seat.number != self.me]

    @property
    def suitors(self) -> list[Seat]:
        """The seats that offer to meet me. An `Offer` to one of them locks the meet."""
        return [seat for seat in self.seats if self.me in seat.offers]
