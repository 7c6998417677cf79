"""Where peers may be found, and when to try each address next.

Every address of a key is tried at once and on its own clock, so a dead one delays no other. Each
source keeps its own addresses, so a forged announcement cannot displace a signed hint.
"""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import trio

from p2pwild.net import limits
from p2pwild.net.addresses import format_address, parse, plain_host
from p2pwild.net.links import Link, Links
from p2pwild.net.log import Log, short
from p2pwild.net.report import DialFailure, Problem, Source

MAX_READ_ADDRESSES = 4 * limits.MAX_ADDRESSES
_NETWORK_IS_DOWN = ("timeout", "no_route", "no_network")


@dataclass(eq=False)
class Route:
    """One address from one source. Owns when to dial it next, and how the last dial went."""

    host: str
    port: int
    source: Source
    key: bytes | None  # a typed address has none until somebody answers
    due: float = -math.inf
    wait_s: float = limits.FIRST_REDIAL_S
    dialling: bool = False
    problem: Problem | None = None
    was_linked: bool = False
    urgent_until: float = -math.inf

    @property
    def address(self) -> str:
        return format_address(self.host, self.port)

    @property
    def urgent(self) -> bool:
        return trio.current_time() < self.urgent_until


@dataclass
class _KnownAddresses:
    """One source's addresses for one key."""

    texts: tuple[str, ...]
    routes: list[Route]
    idle_ticks: int = 0


class Routes:
    """Owns every known address, by source, and the count of dials in progress."""

    def __init__(self, links: Links, log: Log, may_dial: Callable[[str], bool]) -> None:
        self._links = links
        self._log = log
        self._may_dial = may_dial
        self._hints: dict[bytes, _KnownAddresses] = {}
        self._announced: dict[str, _KnownAddresses] = {}
        self._beacons: dict[tuple[bytes, str], _KnownAddresses] = {}
        self._typed: dict[tuple[str, int], Route] = {}
        self._dials = 0
        self._sleep_scope = trio.CancelScope()

    def hint(self, key: bytes, addresses: Iterable[str]) -> None:
        self._hints[key] = self._updated(self._hints.pop(key, None), key, addresses, "hint")
        if len(self._hints) > limits.MAX_HINTED_KEYS:
            strangers = [each for each in self._hints if each not in self._links.preferred]
            oldest = min(strangers, key=self._links.current.__contains__, default=key)
            del self._hints[oldest]
            self._log.dropped(f"the hint for {short(oldest)}", "there are too many")

    def add_announcement(self, name: str, key: bytes, addresses: Iterable[str]) -> None:
        old = self._announced.pop(name, None)
        self._announced[name] = self._updated(old, key, addresses, "mdns")
        if len(self._announced) > limits.MAX_ANNOUNCEMENTS:
            del self._announced[next(iter(self._announced))]
            self._log.dropped("an announcement", "there are too many")

    def remove_announcement(self, name: str) -> None:
        self._announced.pop(name, None)

    def clear_announcements(self) -> None:
        self._announced.clear()

    def add_beacon(self, key: bytes, address: str) -> bool:
        """True if it is news."""
        old = self._beacons.pop((key, address), None)
        self._beacons[key, address] = self._updated(old, key, [address], "beacon")
        if len(self._beacons) > limits.MAX_BEACONS:
            del self._beacons[next(iter(self._beacons))]
            self._log.dropped("a beacon", "there are too many")
        return old is None

    def add_typed(self, text: str) -> None:
        host, port = address = parse(text)
        self._typed.pop(address, None)
        self._typed[address] = Route(host, port, "typed", None)
        if len(self._typed) > limits.MAX_TYPED:
            del self._typed[next(iter(self._typed))]
        self.wake()

    def keys_from(self, source: Source) -> set[bytes]:
        return {route.key for route in self._all() if route.source == source and route.key}

    def hinted_port(self, key: bytes) -> int | None:
        entry = self._hints.get(key)
        return entry.routes[0].port if entry and entry.routes else None

    def failures(self) -> tuple[DialFailure, ...]:
        return tuple(
            DialFailure(route.address, route.source, route.key, route.problem, route.was_linked)
            for route in self._all()
            if route.problem and route.key not in self._links.current
        )

    def link_changed(self, link: Link) -> None:
        for route in self._all():
            if route.key == link.key:
                route.was_linked, route.problem, route.urgent_until = True, None, -math.inf
        if link.key not in self._links.current:
            self.link_failed(link)
        self.wake()

    def link_failed(self, link: Link) -> None:
        """It has stalled or ended. A game has only seconds to spare, so its peers are urgent."""
        if link.key in self._links.preferred:
            for route in self._all():
                trusted = self._has_priority(route) or route.host == link.channel.host
                if route.key == link.key and trusted:
                    route.urgent_until = trio.current_time() + limits.URGENT_S
        self.wake()

    def retry_now(self) -> None:
        for route in self._all():
            route.due, route.wait_s = -math.inf, limits.FIRST_REDIAL_S
        self.wake()

    def tick(self) -> None:
        """Forget strangers who left long ago, and beacons that have stopped."""
        for beacon, entry in list(self._beacons.items()):
            entry.idle_ticks += 1
            if entry.idle_ticks * limits.TICK_S > limits.BEACON_LIFE_S:
                del self._beacons[beacon]
        for key, entry in list(self._hints.items()):
            wanted = key in self._links.current or key in self._links.preferred
            entry.idle_ticks = 0 if wanted else entry.idle_ticks + 1
            if entry.idle_ticks * limits.TICK_S > limits.HINT_LIFE_S:
                del self._hints[key]

    def wake(self) -> None:
        self._sleep_scope.cancel()

    async def run(self, dial: Callable[[Route], None]) -> None:
        """Call `dial` for each route as it falls due. Each dial must end in `dialled`."""
        while True:
            self._sleep_scope = trio.CancelScope()
            now = trio.current_time()
            for route in sorted(self._wanted(), key=lambda route: route.due):
                if route.dialling or route.problem == "myself":
                    continue
                if route.due > now:
                    self._sleep_scope.deadline = route.due
                    break
                if self._dials < limits.MAX_DIALS or self._has_priority(route):
                    if now - route.due > limits.MAX_STRANGER_REDIAL_S:  # its link had lasted
                        route.wait_s = limits.FIRST_REDIAL_S
                    route.dialling = True
                    self._dials += 1
                    dial(route)
            with self._sleep_scope:
                await trio.sleep_forever()

    def dialled(self, route: Route, problem: Problem | None) -> None:
        """Back off even after a success, so that a link that closes at once causes no busy loop."""
        now = trio.current_time()
        route.dialling = False
        route.problem = None if route.key in self._links.current else problem
        if route.urgent and problem in _NETWORK_IS_DOWN:
            route.wait_s = limits.FIRST_REDIAL_S
        route.due = now + route.wait_s * random.uniform(0.75, 1.25)
        longest = limits.MAX_REDIAL_S if self._has_priority(route) else limits.MAX_STRANGER_REDIAL_S
        route.wait_s = min(2 * route.wait_s, longest)
        self._dials -= 1
        self.wake()

    def _has_priority(self, route: Route) -> bool:
        """Anyone can announce a friend's key, so an announcement never jumps the queue."""
        if route.source == "typed" or route.problem == "same_key":
            return True
        return route.source == "hint" and route.key in self._links.preferred

    def _all(self) -> Iterator[Route]:
        yield from self._typed.values()
        for entry in (*self._hints.values(), *self._announced.values(), *self._beacons.values()):
            yield from entry.routes

    def _wanted(self) -> Iterator[Route]:
        return (route for route in self._all() if not self._links.is_working(route.key))

    def _updated(
        self, old: _KnownAddresses | None, key: bytes, addresses: Iterable[str], source: Source
    ) -> _KnownAddresses:
        texts = tuple(islice(addresses, MAX_READ_ADDRESSES))
        known = {(r.host, r.port): r for r in old.routes if r.key == key} if old else {}
        if old and known and old.texts == texts:
            old.idle_ticks = 0
            return old
        routes: dict[tuple[str, int], Route] = {}
        for text in texts:
            try:
                host, port = parse(text)
            except ValueError as error:
                self._log.dropped(f"an address of {short(key)}", str(error))
                continue
            host = plain_host(host)  # a zone names an interface of some other machine
            if not self._may_dial(host):
                self._log.note(f"not dialling {short(key)} at {host}: it is outside this network")
            elif len(routes) < limits.MAX_ADDRESSES:
                fresh = Route(host, port, source, key, was_linked=key in self._links.current)
                routes[host, port] = known.get((host, port), fresh)
        self.wake()
        return _KnownAddresses(texts, list(routes.values()))
