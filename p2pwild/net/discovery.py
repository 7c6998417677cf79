"""Announce this peer and hear others, by mDNS. What is heard is only a hint of where to dial.

zeroconf needs asyncio, so it has a thread of its own. Importing this module imports zeroconf.
"""

import asyncio
import contextlib
import os
from collections.abc import Callable
from threading import Event

from zeroconf import DNSQuestionType, IPVersion, ServiceStateChange, Zeroconf
from zeroconf import Error as ZeroconfError
from zeroconf.asyncio import AsyncServiceBrowser, AsyncServiceInfo, AsyncZeroconf

from p2pwild.crypto.encoding import PROTOCOL_VERSION
from p2pwild.net.limits import MAX_ANNOUNCEMENTS

SERVICE = "_p2pwild._tcp.local."
RESOLVE_MS = 3000
ANNOUNCE_EVERY_S = 5.0

# An instance's name, its key and its addresses. The key is None once the instance is withdrawn.
Heard = Callable[[str, bytes | None, tuple[str, ...]], None]


class MdnsService:
    """Owns one zeroconf instance, which announces a fixed set of addresses and browses for peers.

    `heard` is called on the thread of `run`.
    """

    def __init__(self, key: bytes, hosts: tuple[str, ...], port: int, heard: Heard) -> None:
        instance = os.urandom(8).hex()
        self._info = AsyncServiceInfo(
            SERVICE,
            f"{instance}.{SERVICE}",
            port=port,
            properties={"k": key.hex(), "v": str(PROTOCOL_VERSION)},
            server=f"p2pwild-{instance}.local.",
            parsed_addresses=list(hosts),
        )
        self._hosts = hosts
        self._heard = heard
        self._resolving: dict[str, asyncio.Task[None]] = {}
        self._stopped = Event()
        self._wake: Callable[[], object] = lambda: None

    def run(self) -> str:
        """Block until `stop`. Returns why mDNS could not work, if it could not."""
        try:
            asyncio.run(self._serve())
        except (OSError, RuntimeError, ZeroconfError) as error:
            return str(error) or type(error).__name__
        return ""

    def stop(self) -> None:
        """Safe from any thread, at any time."""
        self._stopped.set()
        with contextlib.suppress(RuntimeError):  # its loop has already closed
            self._wake()

    async def _serve(self) -> None:
        loop, woken = asyncio.get_running_loop(), asyncio.Event()
        self._wake = lambda: loop.call_soon_threadsafe(woken.set)
        async with AsyncZeroconf(list(self._hosts), ip_version=IPVersion.V4Only) as mdns:
            zeroconf = mdns.zeroconf
            # Unicast answers reach only one of the peers that share a machine's port 5353.
            async with AsyncServiceBrowser(
                zeroconf, SERVICE, [self._changed], question_type=DNSQuestionType.QM
            ):
                # A random name needs no probing, which would take a second.
                await mdns.async_register_service(self._info, cooperating_responders=True)
                while not self._stopped.is_set():
                    try:
                        await asyncio.wait_for(woken.wait(), ANNOUNCE_EVERY_S)
                    except TimeoutError:
                        # Browsers soon stop asking, and Wi-Fi loses multicast freely.
                        zeroconf.async_send(zeroconf.generate_service_broadcast(self._info, None))

    def _changed(
        self, zeroconf: Zeroconf, service_type: str, name: str, state_change: ServiceStateChange
    ) -> None:
        if earlier := self._resolving.pop(name, None):
            earlier.cancel()
        if state_change is ServiceStateChange.Removed:
            self._heard(name, None, ())
            return
        self._resolving = {n: task for n, task in self._resolving.items() if not task.done()}
        if len(self._resolving) < MAX_ANNOUNCEMENTS:
            self._resolving[name] = asyncio.create_task(self._resolve(zeroconf, name))

    async def _resolve(self, zeroconf: Zeroconf, name: str) -> None:
        try:
            info = AsyncServiceInfo(SERVICE, name)
            await info.async_request(zeroconf, RESOLVE_MS, DNSQuestionType.QM)
            key = bytes.fromhex((info.properties.get(b"k") or b"").decode("ascii"))
        except (ZeroconfError, ValueError):
            self._heard(name, b"", ())
            return
        hosts = info.parsed_addresses(IPVersion.V4Only)
        self._heard(name, key, tuple(f"{host}:{info.port}" for host in hosts))
