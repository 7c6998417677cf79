"""How many cheats of each kind a coalition has, and at how big a table."""

from collections.abc import Sequence

from p2pwild.consensus.committee import quorum
from p2pwild.errors import UsageError
from p2pwild.rules.cards import MAX_SEATS
from p2pwild.sim.cheats.cheat import Cheat
from p2pwild.sim.judge.powers import USUAL_PEERS


def usual_peers(kinds: Sequence[type[Cheat]]) -> int:
    """The size of table that these cheats ask for, or the next with room for an honest peer."""
    asked = max((kind.table_size for kind in kinds), default=USUAL_PEERS)
    roomy = (peers for peers in range(asked, MAX_SEATS) if len(_copies(kinds, peers)) < peers)
    return next(roomy, MAX_SEATS)


def seated(kinds: Sequence[type[Cheat]], peers: int) -> tuple[type[Cheat], ...]:
    """The cheat of each of the last peers."""
    cheats = _copies(kinds, peers)
    if len(cheats) >= peers:
        who = "a cheat needs" if len(cheats) == 1 else f"{len(cheats)} cheats need"
        room = "" if len(cheats) < MAX_SEATS else f", and a table has {MAX_SEATS} at most"
        raise UsageError(f"{who} at least {len(cheats) + 1} peers, so that one is honest{room}")
    return cheats


def _copies(kinds: Sequence[type[Cheat]], peers: int) -> tuple[type[Cheat], ...]:
    return tuple(
        kind
        for kind in kinds
        for _ in range(quorum(peers) if kind.copies == "quorum" else kind.copies)
    )
