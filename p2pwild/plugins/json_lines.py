"""The JSON lines by which a program plays a seat. manual/bots.md describes them."""

from random import Random
from typing import Annotated

from msgspec import Meta, Struct

from p2pwild.rules.intents import Intent
from p2pwild.rules.view import View

PROTOCOL = 1
MAX_LINE_BYTES = 64 * 1024  # of an answer
MAX_WAIT_S = 3_600.0


class _Message(Struct, frozen=True, tag_field="type"):
    """A line from the peer to the program."""


class GameStart(_Message, frozen=True, tag="start"):
    """A game has begun. In a tournament, `seed` follows the tournament's."""

    protocol: int
    view: View
    seed: int = 0


class Play(_Message, frozen=True, tag="play"):
    """The only message that is answered."""

    view: View


class WasRefused(_Message, frozen=True, tag="refused"):
    """The program's last move was not allowed."""

    intent: Intent
    reason: str
    message: str


class GameOver(_Message, frozen=True, tag="game_over"):
    """The game has ended, and this is its last view."""

    view: View


class Wait(Struct, frozen=True, tag_field="do", tag="wait", forbid_unknown_fields=True):
    """No move. Ask again when the view changes, or after this long."""

    seconds: Annotated[float, Meta(ge=0, le=MAX_WAIT_S)]


class Fail(Struct, frozen=True, tag_field="do", tag="fail", forbid_unknown_fields=True):
    """The program gives up, and says why. It may do so at any time."""

    why: str


Message = GameStart | Play | WasRefused | GameOver
Answer = Intent | Wait | Fail | None


def new_seed(rng: Random) -> int:
    """Small enough for any language's integers."""
    return rng.getrandbits(31)
