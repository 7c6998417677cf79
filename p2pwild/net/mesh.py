"""A link to every peer within reach: listening, dialling, and following the machine's addresses."""

import errno
import socket
import ssl
from collections.abc import Iterable

import trio

from p2pwild.crypto.keys import Identity
from p2pwild.net import limits, tls
from p2pwild.net.acceptor import Acceptor, CannotListen, listen
from p2pwild.net.addresses import LOOPBACK, is_loopback, is_nearby, own_adapters
from p2pwild.net.channel import Channel, Closed
from p2pwild.net.handshake import Handshake, NoRoom, WrongVersion
from p2pwild.net.links import Links, Listener
from p2pwild.net.log import Log
from p2pwild.net.mdns import Mdns
from p2pwild.net.report import Adapter, LinkReport, NetReport, OtherVersion, Problem
from p2pwild.net.routes import Route, Routes

__all__ = ["CannotListen", "Listener", "Mesh", "NetReport"]

EVERY_INTERFACE = "0.0.0.0"

_PROBLEMS: dict[int | None, Problem] = {
    errno.ECONNREFUSED: "refused",
    errno.EHOSTUNREACH: "no_route",
    errno.ENETUNREACH: "no_network",
    errno.ENETDOWN: "no_network",
}


class Mesh:
    """The network as the layer above sees it. Owns the listening socket and all network tasks.

    It fails if `port` is taken, whereas `preferred_port` is only tried first. With `interface`, it
    listens and announces on that address alone.
    """

    _nursery: trio.Nursery
    _server_context: ssl.SSLContext
    _certificate: bytes

    def __init__(
        self,
        identity: Identity,
        listener: Listener,
        *,
        interface: str | None,
        port: int | None,
        preferred_port: int | None,
        mdns: bool,
    ) -> None:
        self.port = 0
        self._identity = identity
        self._listener = listener
        self._interface = {EVERY_INTERFACE: None, "localhost": LOOPBACK}.get(
            interface or "", interface
        )
        self._ports = port, preferred_port
        self._use_mdns = mdns
        self._loopback_only = is_loopback(self._interface or "")
        self._adapters: tuple[Adapter, ...] = () if self._loopback_only else own_adapters()
        self._other_versions: dict[OtherVersion, float] = {}
        self._client_context = tls.client_context()
        self._connecting = trio.CancelScope()
        self._log = Log()
        self._acceptor = Acceptor(self._log)
        self._links = Links(identity.key, listener, self._log, self._link_changed)
        self._routes = Routes(self._links, self._log, self._may_dial)
        self._mdns = Mdns(identity.key, self._routes, self._log, self._changed)

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        with listen(self._interface or EVERY_INTERFACE, *self._ports) as server:
            self.port = server.getsockname()[1]
            try:
                self._server_context, self._certificate = tls.server_context()
            except OSError as error:
                raise CannotListen(f"cannot write a temporary file: {error.strerror}") from None
            async with trio.open_nursery() as self._nursery:
                task_status.started()
                with self._connecting:
                    await self._make_links(server)
                server.close()
                await trio.sleep_forever()

    @property
    def addresses(self) -> tuple[str, ...]:
        """HOST:PORT for each address that others might reach, the likeliest first."""
        return tuple(f"{host}:{self.port}" for host in self._hosts())

    def send(self, key: bytes, frame: bytes) -> None:
        """Never blocks. Without a link the frame is lost, and an empty one is never delivered."""
        self._links.send(key, frame)

    def hint(self, key: bytes, addresses: Iterable[str]) -> None:
        """Keep a link to a key. These addresses replace those of earlier hints."""
        if key != self._identity.key:
            self._routes.hint(key, addresses)

    def connect(self, address: str) -> None:
        """Keep a link to whoever is at HOST:PORT. Raises `ValueError` if that is no address."""
        self._routes.add_typed(address)

    def prefer(self, keys: Iterable[bytes]) -> None:
        """Name the running game's peers, whom no number of strangers can crowd out."""
        self._links.prefer(keys)
        self._routes.wake()

    async def flush(self) -> None:
        """Send what is queued and close for good. The listener hears nothing more."""
        self._connecting.cancel()
        await self._links.flush()

    def report(self) -> NetReport:
        announced = self._routes.announced_keys()
        return NetReport(
            addresses=self.addresses,
            adapters=self._adapters,
            interface=self._interface,
            mdns=self._mdns.state,
            mdns_error=self._mdns.error,
            sighted=tuple(sorted(announced)),
            links=tuple(
                LinkReport(key, link.channel.host, link.dialled)
                for key, link in self._links.current.items()
            ),
            failures=self._routes.failures(),
            other_versions=tuple(self._other_versions),
        )

    async def _make_links(self, server: trio.socket.SocketType) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._acceptor.accept, server, self._arrived)
            nursery.start_soon(self._routes.run, lambda r: self._nursery.start_soon(self._dial, r))
            nursery.start_soon(self._tick)
            if self._use_mdns:
                nursery.start_soon(self._mdns.run, self._hosts, self.port)
            if self._interface is None:
                nursery.start_soon(self._watch_adapters)

    def _hosts(self) -> tuple[str, ...]:
        if self._interface:
            return (self._interface,)
        return tuple(a.host for a in self._adapters[: limits.MAX_ADDRESSES]) or (LOOPBACK,)

    def _may_dial(self, host: str) -> bool:
        return is_nearby(host, self._adapters) and (is_loopback(host) or not self._loopback_only)

    def _changed(self) -> None:
        if not self._links.closing:
            self._listener.net_changed()

    def _link_changed(self, key: bytes) -> None:
        self._routes.link_changed(key)

    async def _tick(self) -> None:
        while True:
            await trio.sleep(limits.TICK_S)
            self._links.tick()
            self._routes.tick()
            for other, met_at in list(self._other_versions.items()):
                if trio.current_time() - met_at > limits.OTHER_VERSION_LIFE_S:
                    del self._other_versions[other]
                    self._changed()

    async def _watch_adapters(self) -> None:
        while True:
            await trio.sleep(limits.INTERFACE_POLL_S)
            adapters = await trio.to_thread.run_sync(own_adapters, abandon_on_cancel=True)
            if set(adapters) != set(self._adapters):
                gone = {a.host for a in self._adapters} - {a.host for a in adapters}
                self._adapters = adapters
                self._log.note(f"our addresses are now {', '.join(self.addresses)}")
                self._links.close_from(gone)
                self._routes.retry_now()
                self._mdns.restart()
                self._changed()

    def _arrived(self, connection: trio.socket.SocketType, host: str) -> None:
        channel = Channel(connection, host, self._server_context, self._nursery)
        self._acceptor.handshake_began(channel)
        self._nursery.start_soon(self._answer, channel)

    async def _answer(self, channel: Channel) -> None:
        try:
            if key := await self._handshake_as_listener(channel):
                await self._links.serve(key, channel, dialled=False, typed=False)
        finally:
            channel.close("done")

    async def _handshake_as_listener(self, channel: Channel) -> bytes | None:
        handshake, host = Handshake(self._identity, channel), channel.host
        try:
            with trio.fail_after(limits.HANDSHAKE_S):
                await handshake.open_as_listener(self._certificate)
                if not self._links.has_room(handshake.key, host):
                    handshake.send_full()
                    raise NoRoom
                handshake.prove("listener")
                handshake.check("dialler", await channel.receive())
            if not self._links.has_room(handshake.key, host):  # others may have taken it meanwhile
                raise NoRoom
            if handshake.key != self._identity.key:
                return handshake.key
            channel.refuse("it has our own key")
        except WrongVersion as other:
            self._met_other_version(host, other)
        except NoRoom:
            channel.refuse("there are too many strangers")
        except trio.TooSlowError:
            channel.refuse("its handshake took too long")
        except Closed:
            pass  # normal: a dialler tries all of our addresses, and closes all but one
        finally:
            self._acceptor.handshake_ended(channel)
        if channel.faulty:
            self._log.dropped(f"a connection from {host}", str(channel.reason))
        return None

    async def _dial(self, route: Route) -> None:
        channel = await self._connect(route)
        if not isinstance(channel, Channel):
            self._dialled(route, channel)
            return
        try:
            handshake = Handshake(self._identity, channel)
            problem = await self._handshake_as_dialler(route, handshake, channel)
            if problem:
                self._dialled(route, problem)
                return
            typed = route.source == "typed" and route.key != handshake.key
            route.key, route.was_linked = handshake.key, True
            self._dialled(route, None)
            # No checkpoint lies between this test and the link, so one address wins the race.
            if handshake.key not in self._links.current:
                handshake.prove("dialler")
                await self._links.serve(handshake.key, channel, dialled=True, typed=typed)
            elif typed and not self._links.closing:
                self._listener.link_up(handshake.key, True)
        finally:
            channel.close("done")

    async def _connect(self, route: Route) -> Channel | Problem:
        try:
            with trio.fail_after(limits.CONNECT_S), trio.socket.socket() as connection:
                await connection.connect((route.host, route.port))
                host = connection.getpeername()[0]
                return Channel(connection, host, self._client_context, self._nursery)
        except trio.TooSlowError:
            return "timeout"
        except socket.gaierror:
            return "unknown_host"
        except OSError as error:
            return _PROBLEMS.get(error.errno, "timeout")

    async def _handshake_as_dialler(
        self, route: Route, handshake: Handshake, channel: Channel
    ) -> Problem | None:
        try:
            with trio.fail_after(limits.HANDSHAKE_S):
                await handshake.open_as_dialler()
        except WrongVersion as other:
            self._met_other_version(channel.host, other)
            return "other_version"
        except NoRoom:
            return "full"
        except trio.TooSlowError:
            return "timeout"
        except Closed:
            if not channel.faulty:
                return "refused"
            self._log.dropped(f"the connection to {route.address}", str(channel.reason))
            return "not_p2pwild"
        if route.source != "typed" and handshake.key != route.key:
            return "other_peer"
        if handshake.key == self._identity.key:
            return "myself"
        return None if self._links.has_room(handshake.key, channel.host) else "full"

    def _dialled(self, route: Route, problem: Problem | None) -> None:
        before = route.problem
        self._routes.dialled(route, problem)
        if route.problem != before:
            if route.problem:
                self._log.note(f"cannot reach {route.address}: {route.problem}")
            self._changed()

    def _met_other_version(self, host: str, error: WrongVersion) -> None:
        other = OtherVersion(host, error.version)
        known = other in self._other_versions
        if known or len(self._other_versions) < limits.MAX_OTHER_VERSIONS:
            self._other_versions[other] = trio.current_time()
        if not known:
            self._log.dropped(f"the peer at {host}", str(error))
            self._changed()
