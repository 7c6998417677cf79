"""Length-prefixed frames over TLS on one TCP connection.

Sending is a plain call that writes at once; a task runs only while the socket is full. TLS works on
memory buffers, so a frame costs one system call on each side.
"""

import contextlib
import socket
import ssl

import trio

from p2pwild.net import limits
from p2pwild.net.addresses import plain_host

HEADER_BYTES = 4
READ_BYTES = 64 * limits.KIB
TLS_RECORD_BYTES = 16 * limits.KIB


class Closed(Exception):
    """The channel has ended. Its `reason` says why."""


class Channel:
    """Owns one socket, its TLS state, the buffers each way, and the reason why it closed."""

    def __init__(
        self,
        connection: trio.socket.SocketType,
        host: str,
        context: ssl.SSLContext,
        nursery: trio.Nursery,
    ) -> None:
        self.host = plain_host(host)
        self.own_host = ""
        self.reason: str | None = None
        self.faulty = False  # it ended over something that the other side did wrong
        self._max_frame_bytes = limits.MAX_HANDSHAKE_FRAME_BYTES
        self._handshake_bytes_left: float = limits.MAX_HANDSHAKE_BYTES
        self._nursery = nursery
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        server_side = context.protocol == ssl.PROTOCOL_TLS_SERVER
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_side)
        self._plain = bytearray()
        self._unsent = bytearray()
        self._finishing = False
        self._socket = socket.socket(fileno=connection.detach())
        self._socket.setblocking(False)
        with contextlib.suppress(OSError):  # already reset: the first read will say so
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.own_host = plain_host(self._socket.getsockname()[0])

    async def secure(self) -> bytes:
        """Do the TLS handshake. Returns the other side's certificate, which only a server has."""
        while True:
            try:
                self._tls.do_handshake()
            except ssl.SSLWantReadError:
                self._write()
                await self._read()
            except ssl.SSLError as error:
                raise self.refuse(f"not TLS 1.3 ({error.reason})") from None
            else:
                self._write()
                return self._tls.getpeercert(True) or b""

    def lift_handshake_limits(self) -> None:
        self._max_frame_bytes = limits.MAX_FRAME_BYTES
        self._handshake_bytes_left = float("inf")

    def send(self, frame: bytes, max_queue_bytes: int = limits.MAX_STRANGER_QUEUE_BYTES) -> None:
        if self.reason is not None or self._finishing:
            return
        if len(self._unsent) + len(frame) > max_queue_bytes:
            self.refuse("it does not read what it is sent")
            return
        try:
            self._tls.write(len(frame).to_bytes(HEADER_BYTES) + frame)
        except ssl.SSLError as error:
            self.refuse(f"broken TLS ({error.reason})")
        self._write()

    async def receive(self) -> bytes:
        while (frame := self.next_frame()) is None:
            await self.fill()
        return frame

    def next_frame(self) -> bytes | None:
        """A frame that has already arrived whole."""
        if self.reason is not None:
            raise Closed
        plain = self._plain
        if len(plain) < HEADER_BYTES:
            return None
        size = int.from_bytes(plain[:HEADER_BYTES])
        if size > self._max_frame_bytes:
            raise self.refuse(f"a frame of {size} bytes is over {self._max_frame_bytes}")
        end = HEADER_BYTES + size
        if len(plain) < end:
            return None
        frame = bytes(plain[HEADER_BYTES:end])
        del plain[:end]
        return frame

    async def fill(self) -> int:
        """Wait for more bytes and decrypt them. Returns how many came off the wire."""
        count = self._incoming.pending or await self._read()
        try:
            while self._incoming.pending:
                record = self._tls.read(TLS_RECORD_BYTES)
                if not record:
                    raise ssl.SSLZeroReturnError
                self._plain += record
        except ssl.SSLWantReadError:
            pass
        except ssl.SSLZeroReturnError:
            self._incoming.read()  # what came before still counts; the end of the stream follows
        except ssl.SSLError as error:
            raise self.refuse(f"broken TLS ({error.reason})") from None
        return count

    def finish(self) -> None:
        """End our half once all is sent. Closing outright could make TCP discard the tail."""
        self._finishing = True
        if not self._unsent:
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_WR)

    def close(self, reason: str) -> Closed:
        if self.reason is None:
            self.reason = reason
            self._unsent.clear()
            trio.lowlevel.notify_closing(self._socket)
            with contextlib.suppress(OSError):
                self._socket.close()
        return Closed()

    def refuse(self, reason: str) -> Closed:
        """Close, and blame the other side."""
        self.faulty = self.faulty or self.reason is None
        return self.close(reason)

    async def _read(self) -> int:
        while self.reason is None:
            try:
                await trio.lowlevel.wait_readable(self._socket)
                data = self._socket.recv(READ_BYTES)
            except BlockingIOError:
                continue
            except (OSError, trio.ClosedResourceError):
                raise self.close("the connection was reset") from None
            if not data:
                raise self.close("the other side closed it")
            self._handshake_bytes_left -= len(data)
            if self._handshake_bytes_left < 0:
                raise self.refuse("too many bytes before the end of the handshake")
            return self._incoming.write(data)
        raise Closed

    def _write(self) -> None:
        data = self._outgoing.read()
        if self._unsent:
            self._unsent += data
        elif data and (sent := self._push(data)) < len(data):
            self._unsent += data[sent:]
            self._nursery.start_soon(self._drain)

    def _push(self, data: bytes | bytearray) -> int:
        try:
            return self._socket.send(data)
        except BlockingIOError:
            return 0
        except OSError:
            # Leave closing to the reader: the other side's last frames may still be unread.
            return len(data)

    async def _drain(self) -> None:
        with contextlib.suppress(trio.ClosedResourceError):
            while self._unsent:
                await trio.lowlevel.wait_writable(self._socket)
                del self._unsent[: self._push(self._unsent)]
        if self._finishing:
            self.finish()
