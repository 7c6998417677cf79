"""Every hash of the card protocol, each with its own label and bound to its game and owner."""

from collections.abc import Sequence

from p2pwild.card_protocol.actions import Opening
from p2pwild.crypto.encoding import Domain
from p2pwild.rules.cards import CREATURES, Creature

SALT_BYTES = 16
OPENING_BYTES = 1 + SALT_BYTES


def card(domain: Domain, seat: int, slot: int, opening: Opening) -> bytes:
    return domain.digest("card", seat, slot, *opening)


def objective(domain: Domain, seat: int, secret: bytes) -> bytes:
    return domain.digest("objective", seat, secret)


def seed_part(domain: Domain, peer: int, value: bytes) -> bytes:
    return domain.digest("seed-part", peer, value)


def table_seed(domain: Domain, parts: Sequence[bytes]) -> bytes:
    return domain.digest("table-seed", parts)


def cut(domain: Domain, peer: int, seat: int, draw: int, value: bytes) -> bytes:
    return domain.digest("cut", peer, seat, draw, value)


def call(domain: Domain, seat: int, call_id: int, slot: int, salt: bytes) -> bytes:
    return domain.digest("call", seat, call_id, slot, salt)


def meet(domain: Domain, number: int, seats: Sequence[int], flip_keys: Sequence[bytes]) -> bytes:
    """Named by each release and flip. Else a quorum could replay them into a log in which the meet
    has other seats or keys, where they would not open, and would convict their honest author."""
    return domain.digest("meet", number, seats, flip_keys)


def flip_round(domain: Domain, meet: bytes, number: int) -> bytes:
    """What a round's flips name, so that a late one is never taken for the next round's."""
    return domain.digest("round", meet, number) if number else meet


def head(domain: Domain, before: bytes, peer: int, seq: int, body: str) -> bytes:
    """The log's running hash. It leaves signatures out, since a signer can vary them."""
    return domain.digest("head", before, peer, seq, body)


def drawn(domain: Domain, seed: bytes, seat: int, draw: int, value: bytes, left: int) -> int:
    """Which of the `left` remaining slots, in ascending order, a draw takes."""
    return domain.pick(left, "draw", seat, draw, seed, value)


def dealt(domain: Domain, seed: bytes, seat: int, value: bytes, secret: bytes, deck: int) -> int:
    """Which card of the deck is a seat's Objective."""
    return domain.pick(deck, "deal", seat, seed, value, secret)


def pack_opening(opening: Opening) -> bytes:
    creature, salt = opening
    return bytes([creature.number]) + salt


def unpack_opening(data: bytes | None) -> tuple[Creature, bytes] | None:
    if data is None or len(data) != OPENING_BYTES or data[0] >= len(CREATURES):
        return None
    return CREATURES[data[0]], data[1:]
