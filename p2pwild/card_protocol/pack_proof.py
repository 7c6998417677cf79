"""The zero-knowledge proof that a pack holds two of each creature.

A slot's point hides 11 to the power of its creature's number. A ring proof shows that each point
hides one of the five, and their sum shows the counts, as digits in base 11. The specification has
the details, under "The proof of a pack".
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import count

from p2pwild.card_protocol.actions import Opening, PackProof
from p2pwild.crypto import curve
from p2pwild.crypto.curve import ORDER, SCALAR_BYTES
from p2pwild.crypto.encoding import Domain
from p2pwild.rules.cards import COPIES, CREATURES, MAX_SEATS, PACK_SIZE

BASE = PACK_SIZE + 1  # so that no creature's count can carry into the next digit
RING = len(CREATURES)


@cache
def creature_points() -> list[bytes]:
    """By creature. The first is a second generator, whose logarithm nobody knows."""
    generator = next(filter(curve.is_point, (Domain(2).digest("generator", n) for n in count())))
    return [curve.times(BASE**number, generator) for number in range(RING)]


@lru_cache(maxsize=MAX_SEATS * PACK_SIZE)  # a card opens when heard, when final, and at the audit
def point(domain: Domain, seat: int, slot: int, opening: Opening) -> bytes:
    blind = _blind(domain, seat, slot, opening)
    return curve.add(creature_points()[opening[0].number], curve.times(blind))


def prove(
    domain: Domain,
    seat: int,
    openings: Sequence[Opening],
    hashes: Sequence[bytes],
    secret: Callable[[bytes], bytes],
) -> PackProof:
    """`secret` turns a statement into 64 bytes that only the prover knows."""
    points = tuple(point(domain, seat, *card) for card in enumerate(openings))
    blinds = [_blind(domain, seat, *card) for card in enumerate(openings)]
    pack = domain.digest("pack", seat, points, hashes)
    rings = []
    for slot, (creature, _) in enumerate(openings):
        # Each nonce depends on all that its challenge does, so none can ever answer two.
        nonces = (secret(b"%b %d %d" % (pack, slot, j)) for j in range(RING))
        answers = [int.from_bytes(nonce) % ORDER for nonce in nonces]
        ring, true = _Ring(domain, seat, slot, points[slot], pack), creature.number
        # Start after the true creature, go round with made-up answers, and close the ring there.
        challenges = {(true + 1) % RING: ring.challenge(true, curve.times(answers[true]))}
        for j in ((true + step) % RING for step in range(1, RING)):
            challenges[(j + 1) % RING] = ring.follow(j, challenges[j], answers[j])
        answers[true] = (answers[true] + challenges[true] * blinds[slot]) % ORDER
        rings.append(b"".join(map(curve.write_scalar, (challenges[0], *answers))))
    return PackProof(seat, points, curve.write_scalar(sum(blinds) % ORDER), tuple(rings))


@lru_cache(maxsize=2 * MAX_SEATS)  # for the peers of a simulation, which share a process
def accepts(domain: Domain, proof: PackProof, hashes: tuple[bytes, ...]) -> bool:
    """`hashes` are the seat's committed card hashes."""
    if not all(map(curve.is_point, proof.points)):
        return False
    pack = domain.digest("pack", proof.seat, proof.points, hashes)
    try:
        total = curve.add(*creature_points() * COPIES, curve.times(curve.read_scalar(proof.blind)))
        return curve.add(*proof.points) == total and all(
            _Ring(domain, proof.seat, slot, proof.points[slot], pack).closes(ring)
            for slot, ring in enumerate(proof.rings)
        )
    except curve.Unusable:
        return False


def _blind(domain: Domain, seat: int, slot: int, opening: Opening) -> int:
    return domain.pick(ORDER, "blind", seat, slot, opening[1])


@lru_cache(maxsize=MAX_SEATS * PACK_SIZE * RING)  # a prover checks its own proofs too
def _commitment(point: bytes, j: int, challenge: int, answer: int) -> bytes:
    rest = curve.subtract(point, creature_points()[j])
    return curve.subtract(curve.times(answer), curve.times(challenge, rest))


class _Ring:
    """One slot's chain of five Schnorr proofs, of which only one has to be real."""

    def __init__(self, domain: Domain, seat: int, slot: int, point: bytes, pack: bytes) -> None:
        self._domain, self._place, self._point, self._pack = domain, (seat, slot), point, pack

    def challenge(self, j: int, commitment: bytes) -> int:
        return self._domain.pick(ORDER, "ring", *self._place, j, commitment, self._pack)

    def follow(self, j: int, challenge: int, answer: int) -> int:
        """The challenge after creature `j`'s."""
        return self.challenge(j, _commitment(self._point, j, challenge, answer))

    def closes(self, ring: bytes) -> bool:
        starts = range(0, len(ring), SCALAR_BYTES)
        first, *answers = (curve.read_scalar(ring[at : at + SCALAR_BYTES]) for at in starts)
        challenge = first
        for j, answer in enumerate(answers):
            challenge = self.follow(j, challenge, answer)
        return challenge == first
