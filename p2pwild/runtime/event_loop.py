"""Runs a node on trio: feeds it frames and the time, sends its frames, and wakes the screens."""

import gc
import math
from collections.abc import Callable
from contextlib import suppress

import trio

from p2pwild.i18n.note import Note
from p2pwild.lobby.presence import MAX_ADDRESSES
from p2pwild.net.mesh import Mesh
from p2pwild.node.commands import Join, carry_out
from p2pwild.node.node import Node
from p2pwild.node.states import Change
from p2pwild.rules.text import folded, tidy
from p2pwild.runtime.config import Config
from p2pwild.runtime.typed_addresses import TypedAddresses
from p2pwild.storage.files import StorageError
from p2pwild.views.network_advice import advise

ADVISE_EVERY_S = 1.0


class EventLoop:
    """Owns the mesh, the network advice, and the version number that screens wait on."""

    def __init__(self, config: Config, node: Node, last_port: int | None) -> None:
        self.mesh = Mesh(
            node.identity,
            self,
            interface=config.interface,
            port=config.port,
            preferred_port=last_port,
            mdns=config.mdns,
        )
        self.version = 0  # rises whenever a screen has something new to draw
        self.advice: tuple[Note, ...] = ()
        self.taps: list[Callable[[bool, bytes, bytes], None]] = []  # sent?, key, frame
        self.typed = TypedAddresses()
        self._node = node
        self._token = trio.lowlevel.current_trio_token()
        self._has_screen = not config.strategy  # or an external bot
        self._wake = trio.Event()
        self._changed = trio.Event()
        self._screens_first = False
        self._advise_at = -math.inf
        self._alone_since = trio.current_time()
        self._hinted: dict[bytes, tuple[str, ...]] = {}

    async def changed(self, since: int) -> None:
        if self.version > since:
            await trio.lowlevel.checkpoint()
        while self.version <= since:
            await self._changed.wait()

    # What the player's side calls

    def moved(self) -> None:
        """A move has been signed. It is synced now, ahead of whatever else the next step does."""
        with suppress(StorageError):  # the next step meets the same error, and stops the peer
            self._send(self._node.flush(trio.current_time()))
        self._take_changes()
        self._wake.set()

    def commanded(self) -> None:
        """A command has changed the node, or the settings beside it."""
        self._wake.set()
        self._redraw()

    def connect(self, address: str) -> None:
        """Dial an address, and join its table. Raises `ValueError` if that is no address."""
        now = trio.current_time()
        self.typed.typed(address, now, follow=not self._node.running)
        self.mesh.connect(address)
        self._advise_at = -math.inf

    def changed_table(self) -> None:
        self._alone_since, self.advice = trio.current_time(), ()
        self.typed.forget()

    # What the mesh calls

    def link_up(self, key: bytes, typed: bool) -> None:
        self._node.router.link_up(key)
        if typed:
            self.typed.answered(key, trio.current_time())
        self._wake.set()

    def link_down(self, key: bytes) -> None:
        self._node.router.link_down(key)
        self._wake.set()

    def received(self, key: bytes, frame: bytes) -> None:
        for tap in self.taps:
            tap(False, key, frame)
        if self._node.router.receive(key, frame, trio.current_time()):
            self._wake.set()
            if self._has_screen and self._node.has_new_moves:
                self._take_changes()

    def net_changed(self) -> None:
        self._advise_at = -math.inf
        self._wake.set()

    # What the store calls. Only these may be called from another thread.

    def synced(self) -> None:
        self._soon(lambda: self._wake.set())

    def noted(self) -> None:
        self._soon(self._redraw)

    def _soon(self, act: Callable[[], None]) -> None:
        with suppress(trio.RunFinishedError):
            self._token.run_sync_soon(act)

    # The loop

    async def run(self) -> None:
        while True:
            with trio.move_on_at(self._node.deadline(trio.current_time())):
                await self._wake.wait()
            self._send(self._node.release(trio.current_time()))
            if self._screens_first:  # a call is drawn before the votes on it are signed
                await trio.lowlevel.checkpoint()
            self._wake = trio.Event()
            self.step()

    def step(self) -> None:
        now = trio.current_time()
        if now >= self._advise_at:
            self._update_advice(now)
        self._join_typed(now)
        self._send(self._node.step(now))
        self._take_changes()
        self._screens_first = False

    def _send(self, frames: list[tuple[bytes, bytes]]) -> None:
        for key, frame in frames:
            self.mesh.send(key, frame)
            for tap in self.taps:
                tap(True, key, frame)

    def _take_changes(self) -> None:
        node = self._node
        changes = node.changes(trio.current_time())
        if Change.STATE in changes:
            self.mesh.prefer(node.members)
            if node.last and not node.members:
                gc.collect()  # old games are cycles, and between games nobody feels the pause
        if Change.LOBBY in changes:
            known = {it.key: it.addresses for it in node.lobby.status.others}
            for key, addresses in known.items() - self._hinted.items():
                self.mesh.hint(key, addresses)
            self._hinted = known
        if changes:
            self._screens_first |= self._has_screen and Change.MOVES in changes
            self._redraw()

    def _redraw(self) -> None:
        self.version += 1
        self._changed.set()
        self._changed = trio.Event()

    def _update_advice(self, now: float) -> None:
        lobby = self._node.lobby
        self._advise_at = now + ADVISE_EVERY_S
        lobby.update(addresses=self.mesh.addresses[:MAX_ADDRESSES])
        busy = self._node.members and not self._node.paused
        can_join = not lobby.me.table and any(it.table for it in lobby.directory.presences())
        if busy or can_join or len(lobby.roster.here) > 1:
            self._alone_since = now
        quiet = busy or lobby.practice
        if len(lobby.roster.here) > 1:
            self.typed.found_company()
        advice: tuple[Note, ...] = ()
        if not quiet:
            report = self.typed.current(self.mesh.report(), now)
            advice = (*self.typed.notes(lobby.directory), *advise(report, now - self._alone_since))
        if advice != self.advice:
            self.advice = advice
            self._redraw()

    def _join_typed(self, now: float) -> None:
        node = self._node
        for presence in self.typed.friends(node.lobby.directory):
            if tidy(presence.table) and not node.members:
                self.changed_table()
                if folded(presence.table) != folded(node.lobby.me.table):
                    carry_out(node, Join(presence.table), now)
                return
