"""Votes of recent views: counted into certificates, and compared for contradictions."""

from p2pwild.consensus.committee import Committee, contradict
from p2pwild.consensus.messages import Certificate, DoubleVote, Proof, Vote
from p2pwild.crypto.encoding import Malformed

PAST_VIEWS_KEPT = 32  # below the last final view, only to catch double votes

_RIVALS = {  # the kinds that can contradict each kind
    "propose": ("propose",),
    "notarize": ("notarize",),
    "nullify": ("nullify", "finalize"),
    "finalize": ("finalize", "nullify"),
}


class Ballots:
    """Owns each peer's first vote of each kind, for each recent view."""

    def __init__(self, committee: Committee, proofs: dict[int, Proof]) -> None:
        """Double votes go into `proofs`, by culprit."""
        self._committee = committee
        self._proofs = proofs
        self._views: dict[int, dict[tuple[str, int], Vote]] = {}
        self._oldest = 0

    def admit(self, vote: Vote) -> bool:
        """Check a vote that still matters. True if it is new."""
        held = self._views.get(vote.view, {}).get((vote.kind, vote.peer))
        if held and (held.block == vote.block or vote.peer in self._proofs):
            return False
        self._check(vote)
        return self.keep(vote)

    def keep(self, vote: Vote) -> bool:
        """Store a vote, checked or not. True if it is its peer's first of that kind and view.

        A vote that comes from its author after its certificate is kept unchecked: it is never
        counted, and is verified only if it would convict somebody.
        """
        if vote.view < self._oldest:
            return False
        votes = self._views.setdefault(vote.view, {})
        for kind in _RIVALS[vote.kind]:
            rival = votes.get((kind, vote.peer))
            if rival and contradict(rival, vote) and vote.peer not in self._proofs:
                self._check(vote)
                if self._committee.valid_vote(rival):
                    self._proofs[vote.peer] = DoubleVote(rival, vote)
                else:
                    del votes[kind, vote.peer]  # so that it cannot cost another check
        new = (vote.kind, vote.peer) not in votes
        votes.setdefault((vote.kind, vote.peer), vote)
        return new

    def _check(self, vote: Vote) -> None:
        if not self._committee.valid_vote(vote):
            raise Malformed("a vote is wrongly signed")

    def certificate(self, vote: Vote) -> Certificate | None:
        """The certificate that this vote completes, if it does."""
        votes, quorum = self._views.get(vote.view, {}), self._committee.quorum
        if vote.kind == "propose" or len(votes) < quorum:
            return None
        signatures = [
            (peer, other.signature)
            for (kind, peer), other in votes.items()
            if kind == vote.kind and other.block == vote.block
        ]
        if len(signatures) < quorum:
            return None
        return Certificate(vote.kind, vote.view, vote.block, tuple(sorted(signatures)[:quorum]))

    def forget(self, final_view: int) -> None:
        self._oldest = final_view - PAST_VIEWS_KEPT
        for view in [view for view in self._views if view < self._oldest]:
            del self._views[view]
