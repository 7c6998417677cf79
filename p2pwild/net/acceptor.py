"""The listening socket, and the limits on incoming connections that have yet to prove a key."""

import errno
import socket
import sys
from collections import Counter
from collections.abc import Callable

import trio

from p2pwild.errors import UsageError
from p2pwild.net import limits
from p2pwild.net.addresses import ip
from p2pwild.net.channel import Channel
from p2pwild.net.log import Log
from p2pwild.net.token_bucket import TokenBucket

BACKLOG = 128
ACCEPT_RETRY_S = 0.05


class CannotListen(UsageError):
    """The port cannot be opened. The message is one line for the user."""


def bind(host: str, port: int) -> socket.socket:
    """A listening socket that can take its port back at once after a crash, but never shares it."""
    server = socket.socket()
    try:
        if sys.platform == "win32":
            server.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
        else:
            server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        server.bind((host, port))
        server.listen(BACKLOG)
    except OSError:
        server.close()
        raise
    return server


def listen(host: str, port: int | None, preferred_port: int | None) -> trio.socket.SocketType:
    address = ip(host)
    if address is None or address.is_multicast or address.is_reserved:
        raise CannotListen(f"the interface {host!a} is not an IPv4 address like 192.168.1.20")
    if port is None and preferred_port:
        try:
            return listen(host, preferred_port, None)
        except CannotListen:
            pass
    if not 0 <= (port or 0) < 65536:
        raise CannotListen(f"there is no port {port}: choose one from 1024 to 65535")
    try:
        server = bind(host, port or 0)
    except OSError as error:
        reasons: dict[int | None, str] = {
            errno.EADDRINUSE: f"port {port} is taken: choose another, or leave out --port",
            errno.EADDRNOTAVAIL: f"{host} is not an address of this machine",
        }
        fallback = f"cannot listen on {host}:{port or 0}: {error.strerror}"
        raise CannotListen(reasons.get(error.errno, fallback)) from None
    return trio.socket.from_stdlib_socket(server)


class Acceptor:
    """Owns the rate limits on new connections, and the list of unfinished handshakes."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._waiting: list[Channel] = []  # the oldest first
        self._accepts = TokenBucket(limits.ACCEPTS)
        self._accepts_from: dict[str, TokenBucket] = {}

    async def accept(
        self,
        server: trio.socket.SocketType,
        arrived: Callable[[trio.socket.SocketType, str], None],
    ) -> None:
        while True:
            try:
                connection, (host, _) = await server.accept()
            except OSError as error:  # reset before we got to it, or no descriptor is free
                self._log.dropped("a connection", str(error))
                await trio.sleep(ACCEPT_RETRY_S)
                continue
            now = trio.current_time()
            if host not in self._accepts_from:
                if len(self._accepts_from) >= limits.MAX_RATE_LIMITED_HOSTS:
                    self._accepts_from.clear()
                self._accepts_from[host] = TokenBucket(limits.ACCEPTS_PER_HOST)
            if self._accepts_from[host].take(now):
                arrived(connection, host)
            else:
                connection.close()
                self._log.dropped(f"a connection from {host}", "it connects too often")
            if pause := self._accepts.borrow(now):
                await trio.sleep(pause)

    def handshake_began(self, channel: Channel) -> None:
        """Past a limit, close the busiest host's oldest, so idle connections keep nobody out."""
        self._waiting.append(channel)
        host, count = Counter(each.host for each in self._waiting).most_common(1)[0]
        if count > limits.MAX_HANDSHAKES_PER_HOST or len(self._waiting) > limits.MAX_HANDSHAKES:
            oldest = next(each for each in self._waiting if each.host == host)
            oldest.refuse("too many connections are waiting to finish a handshake")
            self.handshake_ended(oldest)

    def handshake_ended(self, channel: Channel) -> None:
        if channel in self._waiting:
            self._waiting.remove(channel)
