"""What the threat model concedes to cheats, by their number."""

from typing import NamedTuple

from p2pwild.card_protocol.public import PublicGame
from p2pwild.consensus.committee import quorum

USUAL_PEERS = 4


def peer_name(table: PublicGame, peer: int) -> str:
    return table.charter.names[peer]


class Powers(NamedTuple):
    """What the threat model concedes to this many cheats among this many peers."""

    peers: int
    cheats: int

    @property
    def can_fork(self) -> bool:
        """Two quorums can have only cheats in common."""
        return self.cheats >= 2 * quorum(self.peers) - self.peers

    @property
    def can_block(self) -> bool:
        """The honest peers are no quorum, so the cheats can veto any block."""
        return self.peers - self.cheats < quorum(self.peers)

    @property
    def are_quorum(self) -> bool:
        return self.cheats >= quorum(self.peers)
