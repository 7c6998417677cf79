"""The first proposal heard in each view, kept unchecked until there is a use for its block."""

from typing import NamedTuple

from p2pwild.consensus.messages import Proposal


class Heard(NamedTuple):
    """A proposal whose leader's signature and shape are good, and the link that it came by."""

    at: bytes  # the block's hash
    proposal: Proposal
    sender: int


class Proposals:
    """Owns each open view's proposal, and knows which of their actions are still unchecked."""

    def __init__(self) -> None:
        self.by_view: dict[int, Heard] = {}
        self._unchecked: dict[bytes, Heard] = {}

    def add(self, heard: Heard) -> None:
        self.by_view[heard.proposal.block.view] = self._unchecked[heard.at] = heard

    def take_unchecked(self, at: bytes) -> Heard | None:
        """Gives each proposal once, so that a bad one is never checked twice."""
        return self._unchecked.pop(at, None)

    def forget(self, final_view: int) -> None:
        for view in [view for view in self.by_view if view <= final_view]:
            self._unchecked.pop(self.by_view.pop(view).at, None)
