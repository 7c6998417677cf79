"""Cheats that act together: who sits where, what they share, and what their number allows."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from p2pwild.card_protocol.public import Table
from p2pwild.card_protocol.secret import Secrets
from p2pwild.consensus.committee import quorum
from p2pwild.errors import UsageError
from p2pwild.rules.cards import MAX_SEATS

if TYPE_CHECKING:
    from p2pwild.sim.cheat import Cheat, CheatingGame

USUAL_PEERS = 4


def peer_name(table: Table, peer: int) -> str:
    return table.charter.members[peer].players[0].name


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


class Coalition:
    """Owns what the cheats of one game have in common. It outlives a member's crash."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._names = set(names)
        self.shared: dict[Any, Any] = {}
        self.secrets: dict[int, Secrets] = {}  # by peer
        self.games: list[CheatingGame] = []  # one for each life of each member

    def peers(self, table: Table) -> frozenset[int]:
        return frozenset(peer for peer in table.peers if peer_name(table, peer) in self._names)


def usual_peers(kinds: Sequence[type["Cheat"]]) -> int:
    """The size of table that these cheats ask for, or the next with room for an honest peer."""
    asked = max((kind.table_size for kind in kinds), default=USUAL_PEERS)
    roomy = (peers for peers in range(asked, MAX_SEATS) if len(_copies(kinds, peers)) < peers)
    return next(roomy, MAX_SEATS)


def seated(kinds: Sequence[type["Cheat"]], peers: int) -> tuple[type["Cheat"], ...]:
    """The cheat of each of the last peers."""
    cheats = _copies(kinds, peers)
    if len(cheats) >= peers:
        who = "a cheat needs" if len(cheats) == 1 else f"{len(cheats)} cheats need"
        room = "" if len(cheats) < MAX_SEATS else f", and a table has {MAX_SEATS} at most"
        raise UsageError(f"{who} at least {len(cheats) + 1} peers, so that one is honest{room}")
    return cheats


def _copies(kinds: Sequence[type["Cheat"]], peers: int) -> tuple[type["Cheat"], ...]:
    return tuple(
        kind
        for kind in kinds
        for _ in range(quorum(peers) if kind.copies == "quorum" else kind.copies)
    )
