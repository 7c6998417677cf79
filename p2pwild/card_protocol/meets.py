"""The sealed side of calls and meets: call hashes, parcels and flips, and what they open."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from p2pwild.card_protocol import hashes
from p2pwild.card_protocol.actions import Release
from p2pwild.card_protocol.deal import Deal
from p2pwild.card_protocol.reveal import Context, Parcel, Reveal
from p2pwild.consensus.messages import Action
from p2pwild.crypto.encoding import Domain
from p2pwild.rules.cards import Creature
from p2pwild.rules.view import Meet


class SealedCall(NamedTuple):
    """A seat's latest call, and the slots that were in its hand when it made it."""

    id: int
    card: bytes
    hand: tuple[int, ...]

    def opened_by(self, domain: Domain, release: Release) -> bool:
        opened = hashes.call(domain, release.seat, self.id, release.slot, release.salt)
        return opened == self.card and release.slot in self.hand


@dataclass
class SealedMeet:
    """A locked meet's parcels and flips, as far as they are final."""

    context: Context  # of the current round
    id: bytes  # the meet's hash
    scheme: Reveal
    parcels: dict[int, Parcel] = field(default_factory=dict)  # by seat
    flips: dict[int, bytes] = field(default_factory=dict)  # this round's, by peer, in log order
    releases: dict[int, Action] = field(default_factory=dict)  # by seat, as evidence
    noted_cuts: dict[tuple[int, int], int] = field(default_factory=dict)  # with their cutters
    noted_for: Literal["releases", "flips"] | None = None
    ignored: Counter[int] = field(default_factory=Counter)  # each peer's bodies, for unpaid cuts

    def __post_init__(self) -> None:
        self.context = replace(self.context, parcels=self.parcels)
        self.round_id = self.id  # what this round's flips name

    @property
    def last_round(self) -> bool:
        return self.context.round == self.scheme.rounds - 1

    def end_round(self, domain: Domain) -> bool:
        """Begin the next round, if there is one and the flips so far end this one."""
        if self.last_round or not self.scheme.round_over(self.context, self.flips):
            return False
        self.context, self.flips = self.context.after(self.flips), {}
        self.round_id = hashes.flip_round(domain, self.id, self.context.round)
        return True

    def cards(
        self, meet: Meet, deal: Deal, flips: Mapping[int, bytes]
    ) -> tuple[Creature | None, Creature | None] | None:
        """The two cards, each None if it does not open its hash; or None if it is too soon."""
        openings = self.scheme.open(self.context, self.parcels, flips) if self.last_round else None
        if openings is None:
            return None
        cards: list[Creature | None] = []
        for seat, slot in zip(meet.seats, meet.released, strict=True):
            opening = hashes.unpack_opening(openings.get(seat))
            if opening and slot is not None and deal.opens(seat, slot, opening):
                cards.append(opening[0])
            else:
                cards.append(None)
        return cards[0], cards[1]
