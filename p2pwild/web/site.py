"""A peer's web site: the owner's server on loopback, and while it is on, the guests' on the LAN."""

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
POLL_GUESTS_EVERY_S = 0.5


class Site:
    """Owns both servers and their viewers, and redraws every tab when the peer changes."""

    def __init__(self, peer: Peer, nursery: trio.Nursery) -> None:
        self.peer = peer
        self.guests = GuestList(peer, self._redraw)
        self.local_viewers = LocalViewers()
        self._nursery = nursery
        self._guest_server = trio.CancelScope()
        sock = listen("127.0.0.1", OWNER_PORTS)
        self.origin = f"http://127.0.0.1:{sock.getsockname()[1]}"
        app = OwnerApp(self, self.local_viewers).app
        nursery.start_soon(partial(serve_on, sock, app, max_message_bytes=MAX_OWNER_MESSAGE_BYTES))
        nursery.start_soon(self._follow_peer)
        if port := self.guests.restore():
            with suppress(Declined):
                self._open_to_guests(port)

    @property
    def address(self) -> str:
        """The owner's page. A browser sends the part after `#` to nobody."""
        return f"{self.origin}/#key={self.local_viewers.owner_key}"

    def invite(self, on: bool) -> None:
        """Switching guests off also unseats them."""
        if not on:
            self.guests.close()
            self._guest_server.cancel()
        elif self.guests.port is None:
            self._open_to_guests()
        self._redraw()

    def _open_to_guests(self, *preferred: int) -> None:
        try:
            sock = listen(self.peer.config.interface or "0.0.0.0", (*preferred, *GUEST_PORTS))
        except OSError:
            raise Declined("web.invite.cannot_listen") from None
        self.guests.port = sock.getsockname()[1]
        self._guest_server = trio.CancelScope()
        self._nursery.start_soon(self._serve_guests, sock, self._guest_server)

    async def _serve_guests(self, sock: socket.socket, scope: trio.CancelScope) -> None:
        with scope:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._poll_guests)
                app = GuestApp(self).app
                await serve_on(sock, app, max_message_bytes=MAX_GUEST_MESSAGE_BYTES)

    async def _poll_guests(self) -> None:
        while True:
            await trio.sleep(POLL_GUESTS_EVERY_S)
            self.guests.check_activity()

    async def _follow_peer(self) -> None:
        while True:
            version = self.peer.version
            self._redraw()
            await self.peer.changed(version)

    def _redraw(self) -> None:
        local = self.local_viewers
        for viewer in (local.owner, local.projector, *self.guests.viewers):
            viewer.redraw()


@asynccontextmanager
async def open_site(peer: Peer) -> AsyncIterator[Site]:
    async with trio.open_nursery() as nursery:
        yield Site(peer, nursery)
        nursery.cancel_scope.cancel()
