"""What peers tell each other of a match: a run of games, until somebody has won enough of them."""

from typing import Annotated

from msgspec import Meta, field

from p2pwild.crypto.encoding import Bytes32, Strict
from p2pwild.rules.cards import MAX_SEATS, MIN_SEATS, PACK_SIZE, Creature
from p2pwild.rules.charter import MAX_COUNT, Player, Slug

DEFAULT_WINS = 3
MAX_WINS = 9
MAX_GAMES = 128  # in one match, even an endless one
MAX_GAMES_TOLD = 4  # at a time
MAX_GUESSERS = 64
MAX_MEETS = MAX_SEATS * PACK_SIZE // 2
TAG_BYTES = 8
MATCH_NUMBERS = 2**32  # they wrap round, so that no peer can use them up

Wins = Annotated[int, Meta(ge=0, le=MAX_WINS)]  # that a match is played to; 0 for an endless one
Tag = Annotated[bytes, Meta(min_length=TAG_BYTES, max_length=TAG_BYTES)]  # how a game's id begins
_Count = Annotated[int, Meta(ge=0, le=MAX_COUNT)]
_Seat = Annotated[int, Meta(ge=0, lt=MAX_SEATS)]


class Entrant(Strict, frozen=True):
    """One seat of a game. The player's tally is what they earned in that game alone."""

    key: Bytes32
    player: Player


class Shown(Strict, frozen=True, array_like=True):
    """A meet in which both cards were turned up."""

    seats: tuple[_Seat, _Seat]
    call: Creature
    cards: tuple[Creature, Creature]


class Played(Strict, frozen=True):
    """What a match keeps of one game's record. One that was taken back has no entrants."""

    game: Tag
    entrants: Annotated[tuple[Entrant, ...], Meta(max_length=MAX_SEATS)] = ()
    meets: Annotated[tuple[Shown, ...], Meta(max_length=MAX_MEETS)] = ()

    def __post_init__(self) -> None:
        seats = {(it.key, it.player.id) for it in self.entrants}
        if len(seats) < len(self.entrants) or 0 < len(seats) < MIN_SEATS:
            raise ValueError("a game's players are too few, or listed twice")
        if any(it.player.tally.wins > 1 or it.player.tally.games > 1 for it in self.entrants):
            raise ValueError("a game is counted twice")
        if any(not 0 <= a < b < len(seats) for a, b in (meet.seats for meet in self.meets)):
            raise ValueError("a meet is not between two of its game's seats")


class Guessed(Strict, frozen=True):
    """One person's score on the bench."""

    right: _Count = 0
    made: _Count = 0


class MatchReport(Strict, frozen=True, omit_defaults=True):
    """One peer's account of its table's match. That with the latest number is the table's."""

    number: Annotated[int, Meta(ge=0, lt=MATCH_NUMBERS)]
    games: Annotated[tuple[Tag, ...], Meta(max_length=MAX_GAMES)] = ()
    ended: bool = False  # by hand, before anybody had won it
    told: Annotated[tuple[Played, ...], Meta(max_length=MAX_GAMES_TOLD)] = ()  # that others lack
    guessed: Annotated[dict[Slug, Guessed], Meta(max_length=MAX_GUESSERS)] = field(
        default_factory=dict
    )
