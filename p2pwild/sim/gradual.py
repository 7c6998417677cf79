"""Gradual release: the example of a reveal scheme with several rounds."""

import hashlib
from collections.abc import Mapping

from p2pwild.card_protocol.reveal import Context, Parcel, Reveal

BLIND_BYTES = 16


class Gradual(Reveal):
    """The two owners show their cards a piece at a time, and need nobody else.

    Whoever stops early is one piece ahead at most. That narrows the unfairness of `classic`, and
    does not end it: one that stops in the last round has the other card, and leaves its partner to
    search for the last piece. So it claims no `fair-meet`.
    """

    name = "gradual"
    rounds = 4

    def release(self, context: Context, seat: int, opening: bytes, entropy: bytes) -> Parcel:
        """A hash of each piece, so that a false piece convicts its owner at once."""
        return tuple(_hash(self._piece(opening, number)) for number in range(self.rounds))

    def well_formed(self, context: Context, parcel: Parcel) -> bool:
        return len(parcel) == self.rounds

    def flip(
        self, context: Context, peer: int, flip_key: bytes, openings: Mapping[int, bytes]
    ) -> bytes | None:
        pieces = (self._piece(openings[seat], context.round) for seat in self._seats(context, peer))
        return b"".join(pieces) or None

    def accepts(self, context: Context, peer: int, value: bytes) -> bool:
        pieces = self._pieces(context, peer, value)
        whole = b"".join(pieces.values()) == value
        return whole and all(
            _hash(piece) == context.parcels[seat][context.round] for seat, piece in pieces.items()
        )

    def needs(self, context: Context, seat: int) -> bool:
        return True

    def open(
        self, context: Context, parcels: Mapping[int, Parcel], flips: Mapping[int, bytes]
    ) -> dict[int, bytes | None] | None:
        openings: dict[int, bytes | None] = {}
        for seat in parcels:
            peer, rounds = context.owners[seat], (*context.earlier, flips)
            if not all(peer in values for values in rounds):
                return None
            pieces = (self._pieces(context, peer, values[peer])[seat] for values in rounds)
            openings[seat] = b"".join(piece[BLIND_BYTES:] for piece in pieces)[::-1]
        return openings

    def _piece(self, opening: bytes, number: int) -> bytes:
        """From the end, so that the creature comes last. Unblinded, its hash could be searched."""
        start, end = (len(opening) * n // self.rounds for n in (number, number + 1))
        return _hash(b"blind %d " % number + opening)[:BLIND_BYTES] + opening[::-1][start:end]

    def _seats(self, context: Context, peer: int) -> list[int]:
        return [seat for seat in sorted(context.parcels) if context.owners[seat] == peer]

    def _pieces(self, context: Context, peer: int, value: bytes) -> dict[int, bytes]:
        """A flip's piece for each seat, since one peer may own both."""
        seats = self._seats(context, peer)
        size = len(value) // max(len(seats), 1)
        return {seat: value[place * size :][:size] for place, seat in enumerate(seats)}


def _hash(data: bytes) -> bytes:
    return hashlib.sha256(b"p2pwild/gradual/" + data).digest()
