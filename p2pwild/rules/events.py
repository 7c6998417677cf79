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
    "false_seed",
    "false_cut",
    "false_flip",
    "false_card",
    "false_objective",
    "stacked_pack",
]


class _Event(Struct, frozen=True, tag_field="event"):
    pass


class Started(_Event, frozen=True, tag="start"):
    game: str
    names: tuple[str, ...]
    mating_bonus: bool
    objectives: bool


class Committed(_Event, frozen=True, tag="commit"):
    """The peer of these seats signed the hashes of their cards."""

    seats: tuple[int, ...]


class Seeded(_Event, frozen=True, tag="seed"):
    """The table seed is final. Set-up is over and the deal begins."""

    seed: str


class Drew(_Event, frozen=True, tag="draw"):
    seat: int


class Readied(_Event, frozen=True, tag="ready"):
    seat: int


class Began(_Event, frozen=True, tag="begin"):
    """Everybody is ready, and calls may be made."""


class Called(_Event, frozen=True, tag="call"):
    seat: int
    call: Creature


class Withdrew(_Event, frozen=True, tag="withdraw"):
    seat: int


class Offered(_Event, frozen=True, tag="offer"):
    seat: int
    to: int


class Locked(_Event, frozen=True, tag="lock"):
    number: int
    seats: tuple[int, int]
    call: Creature


class Released(_Event, frozen=True, tag="release"):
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
    seats: tuple[int, ...]
    duty: DutyKind


class CameBack(_Event, frozen=True, tag="back"):
    seats: tuple[int, ...]


class Dozed(_Event, frozen=True, tag="doze"):
    seat: int
    dozing: bool


class Left(_Event, frozen=True, tag="leave"):
    seat: int


class Expelled(_Event, frozen=True, tag="expelled"):
    seats: tuple[int, ...]
    why: Offence


class Ended(_Event, frozen=True, tag="ending"):
    """No new meet follows. `seats` brought on Sunset."""

    ending: Ending
    seats: tuple[int, ...]


class Audited(_Event, frozen=True, tag="audit"):
    seat: int


class Earned(Struct, frozen=True):
    name: str
    points: int


class Result(_Event, frozen=True, tag="result"):
    game: str
    head: str
    ending: Ending
    scores: tuple[int, ...]
    winners: tuple[int, ...]
    standing: tuple[Standing, ...]
    objectives: tuple[Earned | None, ...]

    @property
    def finished(self) -> bool:
        return self.ending not in ("abandoned", "forked")


Event = (
    Started
    | Committed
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
    | Left
    | Expelled
    | Ended
    | Audited
    | Result
)
