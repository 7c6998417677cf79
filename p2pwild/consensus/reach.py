"""Who can be heard, directly or through one other peer."""

from collections.abc import Iterable

HEARTBEAT_S = 0.25
UNREACHABLE_S = 0.6


class Reach:
    """Owns when each peer was last heard, and whom each says that it hears."""

    def __init__(self, peers: int, me: int | None, now: float) -> None:
        self._me = me
        self._others = [peer for peer in range(peers) if peer != me]
        # Everybody starts out as heard, so that a game does not open with a round of relaying.
        self._heard_at = [now] * peers
        self._hears = [frozenset(range(peers))] * peers

    def heard(self, peer: int, now: float) -> bool:
        """Note a message. True if it ends a silence."""
        was_silent = now - self._heard_at[peer] > UNREACHABLE_S
        self._heard_at[peer] = now
        return was_silent

    def set_hears(self, peer: int, hears: Iterable[int]) -> None:
        self._hears[peer] = frozenset(hears)

    def direct(self, now: float) -> list[int]:
        return [peer for peer in self._others if now - self._heard_at[peer] <= UNREACHABLE_S]

    def reachable(self, now: float) -> set[int]:
        """This peer, those that it hears, and those that they hear."""
        direct = self.direct(now)
        found = set(direct)
        if len(direct) < len(self._others):
            found.update(p for p in self._others if any(p in self._hears[d] for d in direct))
        return found if self._me is None else found | {self._me}

    def relay_targets(self, author: int, sender: int) -> list[int]:
        """The peers that say they do not hear a message's author."""
        return [
            peer
            for peer in self._others
            if author not in self._hears[peer] and peer != author and peer != sender
        ]
