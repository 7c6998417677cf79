"""Turns a node on trio's clock: frames from the mesh go in, and frames and changes come out."""

import gc
import math
from collections.abc import Callable
from contextlib import suppress

import trio

from p2pwild.i18n.note import Note
from p2pwild.lobby.presence import MAX_ADDRESSES
from p2pwild.net.mesh import Mesh
from p2pwild.node.commands import Join, carry_out
from p2pwild.node.game import Game
from p2pwild.node.node import Node
from p2pwild.rules.text import folded, tidy
from p2pwild.runtime.config import Config
from p2pwild.storage.disk_store import DiskStore
from p2pwild.storage.files import StorageError
from p2pwild.views import build_snapshot
from p2pwild.views.network_advice import advise

ADVISE_EVERY_S = 1.0


class EventLoop:
    def __init__(self, config: Config, node: Node, store: DiskStore) -> None:
        self.mesh = Mesh(
            node.identity,
            self,
            interface=config.interface,
            port=config.port,
            preferred_port=store.profile.settings.port,
            mdns=config.mdns,
        )
        self.version = 0  # rises whenever a screen has something new to draw
        self.advice: tuple[Note, ...] = ()
        self.taps: list[Callable[[bool, bytes, bytes], None]] = []  # sent?, key, frame
        self._node = node
        self._store = store
        self._watched = not config.strategy  # by a screen or an outside bot
        self._wake = trio.Event()
        self._changed = trio.Event()
        self._stamp: object = None
        self._shown = -1
        self._screens_first = False
        self._advise_at = -math.inf
        self._company_at = trio.current_time()
        self._typed: set[bytes] = set()  # the peers at addresses that the player typed
        self._follow_until = -math.inf
        self._game: Game | None = None
        self._lobby_changes = -1

    @property
    def lingering(self) -> bool:
        """Whether others may still need this peer's help to finish the last game."""
        return bool(self._node.last and self._node.last.lingering(trio.current_time()))

    async def changed(self, since: int) -> None:
        if self.version > since:
            await trio.lowlevel.checkpoint()
        while self.version <= since:
            await self._changed.wait()

    # What the player's side calls

    def moved(self) -> None:
        """A move has been signed. It leaves now, ahead of whatever else the next turn does."""
        with suppress(StorageError):  # the next turn meets the same error, and stops the peer
            self._send(self._node.flush())
        self._show()
        self._wake.set()

    def stir(self) -> None:
        """The node has been changed from outside."""
        self._node.lobby.update(players=tuple(self._node.crew.players.values()))
        self._wake.set()
        self._bump()

    def follow(self, for_s: float) -> None:
        """Join the table of the next typed address to answer, if one does in time."""
        self._typed.clear()
        self._follow_until = trio.current_time() + for_s

    def changed_table(self) -> None:
        self._company_at, self.advice, self._follow_until = trio.current_time(), (), -math.inf

    # What the mesh calls

    def link_up(self, key: bytes, typed: bool) -> None:
        self._node.links.link_up(key)
        if typed:
            self._typed.add(key)
        self._wake.set()

    def link_down(self, key: bytes) -> None:
        self._node.links.link_down(key)
        self._typed.discard(key)
        self._wake.set()

    def received(self, key: bytes, frame: bytes) -> None:
        for tap in self.taps:
            tap(False, key, frame)
        if self._node.links.receive(key, frame, trio.current_time()):
            self._wake.set()
            self._show()

    def net_changed(self) -> None:
        self._advise_at = -math.inf
        self._wake.set()

    # Turning

    async def run(self) -> None:
        while True:
            with trio.move_on_at(self._node.deadline(trio.current_time())):
                await self._wake.wait()
            if self._screens_first:  # a call is drawn before the votes on it are signed
                self._screens_first = False
                await trio.lowlevel.checkpoint()
            self._wake = trio.Event()
            self.turn()

    def turn(self) -> None:
        node, now = self._node, trio.current_time()
        if now >= self._advise_at:
            self._look_around(now)
        if self._typed and now < self._follow_until:
            self._join_typed(now)
        self._send(node.step(now))
        for presence in node.lobby.news:
            self.mesh.hint(presence.key, presence.addresses)
        node.lobby.news.clear()
        self._keep_track()
        self._show()
        self._screens_first = False
        game = node.seats.game if node.seats else None
        stamp = (
            node.lobby.changes,
            self.advice,
            self.lingering,
            game and (game.id, game.table.result),
            game and (build_snapshot.waits(game, now), build_snapshot.is_stuck(game, now)),
        )
        if stamp != self._stamp:
            self._stamp = stamp
            self._bump()

    def _send(self, frames: list[tuple[bytes, bytes]]) -> None:
        if frames:
            self._store.sync()
        for key, frame in frames:
            self.mesh.send(key, frame)
            for tap in self.taps:
                tap(True, key, frame)

    def _show(self) -> None:
        """Wake the screens if an action has been heard, or has become final."""
        seats = self._node.seats
        if seats and self._shown != seats.game.order.pool.changes:
            self._shown = seats.game.order.pool.changes
            self._screens_first = self._watched
            self._bump()

    def _bump(self) -> None:
        self.version += 1
        self._changed.set()
        self._changed = trio.Event()

    def _look_around(self, now: float) -> None:
        lobby, game = self._node.lobby, self._node.running
        self._advise_at = now + ADVISE_EVERY_S
        lobby.update(addresses=self.mesh.addresses[:MAX_ADDRESSES])
        busy = game and not game.timers.paused
        if busy or not lobby.me.table or len(lobby.roster.here) > 1:
            self._company_at = now
        quiet = busy or lobby.practice
        self.advice = () if quiet else advise(self.mesh.report(), now - self._company_at)

    def _join_typed(self, now: float) -> None:
        lobby = self._node.lobby
        for key in sorted(self._typed):
            presence = lobby.directory[key]
            if presence and tidy(presence.table) and not self._node.running:
                self._follow_until = -math.inf
                if folded(presence.table) != folded(lobby.me.table):
                    carry_out(self._node, Join(presence.table), now)
                return

    def _keep_track(self) -> None:
        """Keep the mesh, the journal's addresses and the list of friends in step with the game."""
        game, lobby = self._node.running, self._node.lobby
        if game is not self._game:
            self.mesh.prefer(game.keys if game else ())
            if self._game and self._game.table.result:
                # The charter may have numbered a name, and it is the name as given that returns.
                self._store.keep_friends(
                    (member.key, (lobby.directory[member.key] or member).players[0])
                    for member in self._game.signed.charter.members
                    if member.key != lobby.me.key
                )
            self._game, self._lobby_changes = game, -1
            if game is None:
                gc.collect()  # old games are cycles, and between games nobody feels the pause
        if game and lobby.changes != self._lobby_changes:
            self._lobby_changes = lobby.changes
            known = filter(None, (lobby.directory[key] for key in game.keys))
            self._store.keep_addresses({presence.key: presence.addresses for presence in known})
