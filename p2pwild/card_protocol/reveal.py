"""How two locked cards come to be seen. The charter names the scheme.

A scheme has two moves. Each owner *releases* a parcel; once both releases are final, peers *flip*
by publishing a value, in one round or several. The table does the rest: it checks whatever comes
out against the card's hash, and convicts the owner of a card that does not open. Schemes keep no
state.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

from p2pwild.card_protocol.hashes import OPENING_BYTES
from p2pwild.crypto import shares
from p2pwild.crypto.encoding import Domain
from p2pwild.rules.charter import STRONG_REVEAL

MAX_ROUNDS = 16

Parcel = tuple[bytes, ...]
Promise = Literal["fair-meet", "no-lone-reader", "needs-quorum"]


@dataclass(frozen=True)
class Context:
    """The public facts of one meet."""

    game: bytes
    meet: int
    quorum: int
    owners: Mapping[int, int]  # for each of the two seats, its peer
    flip_keys: tuple[bytes, ...]  # each peer's public X25519 key for this meet
    version: int  # the game's version of the protocol
    parcels: Mapping[int, Parcel] = field(default_factory=dict)  # the final ones, by seat
    earlier: tuple[Mapping[int, bytes], ...] = ()  # the flips of each finished round, by peer

    @property
    def round(self) -> int:
        """The round of flips, counted from 0."""
        return len(self.earlier)

    def after(self, flips: Mapping[int, bytes]) -> "Context":
        """The context of the next round, once these flips have ended this one."""
        return replace(self, earlier=(*self.earlier, flips))


class Reveal(ABC):
    """A reveal scheme. It keeps no state."""

    name: ClassVar[str]
    rounds: ClassVar[int] = 1  # of flips. `open` is asked only in the last.
    promises: ClassVar[Collection[Promise]] = ()  # to which the simulator holds it

    @abstractmethod
    def release(self, context: Context, seat: int, opening: bytes, entropy: bytes) -> Parcel:
        """The owner's parcel for a card. `entropy` is 32 secret bytes, fresh for this release."""

    @abstractmethod
    def well_formed(self, context: Context, parcel: Parcel) -> bool:
        """Releasing a parcel that is not is a foul."""

    @abstractmethod
    def flip(
        self, context: Context, peer: int, flip_key: bytes, openings: Mapping[int, bytes]
    ) -> bytes | None:
        """What a peer publishes, given its private flip key and its own cards in the meet."""

    @abstractmethod
    def accepts(self, context: Context, peer: int, value: bytes) -> bool:
        """Publishing a value that is not accepted convicts the peer."""

    @abstractmethod
    def open(
        self, context: Context, parcels: Mapping[int, Parcel], flips: Mapping[int, bytes]
    ) -> Mapping[int, bytes | None] | None:
        """Each parcel's opening, by seat, from the flips so far in log order; None if too few.

        A seat whose peer was expelled before its release has no parcel.
        """

    def needs(self, context: Context, seat: int) -> bool:
        """Whether a card stays shut without its owner's flip. Withholding that is then a foul."""
        return False

    def round_over(self, context: Context, flips: Mapping[int, bytes]) -> bool:
        """Whether these flips end a round before the last: those it `needs`, or else a quorum."""
        needed = [seat for seat in context.owners if self.needs(context, seat)]
        if not needed:
            return len(flips) >= context.quorum
        return all(context.owners[seat] in flips for seat in needed if seat in context.parcels)


class Threshold(Reveal):
    """Each card is shared among all peers, and one key opens a share of both cards."""

    name = STRONG_REVEAL
    promises: ClassVar[Collection[Promise]] = ("fair-meet", "no-lone-reader", "needs-quorum")

    def release(self, context: Context, seat: int, opening: bytes, entropy: bytes) -> Parcel:
        parts = shares.split(opening, context.quorum, len(context.flip_keys), entropy)
        return tuple(
            shares.seal(part, context.flip_keys[peer], self.purpose(context, seat, peer))
            for peer, part in enumerate(parts)
        )

    def well_formed(self, context: Context, parcel: Parcel) -> bool:
        sizes = [len(envelope) for envelope in parcel]
        return sizes == [shares.ENVELOPE_BYTES] * len(context.flip_keys)

    def flip(
        self, context: Context, peer: int, flip_key: bytes, openings: Mapping[int, bytes]
    ) -> bytes:
        return flip_key

    def accepts(self, context: Context, peer: int, value: bytes) -> bool:
        return len(value) == 32 and shares.flip_public(value) == context.flip_keys[peer]

    def open(
        self, context: Context, parcels: Mapping[int, Parcel], flips: Mapping[int, bytes]
    ) -> dict[int, bytes | None] | None:
        if len(flips) < context.quorum:
            return None
        keys = list(flips.items())[: context.quorum]
        openings: dict[int, bytes | None] = {}
        for seat, parcel in parcels.items():
            parts = {
                peer: part
                for peer, key in keys
                if (part := shares.unseal(parcel[peer], key, self.purpose(context, seat, peer)))
            }
            whole = len(parts) == context.quorum
            openings[seat] = shares.combine(parts, OPENING_BYTES) if whole else None
        return openings

    @staticmethod
    def purpose(context: Context, seat: int, peer: int) -> bytes:
        return Domain(context.version, context.game).statement("share", seat, context.meet, peer)


class Classic(Reveal):
    """Two-party commit-reveal, the baseline: whoever goes second may look, and then not show."""

    name = "classic"

    def release(self, context: Context, seat: int, opening: bytes, entropy: bytes) -> Parcel:
        return ()

    def well_formed(self, context: Context, parcel: Parcel) -> bool:
        return not parcel

    def flip(
        self, context: Context, peer: int, flip_key: bytes, openings: Mapping[int, bytes]
    ) -> bytes | None:
        return b"".join(openings[seat] for seat in sorted(openings)) or None

    def accepts(self, context: Context, peer: int, value: bytes) -> bool:
        return len(value) == OPENING_BYTES * list(context.owners.values()).count(peer)

    def open(
        self, context: Context, parcels: Mapping[int, Parcel], flips: Mapping[int, bytes]
    ) -> dict[int, bytes | None] | None:
        openings: dict[int, bytes | None] = {}
        for seat in parcels:
            peer = context.owners[seat]
            if peer not in flips:
                return None
            first = seat == min(s for s, owner in context.owners.items() if owner == peer)
            openings[seat] = flips[peer][:OPENING_BYTES] if first else flips[peer][OPENING_BYTES:]
        return openings

    def needs(self, context: Context, seat: int) -> bool:
        return True


SCHEMES: Mapping[str, Reveal] = {scheme.name: scheme for scheme in (Threshold(), Classic())}
