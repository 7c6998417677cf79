"""A latecomer's choice of which game to watch, and for how long."""

import math

from p2pwild.consensus.genesis import game_id, signed_by_all
from p2pwild.crypto.encoding import PROTOCOL_VERSION, Malformed
from p2pwild.lobby.lobby import Lobby
from p2pwild.lobby.presence import Presence
from p2pwild.node.game import Game
from p2pwild.rules.charter import SignedCharter
from p2pwild.rules.text import folded

ASK_EVERY_S = 1.0
GRACE_S = 3.0  # for a game's last blocks to arrive, once its peers are back in the lobby


class Spectator:
    """Owns which game has been asked for, and when it was last seen running."""

    def __init__(self, lobby: Lobby) -> None:
        self._seen: bytes | None = None  # the last game watched or played, not to be watched again
        self._lobby = lobby
        self._asked: bytes | None = None
        self._asked_at = self._live_at = -math.inf
        self._turn = 0

    def whom_to_ask(self, now: float) -> Presence | None:
        """A peer that could send the charter of a game worth watching."""
        if now - self._asked_at < ASK_EVERY_S:
            return None
        sources = [
            source
            for source in self._players()
            if source.playing != self._seen
            and source.key in self._lobby.links
            and source.setting.options.spectators
        ]
        if not sources:
            return None
        self._turn += 1
        source = sources[self._turn % len(sources)]
        self._asked, self._asked_at = source.playing, now
        return source

    def accepts(self, signed: SignedCharter, now: float) -> bool:
        charter = signed.charter
        if game_id(charter) != self._asked:
            return False
        genuine = signed_by_all(charter, signed.signatures)
        ours = folded(charter.table) == folded(self._lobby.me.table)
        if not ours or charter.version != PROTOCOL_VERSION or not genuine:
            raise Malformed("a charter is wrongly signed, or is not this table's")
        self._seen, self._asked, self._live_at = self._asked, None, now
        return True

    def missing(self, game: Game) -> set[int]:
        """The peers that the game's own say that it is paused for. None, if a quorum plays on."""
        playing = [it for it in self._players() if it.playing == game.id and it.key in game.keys]
        paused_for = {peer for it in playing for peer in it.paused_for}
        going_on = sum(not it.paused_for for it in playing) >= game.table.committee.quorum
        absent = {
            peer for peer, key in enumerate(game.keys) if key not in {it.key for it in playing}
        }
        return set() if going_on or not paused_for else paused_for | absent

    def lost(self, game: bytes, now: float) -> bool:
        """Whether the game being watched has gone from the table."""
        if any(source.playing == game for source in self._players()):
            self._live_at = now
        if gone := now - self._live_at > GRACE_S:
            self._seen = None  # it may come back
        return gone

    def skip(self, game: bytes) -> None:
        self._seen = game

    def _players(self) -> list[Presence]:
        lobby = self._lobby
        return [
            presence
            for presence in lobby.roster.here
            if presence.playing
            and presence.playing == presence.dealt
            and presence.key not in lobby.me.left_off
        ]
