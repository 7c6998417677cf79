"""Keep mDNS running on whatever addresses this machine has, and know whether it works."""

import contextlib
from collections.abc import Callable

import trio

from p2pwild.crypto.keys import usable_identity
from p2pwild.net.limits import FLUSH_S, MAX_SIGHTINGS
from p2pwild.net.log import Log
from p2pwild.net.report import MdnsState
from p2pwild.net.routes import Routes

DEAF_AFTER_S = 3.0
RETRY_S = 5.0

Sighting = tuple[str, bytes | None, tuple[str, ...]]


class Mdns:
    def __init__(self, key: bytes, routes: Routes, log: Log, changed: Callable[[], None]) -> None:
        self.state: MdnsState = "off"
        self.error = ""
        self._key = key
        self._routes = routes
        self._log = log
        self._changed = changed
        self._round = trio.CancelScope()

    def restart(self) -> None:
        """Say goodbye and begin again under a new name: no cache then mixes old with new."""
        self._round.cancel()

    async def run(self, hosts: Callable[[], tuple[str, ...]], port: int) -> None:
        self.state = "starting"
        while True:
            self._round = trio.CancelScope()
            with self._round:
                error = await self._announce(hosts(), port)
                if error != self.error:
                    self._log.dropped("mDNS", error)
                self._become("failed", error)
                await trio.sleep(RETRY_S)
            self._routes.unsight_all()

    async def _announce(self, hosts: tuple[str, ...], port: int) -> str:
        from p2pwild.net.discovery import Responder

        token = trio.lowlevel.current_trio_token()
        post, sightings = trio.open_memory_channel[Sighting](2 * MAX_SIGHTINGS)
        ended = trio.Event()
        error = "zeroconf stopped unexpectedly"

        def hand_over(call: Callable[..., None], *args: object) -> None:
            with contextlib.suppress(trio.RunFinishedError):
                token.run_sync_soon(call, *args)

        def deliver(sighting: Sighting) -> None:
            try:
                post.send_nowait(sighting)
            except trio.WouldBlock:
                self._log.dropped("an announcement", "they come too fast")

        def work() -> None:
            nonlocal error
            error = responder.run()

        def worked(_: object) -> None:
            hand_over(post.close)
            hand_over(ended.set)

        responder = Responder(self._key, hosts, port, lambda *seen: hand_over(deliver, seen))
        trio.lowlevel.start_thread_soon(work, worked, "mdns")
        try:
            with trio.move_on_after(DEAF_AFTER_S) as patience:
                self._heard(*await sightings.receive())
            if patience.cancelled_caught:
                self._become("deaf")
            while True:
                self._heard(*await sightings.receive())
        except trio.EndOfChannel:
            return error
        finally:
            responder.stop()
            with trio.move_on_after(FLUSH_S, shield=True):
                await ended.wait()

    def _heard(self, name: str, key: bytes | None, addresses: tuple[str, ...]) -> None:
        self._become("on")
        if key == self._key:
            return
        if key is None:
            self._routes.unsight(name)
        elif usable_identity(key):
            self._routes.sight(name, key, addresses)
        else:
            self._log.dropped(f"the announcement {name[:80]!a}", "it has no usable key")
            return
        self._changed()

    def _become(self, state: MdnsState, error: str = "") -> None:
        if (state, error) != (self.state, self.error):
            self.state, self.error = state, error
            self._changed()
