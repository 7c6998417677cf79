"""Keep mDNS running on whatever addresses this machine has, and know whether it works."""

import contextlib
from collections.abc import Callable, Container

import trio

from p2pwild.crypto.keys import usable_identity
from p2pwild.net.limits import FLUSH_S, MAX_ANNOUNCEMENTS
from p2pwild.net.log import Log
from p2pwild.net.report import MdnsState
from p2pwild.net.routes import Routes

DEAF_AFTER_S = 3.0
RETRY_S = 5.0

Announcement = tuple[str, bytes | None, tuple[str, ...]]


class Mdns:
    """Owns the thread of an `MdnsService`, and its state. What it hears goes to `Routes`."""

    def __init__(self, key: bytes, routes: Routes, log: Log, changed: Callable[[], None]) -> None:
        self.state: MdnsState = "off"
        self.error = ""
        self._key = key
        self._routes = routes
        self._log = log
        self._changed = changed
        self._attempt = trio.CancelScope()
        self._own_names: Container[str] = ()

    def restart(self) -> None:
        """Withdraw the announcement and make one under a new name, so no cache mixes the two."""
        self._attempt.cancel()

    async def run(self, hosts: Callable[[], tuple[str, ...]], port: int) -> None:
        self.state = "starting"
        while True:
            self._attempt = trio.CancelScope()
            with self._attempt:
                error = await self._announce(hosts(), port)
                if error != self.error:
                    self._log.dropped("mDNS", error)
                self._set_state("failed", error)
                await trio.sleep(RETRY_S)
            self._routes.clear_announcements()

    async def _announce(self, hosts: tuple[str, ...], port: int) -> str:
        from p2pwild.net.discovery import MdnsService

        token = trio.lowlevel.current_trio_token()
        post, announcements = trio.open_memory_channel[Announcement](2 * MAX_ANNOUNCEMENTS)
        error = "zeroconf stopped unexpectedly"

        def call_in_trio(call: Callable[..., None], *args: object) -> None:
            with contextlib.suppress(trio.RunFinishedError):
                token.run_sync_soon(call, *args)

        def deliver(announcement: Announcement) -> None:
            try:
                post.send_nowait(announcement)
            except trio.WouldBlock:
                self._log.dropped("an announcement", "they come too fast")

        def work() -> None:
            nonlocal error
            error = service.run()

        service = MdnsService(self._key, hosts, port, lambda *seen: call_in_trio(deliver, seen))
        self._own_names = service.names
        trio.lowlevel.start_thread_soon(work, lambda _: call_in_trio(post.close), "mdns")
        try:
            with trio.move_on_after(DEAF_AFTER_S) as timeout:
                self._heard(*await announcements.receive())
            if timeout.cancelled_caught:
                self._set_state("deaf")
            while True:
                self._heard(*await announcements.receive())
        except trio.EndOfChannel:
            return error
        finally:
            service.stop()
            with trio.move_on_after(FLUSH_S, shield=True):
                async for _ in announcements:  # until the thread has withdrawn ours, and ended
                    pass

    def _heard(self, name: str, key: bytes | None, addresses: tuple[str, ...]) -> None:
        self._set_state("on")
        if name in self._own_names:
            return
        if key is None:
            self._routes.remove_announcement(name)
        elif usable_identity(key):
            self._routes.add_announcement(name, key, addresses)
        else:
            self._log.dropped(f"the announcement {name[:80]!a}", "it has no usable key")
            return
        self._changed()

    def _set_state(self, state: MdnsState, error: str = "") -> None:
        if (state, error) != (self.state, self.error):
            self.state, self.error = state, error
            self._changed()
