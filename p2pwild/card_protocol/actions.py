"""The bodies of actions: every move of the card protocol, as it stands in the log."""

from functools import lru_cache
from typing import Annotated

import msgspec
from msgspec import Meta

from p2pwild.consensus.messages import PeerNumber, Proof, Seq
from p2pwild.crypto.encoding import Bytes16, Bytes32, Malformed, Strict, decode, encode
from p2pwild.rules.cards import MAX_SEATS, PACK_SIZE, Creature
from p2pwild.rules.events import DutyKind

OBJECTIVE_DRAW = PACK_SIZE  # a seat's draws are numbered 0 to 9, and its Objective's is 10
DRAWS = PACK_SIZE + 1
MAX_CUTS_PER_ACTION = 32

SeatNumber = Annotated[int, Meta(ge=0, lt=MAX_SEATS)]
Slot = Annotated[int, Meta(ge=0, lt=PACK_SIZE)]
DrawNumber = Annotated[int, Meta(ge=0, lt=DRAWS)]
MeetNumber = Annotated[int, Meta(ge=0, lt=MAX_SEATS * PACK_SIZE)]
Opening = tuple[Creature, Bytes16]  # a card and its salt

_ONE_A_SLOT = Meta(min_length=PACK_SIZE, max_length=PACK_SIZE)


def flip_key_count(seats: int) -> int:
    """Every locked meet uses up a card, and the last card has nobody left to meet."""
    return PACK_SIZE * seats - 1


class Pack(Strict, frozen=True):
    """The hashes of one seat's cards, by slot, and of its Objective secret."""

    cards: Annotated[tuple[Bytes32, ...], _ONE_A_SLOT]
    objective: Bytes32


class Commit(Strict, frozen=True, tag="commit"):
    """All that a peer binds itself to. Draw `k` of seat `s` is cut by `cuts[11 * s + k]`."""

    packs: tuple[Pack, ...]
    seed: Bytes32
    cuts: tuple[Bytes32, ...]
    flip_keys: tuple[Bytes32, ...]


class PackProof(Strict, frozen=True, tag="proof"):
    """Shows that a seat's pack holds two of each creature, and nothing of their order."""

    seat: SeatNumber
    points: Annotated[tuple[Bytes32, ...], _ONE_A_SLOT]
    blind: Bytes32
    rings: Annotated[
        tuple[Annotated[bytes, Meta(min_length=192, max_length=192)], ...], _ONE_A_SLOT
    ]


class Seed(Strict, frozen=True, tag="seed"):
    """Opens this peer's part of the table seed."""

    value: Bytes32


class Cut(Strict, frozen=True, tag="cut"):
    """Opens cut values, each as its seat, its draw and the value."""

    cuts: Annotated[
        tuple[tuple[SeatNumber, DrawNumber, Bytes32], ...], Meta(max_length=MAX_CUTS_PER_ACTION)
    ]


class Ready(Strict, frozen=True, tag="ready"):
    """The seat has read its hand."""

    seat: SeatNumber


class Call(Strict, frozen=True, tag="call"):
    """The call's id is the number of the action that carries it."""

    seat: SeatNumber
    sound: Creature
    card: Bytes32  # the salted hash of a slot


class Withdraw(Strict, frozen=True, tag="withdraw"):
    """Ends the seat's call."""

    seat: SeatNumber


class Offer(Strict, frozen=True, tag="offer"):
    """Offers to meet. It names both calls by id, and so fails if either has changed."""

    seat: SeatNumber
    call: Seq
    to: SeatNumber
    to_call: Seq


class Release(Strict, frozen=True, tag="release"):
    """Opens a call to its slot. The parcel is the reveal scheme's: one envelope for each peer."""

    seat: SeatNumber
    meet: MeetNumber
    context: Bytes32
    slot: Slot
    salt: Bytes16
    parcel: tuple[bytes, ...]


class Flip(Strict, frozen=True, tag="flip"):
    """The value is the reveal scheme's: this peer's private flip key for this meet."""

    meet: MeetNumber
    context: Bytes32
    value: bytes


class Discard(Strict, frozen=True, tag="discard"):
    """Loses a card, face down."""

    seat: SeatNumber
    slot: Slot


class SelfFlip(Strict, frozen=True, tag="self_flip"):
    """Shows a card to everybody, and loses it."""

    seat: SeatNumber
    slot: Slot
    card: Opening


class Audit(Strict, frozen=True, tag="audit"):
    """Opens a whole pack. Before the end of the game, it means that the seat is leaving."""

    seat: SeatNumber
    cards: Annotated[tuple[Opening, ...], _ONE_A_SLOT]
    objective: Bytes32


class Duty(Strict, frozen=True):
    """Something that a peer owes. `number` is the draw or the meet; unused fields are 0."""

    kind: DutyKind
    peer: PeerNumber
    seat: SeatNumber = 0
    number: MeetNumber = 0


class Overdue(Strict, frozen=True, tag="overdue"):
    """This peer's clock says that a duty is late."""

    duty: Duty


class Back(Strict, frozen=True, tag="back"):
    """Does nothing, but any action ends an absence."""


class Doze(Strict, frozen=True, tag="doze"):
    """The seat's player has looked away, or is back."""

    seat: SeatNumber
    dozing: bool


class Adjourn(Strict, frozen=True, tag="adjourn"):
    """A vote to end a stuck game."""


class Hurry(Strict, frozen=True, tag="hurry"):
    """Cuts short the time for reading. It is in the log, so that no player can be left unwarned."""


class Pause(Strict, frozen=True, tag="pause"):
    """Stops all moves, or lets them go on."""

    seat: SeatNumber
    paused: bool


class Accuse(Strict, frozen=True, tag="accuse"):
    """Puts a proof of cheating into the log."""

    proof: Proof


Move = Ready | Call | Withdraw | Offer | Discard | SelfFlip | Doze
SetUp = Commit | PackProof | Seed
Body = (
    Move | SetUp | Cut | Release | Flip | Audit | Overdue | Back | Adjourn | Hurry | Pause | Accuse
)

_DECODER: msgspec.json.Decoder[Body] = msgspec.json.Decoder(Body)


def write(body: Body) -> str:
    return encode(body).decode()


@lru_cache(maxsize=256)  # an action is read when it is heard, and again when it is final
def read(text: str) -> Body | None:
    """None for anything but the canonical encoding of a body, so that all readers agree."""
    try:
        body = decode(_DECODER, text)
    except Malformed:
        return None
    return body if write(body) == text else None
