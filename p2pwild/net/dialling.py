"""Open one TCP connection to a host, by whichever of its addresses or interfaces answers first."""

import errno
import math
import socket
from collections.abc import Sequence
from typing import Any

import trio

from p2pwild.net import limits
from p2pwild.net.adapters import OwnAddresses, SocketAddress, family_of, socket_address
from p2pwild.net.addresses import ip, needs_zone
from p2pwild.net.report import Problem

_PROBLEMS: dict[int | None, Problem] = {
    errno.ECONNREFUSED: "refused",
    errno.EHOSTUNREACH: "no_route",
    errno.ENETUNREACH: "no_network",
    errno.ENETDOWN: "no_network",
    errno.EADDRNOTAVAIL: "no_network",
    errno.EAFNOSUPPORT: "no_network",
}


async def connect(
    host: str, port: int, own: OwnAddresses, *, confined: bool, urgent: bool = False
) -> trio.socket.SocketType | Problem:
    """`confined` dials from the one interface, if there is one.

    `urgent` starts another attempt every `URGENT_DIAL_S`, where TCP would wait a second or more.
    """
    source = None
    if confined and own.interface:
        source = next((socket_address(a.host, 0, a.index) for a in own.in_use()), None)
    race = _Race(source)
    try:
        with trio.move_on_after(limits.CONNECT_S):
            await race.run(await _targets(host, port, own), urgent)
    except socket.gaierror:
        return "unknown_host"
    except BaseException:
        if race.winner:
            race.winner.close()
        raise
    return race.winner or race.problem


async def _targets(host: str, port: int, own: OwnAddresses) -> Sequence[Any]:
    if "%" in host or ip(host) is None:
        found = await trio.socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        return [entry[4] for entry in found[: limits.MAX_ADDRESSES]]
    zones = own.zones() if needs_zone(host) else [0]
    return [socket_address(host, port, zone) for zone in zones]


class _Race:
    """Owns the attempts of one dial, and the first connection that they make."""

    def __init__(self, source: SocketAddress | None) -> None:
        self.winner: trio.socket.SocketType | None = None
        self.problem: Problem = "timeout"
        self._source = source
        self._running = 0

    async def run(self, targets: Sequence[SocketAddress], urgent: bool) -> None:
        if not targets:
            self.problem = "no_network"
            return
        async with trio.open_nursery() as nursery:
            life_s = math.inf  # the first attempts stay, for a network that is merely slow
            while True:
                for target in targets:
                    self._running += 1
                    nursery.start_soon(self._attempt, target, life_s, nursery.cancel_scope)
                await trio.sleep(limits.URGENT_DIAL_S if urgent else math.inf)
                life_s = limits.MAX_EXTRA_ATTEMPTS * limits.URGENT_DIAL_S

    async def _attempt(self, target: SocketAddress, life_s: float, race: trio.CancelScope) -> None:
        connection = None
        try:
            connection = trio.socket.socket(family_of(target[0]))
            if self._source:
                await connection.bind(self._source)
            with trio.move_on_after(life_s):
                await connection.connect(target)
                if self.winner is None:
                    self.winner, connection = connection, None
        except OSError as error:
            if self.problem != "refused":  # which says most: the machine is there
                self.problem = _PROBLEMS.get(error.errno, "timeout")
        finally:
            if connection:
                connection.close()
        self._running -= 1
        if self.winner or not self._running:
            race.cancel()
