"""Find peers by UDP broadcast, for routers that pass no multicast and firewalls that admit no mDNS.

A peer asks from a port of the system's choosing, and whoever has no link to it answers to that
port. Windows admits such an answer even when its firewall denies everything that is new.
"""

import os
import socket
import struct
import sys
from collections.abc import Callable, Container
from contextlib import ExitStack, suppress
from typing import Any

import trio

from p2pwild.crypto.keys import usable_identity
from p2pwild.net import limits
from p2pwild.net.adapters import OwnAddresses, SocketAddress, family_of, socket_address, subnet
from p2pwild.net.addresses import WELL_KNOWN_PORT, ip, is_ipv6, needs_zone, plain_host
from p2pwild.net.log import Log
from p2pwild.net.report import Adapter
from p2pwild.net.token_bucket import HostBuckets, TokenBucket

MAGIC = b"p2pwild"
QUESTION, ANSWER = b"?", b"!"
PACKET = struct.Struct("!7sc8s32sH")  # the magic, the kind, the process, its key and its TCP port
ALL_NODES = "ff02::1"  # the nearest that IPv6 has to a broadcast


class Beacon:
    """Owns the UDP sockets, and the limits on what they read. `heard` gets a key, host and port."""

    def __init__(
        self,
        key: bytes,
        own: OwnAddresses,
        linked: Container[bytes],
        log: Log,
        heard: Callable[[bytes, str, int], None],
    ) -> None:
        self._key = key
        self._own = own
        self._linked = linked
        self._log = log
        self._heard = heard
        self._process = os.urandom(8)  # tells our own echo from another holder of our key
        self._port = 0
        self._senders: dict[Adapter, socket.socket] = {}
        self._reads = TokenBucket(limits.BEACONS)
        self._reads_from = HostBuckets(limits.BEACONS_PER_HOST, limits.MAX_RATE_LIMITED_HOSTS)
        self._attempt = trio.CancelScope()

    def restart(self) -> None:
        self._attempt.cancel()

    async def run(self, port: int) -> None:
        self._port = port
        while True:
            self._attempt = trio.CancelScope()
            with self._attempt, ExitStack() as sockets:
                opened = self._open(sockets)
                async with trio.open_nursery() as nursery:
                    for each in opened:
                        nursery.start_soon(self._read, each)
                    await self._ask()

    def _open(self, stack: ExitStack) -> list[socket.socket]:
        """Either half is of use alone, so a socket that cannot be opened stops no other."""
        self._senders = {}
        for adapter in filter(_everybody, self._own.in_use()):
            try:
                self._senders[adapter] = _sender(stack, adapter)
            except OSError as error:
                self._log.note(f"no beacon from {adapter.host}: {error}")
        opened = list(self._senders.values())
        for family in {each.family for each in opened}:
            try:
                opened.append(_receiver(stack, family))
            except OSError as error:
                self._log.note(f"cannot listen for beacons: {error}")
        return opened

    async def _ask(self) -> None:
        wait_s = limits.FIRST_BEACON_S
        while True:
            for adapter, sender in self._senders.items():
                self._send(sender, QUESTION, _everybody(adapter))
            await trio.sleep(wait_s)
            wait_s = min(2 * wait_s, limits.BEACON_EVERY_S)

    def _send(self, sender: socket.socket, kind: bytes, to: SocketAddress | None) -> None:
        if to:
            with suppress(OSError):  # the network is down just now
                sender.sendto(PACKET.pack(MAGIC, kind, self._process, self._key, self._port), to)

    async def _read(self, receiver: socket.socket) -> None:
        while True:
            await trio.lowlevel.wait_readable(receiver)
            try:
                data, source = receiver.recvfrom(PACKET.size + 1)
            except OSError:  # how Windows reports a long packet, or an answer that nobody took
                pass
            else:
                self._take(data, source)
            if pause := self._reads.borrow(trio.current_time()):
                await trio.sleep(pause)

    def _take(self, data: bytes, source: Any) -> None:
        if len(data) != PACKET.size or not data.startswith(MAGIC):
            return  # other games use this port too
        _, kind, process, key, port = PACKET.unpack(data)
        host, sender = plain_host(source[0]), self._sender_towards(source)
        if process == self._process or sender is None:
            return
        if not self._reads_from.take(host, trio.current_time()):
            self._log.dropped(f"a beacon from {host}", "they come too fast")
        elif kind not in (QUESTION, ANSWER) or not port or not usable_identity(key):
            self._log.dropped(f"a beacon from {host}", "it is malformed")
        else:
            self._heard(key, host, port)
            if kind == QUESTION and key not in self._linked:
                self._send(sender, ANSWER, source)

    def _sender_towards(self, source: Any) -> socket.socket | None:
        """None unless the source is one machine on a subnet that is in use."""
        address = ip(source[0])
        for adapter, sender in self._senders.items():
            network = subnet(adapter)
            if address is None or address not in network or address == network.broadcast_address:
                continue
            if not needs_zone(adapter.host) or source[3] == adapter.index:
                return sender
        return None


def _everybody(adapter: Adapter) -> SocketAddress | None:
    """Where a broadcast goes. A tunnel's lone address has no such place."""
    if is_ipv6(adapter.host):
        return ALL_NODES, WELL_KNOWN_PORT, 0, adapter.index
    if adapter.prefix > 30:
        return None
    return str(subnet(adapter).broadcast_address), WELL_KNOWN_PORT


def _sender(stack: ExitStack, adapter: Adapter) -> socket.socket:
    sender = stack.enter_context(socket.socket(family_of(adapter.host), socket.SOCK_DGRAM))
    sender.setblocking(False)
    if is_ipv6(adapter.host):
        sender.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_MULTICAST_IF, adapter.index)
    else:
        sender.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
    sender.bind(socket_address(adapter.host, 0, adapter.index))
    return sender


def _receiver(stack: ExitStack, family: socket.AddressFamily) -> socket.socket:
    """Shared by a machine's peers. Only a socket on every address is given broadcasts."""
    receiver = stack.enter_context(socket.socket(family, socket.SOCK_DGRAM))
    receiver.setblocking(False)
    receiver.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    if sys.platform == "darwin":
        receiver.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    if family == socket.AF_INET6:
        receiver.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
    receiver.bind(("", WELL_KNOWN_PORT))
    return receiver
