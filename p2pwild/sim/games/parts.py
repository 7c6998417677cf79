"""The parts that the simulator swaps in: one that saves time, and several that must be caught."""

from collections.abc import Mapping

from p2pwild.card_protocol.actions import Opening, PackProof
from p2pwild.card_protocol.deal import Deal
from p2pwild.card_protocol.secret import Secrets
from p2pwild.consensus.messages import Message, Proposal, VoteKind
from p2pwild.consensus.simplex import Simplex
from p2pwild.crypto.keys import Identity, verify
from p2pwild.node.game import Parts
from p2pwild.rules.view import Meet


class SignatureCache(set[tuple[bytes, bytes, bytes]]):
    """The signatures made in one simulation. They are real, and so need no verifying."""

    def verify(self, key: bytes, signature: bytes, statement: bytes) -> bool:
        return (key, signature, statement) in self or verify(key, signature, statement)


class CachingIdentity(Identity):
    """A key that adds each of its signatures to a cache."""

    def __init__(self, secret: bytes, cache: SignatureCache) -> None:
        super().__init__(secret)
        self._cache = cache

    def sign(self, statement: bytes) -> bytes:
        signature = super().sign(statement)
        self._cache.add((self.key, signature, statement))
        return signature


class _WithoutRule6(Simplex):
    """May vote both to skip a view and to finalize it."""

    def breaks_rule_6(self, kind: VoteKind, view: int) -> bool:
        return False


class _WithoutCardHash(Deal):
    """Takes any card for the one that was committed to."""

    def opens(self, seat: int, slot: int, opening: Opening) -> bool:
        return True


class _WithoutFinalReleases(Secrets):
    """Publishes its flip key after only one release."""

    def may_flip(self, meet: Meet) -> bool:
        return meet.released != (None, None)


class _WithoutPackProof(Deal):
    """Takes any proof of a pack."""

    def accepts(self, proof: PackProof) -> bool:
        return True


class _WithoutUnpaidCuts(Deal):
    """Lets a peer meet while it keeps cuts back."""

    def still_owes(self, peer: int, noted: Mapping[tuple[int, int], int]) -> bool:
        return False


class _WithoutAuthorBilling(Simplex):
    """Checks and relays any proposal at once, and bills all work to the link that it came by."""

    def payer(self, sender: int, message: Message) -> int:
        return sender

    def take_proposal(self, sender: int, proposal: Proposal) -> None:
        block, at = proposal.block, self.committee.block_hash(proposal.block)
        if self.committee.well_shaped(block):
            super().take_proposal(sender, proposal)
        elif at not in self.chain.candidates:
            self.keep_block(at, block)
            self.relay(proposal, self.committee.leader(block.view), sender)


# Each lacks one safeguard, to show that the referee notices.
WITHOUT = {
    "rule-6": Parts(consensus=_WithoutRule6),
    "card-hash": Parts(deal=_WithoutCardHash),
    "final-releases": Parts(secrets=_WithoutFinalReleases),
    "pack-proof": Parts(deal=_WithoutPackProof),
    "unpaid-cuts": Parts(deal=_WithoutUnpaidCuts),
    "author-billing": Parts(consensus=_WithoutAuthorBilling),
}
