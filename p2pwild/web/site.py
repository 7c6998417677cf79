"""A peer's web site: the owner's door on loopback, and the guests' on the LAN while it is open."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

import trio

from p2pwild.runtime.peer import Peer
from p2pwild.web.auth import LocalViewers
from p2pwild.web.guests import GuestList
from p2pwild.web.listener import listen, serve_on
from p2pwild.web.messages import Declined
from p2pwild.web.routes import GuestApp, OwnerApp

# The same ports as last time if possible, since a browser keeps its settings by port.
OWNER_PORTS = range(8700, 8720)
GUEST_PORTS = range(8888, 8900)
MAX_OWNER_MESSAGE_BYTES = 256 * 1024  # options with the largest deck
MAX_GUEST_MESSAGE_BYTES = 2 * 1024
ROLL_EVERY_S = 0.5


class Site:
    def __init__(self, peer: Peer, nursery: trio.Nursery) -> None:
        self.peer = peer
        self.party = GuestList(peer, self._redraw)
        self.household = LocalViewers()
        self._nursery = nursery
        self._guests_door = trio.CancelScope()
        sock = listen("127.0.0.1", OWNER_PORTS)
        self.origin = f"http://127.0.0.1:{sock.getsockname()[1]}"
        app = OwnerApp(self, self.household).app
        nursery.start_soon(partial(serve_on, sock, app, max_message_bytes=MAX_OWNER_MESSAGE_BYTES))
        nursery.start_soon(self._follow_peer)
        if port := self.party.restore():
            with suppress(Declined):
                self._open_to_guests(port)

    @property
    def address(self) -> str:
        """The owner's page. A browser sends the part after `#` to nobody."""
        return f"{self.origin}/#key={self.household.owner_key}"

    def invite(self, on: bool) -> None:
        """Switching guests off also unseats them."""
        if not on:
            self.party.close()
            self._guests_door.cancel()
        elif self.party.port is None:
            self._open_to_guests()
        self._redraw()

    def _open_to_guests(self, *preferred: int) -> None:
        try:
            sock = listen(self.peer.config.interface or "0.0.0.0", (*preferred, *GUEST_PORTS))
        except OSError:
            raise Declined("web.invite.cannot_listen") from None
        self.party.port = sock.getsockname()[1]
        self._guests_door = trio.CancelScope()
        self._nursery.start_soon(self._serve_guests, sock, self._guests_door)

    async def _serve_guests(self, sock: socket.socket, scope: trio.CancelScope) -> None:
        with scope:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._take_rolls)
                app = GuestApp(self).app
                await serve_on(sock, app, max_message_bytes=MAX_GUEST_MESSAGE_BYTES)

    async def _take_rolls(self) -> None:
        while True:
            await trio.sleep(ROLL_EVERY_S)
            self.party.take_roll()

    async def _follow_peer(self) -> None:
        while True:
            version = self.peer.version
            self._redraw()
            await self.peer.changed(version)

    def _redraw(self) -> None:
        for viewer in (self.household.owner, self.household.projector, *self.party.viewers):
            viewer.redraw()


@asynccontextmanager
async def open_site(peer: Peer) -> AsyncIterator[Site]:
    async with trio.open_nursery() as nursery:
        yield Site(peer, nursery)
        nursery.cancel_scope.cancel()
