"""Every hash of the card protocol, each with its own label and bound to its game and owner."""

from collections.abc import Sequence

from p2pwild.card_protocol.actions import Opening
from p2pwild.crypto.encoding import digest, pick
from p2pwild.rules.cards import CREATURES, Creature

SALT_BYTES = 16
OPENING_BYTES = 1 + SALT_BYTES


def card(game: bytes, seat: int, slot: int, opening: Opening) -> bytes:
    return digest("card", game, seat, slot, *opening)


def objective(game: bytes, seat: int, secret: bytes) -> bytes:
    return digest("objective", game, seat, secret)


def seed_part(game: bytes, peer: int, value: bytes) -> bytes:
    return digest("seed-part", game, peer, value)


def table_seed(game: bytes, parts: Sequence[bytes]) -> bytes:
    return digest("table-seed", game, parts)


def cut(game: bytes, peer: int, seat: int, draw: int, value: bytes) -> bytes:
    return digest("cut", game, peer, seat, draw, value)


def call(game: bytes, seat: int, call_id: int, slot: int, salt: bytes) -> bytes:
    return digest("call", game, seat, call_id, slot, salt)


def meet(game: bytes, number: int, seats: Sequence[int], flip_keys: Sequence[bytes]) -> bytes:
    """Named by each release and flip. Else a quorum could replay them into a log in which the meet
    has other seats or keys, where they would not open, and would convict their honest author."""
    return digest("meet", game, number, seats, flip_keys)


def head(game: bytes, before: bytes, peer: int, seq: int, body: str) -> bytes:
    """The log's running hash. It leaves signatures out, since a signer can vary them."""
    return digest("head", game, before, peer, seq, body)


def drawn(game: bytes, seed: bytes, seat: int, draw: int, value: bytes, left: int) -> int:
    """Which of the `left` remaining slots, in ascending order, a draw takes."""
    return pick(left, "draw", game, seat, draw, seed, value)


def dealt(game: bytes, seed: bytes, seat: int, value: bytes, secret: bytes, deck: int) -> int:
    """Which card of the deck is a seat's Objective."""
    return pick(deck, "deal", game, seat, seed, value, secret)


def pack_opening(opening: Opening) -> bytes:
    creature, salt = opening
    return bytes([creature.number]) + salt


def unpack_opening(data: bytes | None) -> tuple[Creature, bytes] | None:
    if data is None or len(data) != OPENING_BYTES or data[0] >= len(CREATURES):
        return None
    return CREATURES[data[0]], data[1:]
