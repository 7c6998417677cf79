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
from p2pwild.net.addresses import format_address, is_ipv6
from p2pwild.net.limits import MAX_ANNOUNCEMENTS

SERVICE = "_p2pwild._tcp.local."
RESOLVE_MS = 3000
ANNOUNCE_EVERY_S = 5.0
_FAILURES = (OSError, RuntimeError, ZeroconfError)

# An instance's name, its key and its addresses. The key is None once the instance is withdrawn.
Heard = Callable[[str, bytes | None, tuple[str, ...]], None]


def _instance(key: bytes, hosts: list[str], port: int) -> AsyncServiceInfo:
    name = os.urandom(8).hex()
    return AsyncServiceInfo(
        SERVICE,
        f"{name}.{SERVICE}",
        port=port,
        properties={"k": key.hex(), "v": str(PROTOCOL_VERSION)},
        server=f"p2pwild-{name}.local.",
        parsed_addresses=hosts,
    )


class MdnsService:
    """Announces a fixed set of addresses, and browses for peers.

    It owns a zeroconf instance for each family, since macOS cannot join IPv4 groups on a socket of
    both. `heard` is called on the thread of `run`.
    """

    def __init__(self, key: bytes, hosts: tuple[str, ...], port: int, heard: Heard) -> None:
        families = {
            IPVersion.V4Only: [host for host in hosts if not is_ipv6(host)],
            IPVersion.V6Only: [host for host in hosts if is_ipv6(host)],
        }
        self._instances = [
            (family, own, _instance(key, own, port)) for family, own in families.items() if own
        ]
        self.names = {info.name for _, _, info in self._instances}
        self._heard = heard
        self._resolving: dict[str, asyncio.Task[None]] = {}
        self._stopped = Event()
        self._wake: Callable[[], object] = lambda: None

    def run(self) -> str:
        """Block until `stop`. Returns why mDNS could not work, if it could not."""
        try:
            asyncio.run(self._serve())
        except _FAILURES as error:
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
        async with contextlib.AsyncExitStack() as stack:
            running, failures = [], []
            for family, hosts, info in self._instances:
                try:
                    running.append((await self._start(stack, family, hosts, info), info))
                except _FAILURES as error:
                    failures.append(error)
            if not running:
                raise failures[0]
            while not self._stopped.is_set():
                try:
                    await asyncio.wait_for(woken.wait(), ANNOUNCE_EVERY_S)
                except TimeoutError:
                    # Browsers soon stop asking, and Wi-Fi loses multicast freely.
                    for zeroconf, info in running:
                        zeroconf.async_send(zeroconf.generate_service_broadcast(info, None))

    async def _start(
        self,
        stack: contextlib.AsyncExitStack,
        family: IPVersion,
        hosts: list[str],
        info: AsyncServiceInfo,
    ) -> Zeroconf:
        mdns = await stack.enter_async_context(AsyncZeroconf(hosts, ip_version=family))
        # Unicast answers reach only one of the peers that share a machine's port 5353.
        await stack.enter_async_context(
            AsyncServiceBrowser(
                mdns.zeroconf, SERVICE, [self._changed], question_type=DNSQuestionType.QM
            )
        )
        # A random name needs no probing, which would take a second.
        await mdns.async_register_service(info, cooperating_responders=True)
        return mdns.zeroconf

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
        hosts = info.parsed_addresses()
        self._heard(name, key, tuple(format_address(host, info.port or 0) for host in hosts))
