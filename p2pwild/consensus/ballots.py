"""Votes of recent views: counted into certificates, and compared for contradictions."""

from collections.abc import Callable

from p2pwild.consensus.committee import Committee, contradict
from p2pwild.consensus.messages import Certificate, DoubleVote, Proof, Vote
from p2pwild.crypto.encoding import Malformed

PAST_VIEWS_KEPT = 32  # below the last final view, only to catch double votes

_OPPOSITE = {"nullify": "finalize", "finalize": "nullify"}


class Ballots:
    """Owns each peer's first vote of each kind, for each recent view."""

    def __init__(self, committee: Committee, accuse: Callable[[Proof], None]) -> None:
        self._committee = committee
        self._accuse = accuse
        self._views: dict[int, dict[tuple[str, int], Vote]] = {}
        self._oldest = 0

    def admit(self, vote: Vote) -> bool:
        """Check a vote that still matters. True if it is new."""
        votes = self._views.get(vote.view, {})
        held = votes.get((vote.kind, vote.peer))
        if held == vote:
            return False
        if not self._committee.valid_vote(vote):
            raise Malformed("a vote is wrongly signed")
        if held and not self._committee.valid_vote(held):
            del votes[vote.kind, vote.peer]  # kept unchecked, and only in the way
        return self.keep(vote)

    def keep(self, vote: Vote) -> bool:
        """Store a vote, checked or not. True if it is its peer's first of that kind and view.

        A vote that comes after its certificate is kept unchecked: it is never counted, and is
        verified only if it would convict somebody.
        """
        if vote.view < self._oldest:
            return False
        votes = self._views.setdefault(vote.view, {})
        same = votes.get((vote.kind, vote.peer))
        for rival in (same, votes.get((_OPPOSITE.get(vote.kind, ""), vote.peer))):
            if rival and contradict(rival, vote):
                self._accuse(DoubleVote(rival, vote))
        if same is None:
            votes[vote.kind, vote.peer] = vote
        return same is None

    def certificate(self, vote: Vote) -> Certificate | None:
        """The certificate that this vote completes, if it does."""
        votes = self._views.get(vote.view, {})
        signatures = [
            (peer, other.signature)
            for (kind, peer), other in votes.items()
            if kind == vote.kind and other.block == vote.block
        ]
        quorum = self._committee.quorum
        if vote.kind == "propose" or len(signatures) < quorum:
            return None
        return Certificate(vote.kind, vote.view, vote.block, tuple(sorted(signatures)[:quorum]))

    def forget(self, final_view: int) -> None:
        self._oldest = final_view - PAST_VIEWS_KEPT
        for view in [view for view in self._views if view < self._oldest]:
            del self._views[view]
