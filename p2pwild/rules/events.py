"""What happens in a game, in log order. Encoded as JSON, these are the lines of `--json`."""

from typing import Literal

from msgspec import Struct

from p2pwild.rules.cards import Creature, Outcome

Ending = Literal["sunset", "dusk", "adjourned", "abandoned", "forked"]
Standing = Literal["audited", "unaudited", "expelled"]
DutyKind = Literal["commit", "seed", "ready", "cut", "release", "flip", "audit"]
Loss = Literal["discard", "self_flip", "foul"]
Offence = Literal[
    "double_action",
    "double_vote",
    "bad_commit",
    "false_proof",
    "false_seed",
    "false_cut",
    "false_flip",
    "false_card",
    "false_objective",
    "stacked_pack",
]


class _Event(Struct, frozen=True, tag_field="event"):
    """On the wire, `event` names the kind."""


class Started(_Event, frozen=True, tag="start"):
    """Set-up has begun."""

    game: str
    names: tuple[str, ...]
    mating_bonus: bool
    objectives: bool


class Committed(_Event, frozen=True, tag="commit"):
    """The peer of these seats signed the hashes of their cards."""

    seats: tuple[int, ...]


class Proven(_Event, frozen=True, tag="proof"):
    """This seat's pack is proven to hold two of each creature."""

    seat: int


class Seeded(_Event, frozen=True, tag="seed"):
    """The table seed is final. Set-up is over and the deal begins."""

    seed: str


class Drew(_Event, frozen=True, tag="draw"):
    """A card went from a pack to its hand."""

    seat: int


class Readied(_Event, frozen=True, tag="ready"):
    """A seat has read its hand."""

    seat: int


class Began(_Event, frozen=True, tag="begin"):
    """Everybody is ready, and calls may be made."""


class Called(_Event, frozen=True, tag="call"):
    """A seat made a call, in place of any earlier one."""

    seat: int
    call: Creature


class Withdrew(_Event, frozen=True, tag="withdraw"):
    """A seat took its call back."""

    seat: int


class Offered(_Event, frozen=True, tag="offer"):
    """A seat offered to meet another."""

    seat: int
    to: int


class Locked(_Event, frozen=True, tag="lock"):
    """Two seats offered to each other, and neither can now back out."""

    number: int
    seats: tuple[int, int]
    call: Creature


class Released(_Event, frozen=True, tag="release"):
    """A seat's card is in its meet, still hidden."""

    number: int
    seat: int


class Flipped(_Event, frozen=True, tag="flip"):
    """These peers' flips opened the meet. Its `meet` event follows."""

    number: int
    peers: tuple[int, ...]


class Met(_Event, frozen=True, tag="meet"):
    """`taker` is the seat whose den takes both cards: the eater, or a cheat's partner."""

    seats: tuple[int, int]
    call: Creature
    cards: tuple[Creature | None, Creature | None]
    outcome: Outcome
    taker: int | None
    number: int


class FaceDown(_Event, frozen=True, tag="face_down"):
    """`card` is known for a self-flip only."""

    seat: int
    why: Loss
    card: Creature | None = None


class WentAway(_Event, frozen=True, tag="away"):
    """The peer of these seats let a duty lapse."""

    seats: tuple[int, ...]
    duty: DutyKind


class CameBack(_Event, frozen=True, tag="back"):
    """An absent peer has acted again."""

    seats: tuple[int, ...]


class Dozed(_Event, frozen=True, tag="doze"):
    """A seat's player looked away, or came back."""

    seat: int
    dozing: bool


class Paused(_Event, frozen=True, tag="pause"):
    """A seat stopped all moves, or let them go on."""

    seat: int
    paused: bool


class Left(_Event, frozen=True, tag="leave"):
    """A seat left the game on purpose."""

    seat: int


class Expelled(_Event, frozen=True, tag="expelled"):
    """The peer of these seats was convicted."""

    seats: tuple[int, ...]
    why: Offence


class Ended(_Event, frozen=True, tag="ending"):
    """No new meet follows. `seats` brought on Sunset."""

    ending: Ending
    seats: tuple[int, ...]


class Audited(_Event, frozen=True, tag="audit"):
    """A seat opened its whole pack, and it was true."""

    seat: int


class Earned(Struct, frozen=True):
    """An Objective, and the points that it earned, perhaps none."""

    name: str
    points: int


class Result(_Event, frozen=True, tag="result", omit_defaults=True):
    """The last event. Its tuples are by seat, except for `winners` and `left`."""

    game: str
    head: str
    ending: Ending
    scores: tuple[int, ...]
    winners: tuple[int, ...]
    standing: tuple[Standing, ...]
    objectives: tuple[Earned | None, ...]
    left: tuple[int, ...] | None = None  # who forfeited by leaving; protocol 1 does not say

    @property
    def finished(self) -> bool:
        return self.ending not in ("abandoned", "forked")


Event = (
    Started
    | Committed
    | Proven
    | Seeded
    | Drew
    | Readied
    | Began
    | Called
    | Withdrew
    | Offered
    | Locked
    | Released
    | Flipped
    | Met
    | FaceDown
    | WentAway
    | CameBack
    | Dozed
    | Paused
    | Left
    | Expelled
    | Ended
    | Audited
    | Result
)
