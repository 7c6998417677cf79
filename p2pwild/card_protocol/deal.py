"""Commitments, the table seed and cut draws: who owes which cut, and which slot a draw takes."""

from collections.abc import Iterable, Mapping, Sequence

from p2pwild.card_protocol import hashes, pack_proof
from p2pwild.card_protocol.actions import (
    DRAWS,
    OBJECTIVE_DRAW,
    Commit,
    Opening,
    Pack,
    PackProof,
    flip_key_count,
)
from p2pwild.crypto.encoding import Domain
from p2pwild.crypto.shares import usable_flip_key
from p2pwild.rules.cards import PACK_SIZE
from p2pwild.rules.charter import Charter


class Deal:
    """Owns the commitments and proofs, the table seed, the cuts, and the slots left in packs."""

    def __init__(self, charter: Charter, domain: Domain) -> None:
        self._domain = domain
        self._owners = charter.owners
        self._peers = len(charter.members)
        self._deck = charter.options.deck
        self.commits: dict[int, Commit] = {}
        self.proofs: dict[int, PackProof] = {}  # by seat; protocol 1 has none
        self.seed_parts: dict[int, bytes] = {}
        self.seed: bytes | None = None
        self.cutters: dict[tuple[int, int], int] = {}  # for each owed (seat, draw), who cuts it
        self._values: dict[tuple[int, int], bytes] = {}
        self._owed = [0] * len(self._owners)
        self.drawn: list[list[int]] = [[] for _ in self._owners]  # each seat's slots, in order
        self._slots = [list(range(PACK_SIZE)) for _ in self._owners]

    @property
    def committed(self) -> bool:
        return not self.uncommitted()

    @property
    def proven(self) -> bool:
        return len(self.proofs) == len(self._owners)

    def uncommitted(self) -> list[int]:
        """The peers whose commit, or one of whose proofs, is still to come."""
        unproven = {peer for seat, peer in enumerate(self._owners) if self.awaits_proof(seat)}
        return [peer for peer in range(self._peers) if peer in unproven or peer not in self.commits]

    def awaits_proof(self, seat: int) -> bool:
        return self._domain.version > 1 and seat not in self.proofs

    def accepts(self, proof: PackProof) -> bool:
        return pack_proof.accepts(self._domain, proof, self.pack(proof.seat).cards)

    def void_from(self, seats: Iterable[int]) -> None:
        """Forget these seats' proofs, of which the first was false, and the seed that followed."""
        self.seed = None
        for seat in seats:
            del self.proofs[seat]

    def usable(self, peer: int, commit: Commit) -> bool:
        seats = len(self._owners)
        return (
            len(commit.packs) == self._owners.count(peer)
            and len(commit.cuts) == DRAWS * seats
            and len(commit.flip_keys) == flip_key_count(seats)
            and all(map(usable_flip_key, commit.flip_keys))
        )

    def add_seed_part(self, peer: int, value: bytes) -> bool:
        if hashes.seed_part(self._domain, peer, value) != self.commits[peer].seed:
            return False
        self.seed_parts[peer] = value
        if len(self.seed_parts) == self._peers:
            parts = [self.seed_parts[peer] for peer in range(self._peers)]
            self.seed = hashes.table_seed(self._domain, parts)
        return True

    def pack(self, seat: int) -> Pack:
        peer = self._owners[seat]
        return self.commits[peer].packs[seat - self._owners.index(peer)]

    def opens(self, seat: int, slot: int, opening: Opening) -> bool:
        """Whether a card is the one committed to. Everything said of a card rests on this."""
        card, proof = (self._domain, seat, slot, opening), self.proofs.get(seat)
        return hashes.card(*card) == self.pack(seat).cards[slot] and (
            proof is None or pack_proof.point(*card) == proof.points[slot]
        )

    # Cuts. `tiers` lists the peers that may cut, the most trusted group first.

    def owe(self, seat: int, draws: int, tiers: Sequence[Sequence[int]]) -> None:
        """Make the seat's first `draws` draws owed, and with the first of them its Objective."""
        if self._deck and not self._owed[seat]:
            self._assign(seat, OBJECTIVE_DRAW, tiers)
        while self._owed[seat] < min(draws, PACK_SIZE):
            self._assign(seat, self._owed[seat], tiers)
            self._owed[seat] += 1

    def reassign(self, tiers: Sequence[Sequence[int]], present: Sequence[int]) -> None:
        """Find new cutters for the draws of those who are no longer present."""
        for (seat, draw), cutter in list(self.cutters.items()):
            if cutter not in present:
                self._assign(seat, draw, tiers)

    def _assign(self, seat: int, draw: int, tiers: Sequence[Sequence[int]]) -> None:
        cutter = self.cutter(seat, draw, tiers)
        if cutter is None:
            self.cutters.pop((seat, draw), None)
            self._values[seat, draw] = b""
        else:
            self.cutters[seat, draw] = cutter

    def cutter(self, seat: int, draw: int, tiers: Sequence[Sequence[int]]) -> int | None:
        """Who would be asked to cut a draw now. None if no other peer is left."""
        for tier in tiers:
            if others := [peer for peer in tier if peer != self._owners[seat]]:
                return others[(seat + draw) % len(others)]
        return None

    def true_cut(self, peer: int, seat: int, draw: int, value: bytes) -> bool:
        return (
            seat < len(self._owners)
            and hashes.cut(self._domain, peer, seat, draw, value)
            == self.commits[peer].cuts[DRAWS * seat + draw]
        )

    def add_cut(self, peer: int, seat: int, draw: int, value: bytes) -> None:
        """A cut that is early, or too late, counts for nothing."""
        if self.cutters.get((seat, draw)) == peer:
            del self.cutters[seat, draw]
            self._values[seat, draw] = value

    def is_cut(self, seat: int, draw: int) -> bool:
        return (seat, draw) in self._values

    def still_owes(self, peer: int, noted: Mapping[tuple[int, int], int]) -> bool:
        """Whether any of these draws, noted with their cutters, still waits for this peer."""
        return any(self.cutters.get(draw) == cutter == peer for draw, cutter in noted.items())

    # Draws

    def draw(self, seat: int) -> int | None:
        """Take the seat's next slot out of its pack, if that draw has been cut."""
        value = self._values.get((seat, len(self.drawn[seat])))
        slot = None if value is None else self.next_slot(seat, value)
        if slot is not None:
            self._slots[seat].remove(slot)
            self.drawn[seat].append(slot)
        return slot

    def next_slot(self, seat: int, value: bytes) -> int | None:
        """The slot that the seat's next draw takes if it is cut with this value."""
        slots, number = self._slots[seat], len(self.drawn[seat])
        if not slots or self.seed is None:
            return None
        return slots[hashes.drawn(self._domain, self.seed, seat, number, value, len(slots))]

    def objective(self, seat: int, secret: bytes) -> int | None:
        """The place in the deck of a seat's Objective, once its draw has been cut."""
        value = self._values.get((seat, OBJECTIVE_DRAW))
        if value is None or self.seed is None:
            return None
        return hashes.dealt(self._domain, self.seed, seat, value, secret, len(self._deck))
