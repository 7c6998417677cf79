"""Builds each player's `Snapshot` of a node."""

from msgspec.structs import replace

from p2pwild.node.local_players import OWNER
from p2pwild.node.node import Node
from p2pwild.storage.friends import Friends
from p2pwild.views.game_view import game_view
from p2pwild.views.lobby_view import evening_view, lobby_view, tables
from p2pwild.views.match_view import match_view
from p2pwild.views.prospect import prospect
from p2pwild.views.snapshot import Snapshot


class Snapshots:
    """Owns the parts that all players share, which are built again only when the lobby changes."""

    def __init__(self, node: Node, friends: Friends) -> None:
        self._node = node
        self._friends = friends
        self._built_from: object = None
        self._shared = self._blank()

    def of(self, player: str | None, now: float, record: str | None = None) -> Snapshot:
        """What one of the node's players may see. With None, what anybody may."""
        node, session = self._node, self._node.session
        if self._built_from != (source := (node.lobby.status, node.evening.version)):
            self._built_from = source
            self._shared = replace(
                self._blank(),
                tables=tables(node),
                lobby=lobby_view(node, self._friends),
                evening=evening_view(node),
                match=match_view(node),
            )
        player = player if player in node.players else None
        return replace(
            self._shared,
            stage="game" if session else "lobby" if node.lobby.seated else "home",
            game=session and game_view(session, player, record if session.numbers else None, now),
            prospect=prospect(node, player) if player else None,
            waits_for_me=bool(node.running and session and node.players.holds_up(session)),
        )

    def _blank(self) -> Snapshot:
        owner = self._node.players[OWNER]
        return Snapshot("home", owner.name, owner.colour, None, (), (), None, None, ())
