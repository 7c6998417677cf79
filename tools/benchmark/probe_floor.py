"""The floor: a bare mesh of trio TLS streams, on which everybody verifies every signed message.

It has no game, journal, time-out or relay. A block is Simplex's happy path: propose, notarize,
finalize. Each of three blocks is proposed once the one before is final, as in a meet.

Told to `sync`, it also does the least that could keep a restarted peer from contradicting itself:
it writes each message but a proposal over the start of one file, and syncs that, before sending it.
"""

import hashlib
import json
import os
import sys
from collections import Counter

import trio
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from p2pwild.net.tls import client_context, server_context
from tools.benchmark.probe import obey, stamp

PORT = 7000
FRAME_BYTES = 256
SIGNATURE_BYTES = 64
BLOCKS = 3
QUORUMS = (0, 1, 2, 2, 3, 4, 4, 5, 5)


def _key(number: int) -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(hashlib.sha256(bytes([number])).digest())


class Floor:
    def __init__(self, me: int, count: int) -> None:
        self.me, self.count = me, count
        self.key = _key(me)
        self.publics = [_key(number).public_key() for number in range(count)]
        self.outboxes: list[trio.MemorySendChannel[bytes]] = []
        self.votes: Counter[tuple[str, int]] = Counter()
        self.journal: int | None = None

    def sync(self, path: str) -> None:
        self.journal = os.open(path, os.O_WRONLY | os.O_CREAT)

    async def link(self, stream: trio.abc.Stream) -> None:
        outbox, queued = trio.open_memory_channel[bytes](1024)

        async def write() -> None:
            async for frame in queued:
                await stream.send_all(frame)

        async with trio.open_nursery() as nursery:
            nursery.start_soon(write)
            self.outboxes.append(outbox)
            if len(self.outboxes) == self.count - 1:
                stamp("connected")
            pending = b""
            async for data in stream:
                pending += data
                while len(pending) >= FRAME_BYTES:
                    frame, pending = pending[:FRAME_BYTES], pending[FRAME_BYTES:]
                    signature, body = frame[:SIGNATURE_BYTES], frame[SIGNATURE_BYTES:]
                    sender, kind, number = json.loads(body)
                    self.publics[sender].verify(signature, body)
                    self.handle(kind, number)

    def broadcast(self, kind: str, number: int) -> None:
        body = json.dumps([self.me, kind, number]).encode().ljust(FRAME_BYTES - SIGNATURE_BYTES)
        frame = self.key.sign(body) + body
        if self.journal is not None and kind != "propose":
            os.pwrite(self.journal, frame, 0)
            os.fdatasync(self.journal)
        for outbox in self.outboxes:
            outbox.send_nowait(frame)
        self.handle(kind, number)

    def handle(self, kind: str, number: int) -> None:
        self.votes[kind, number] += 1
        certified = self.votes[kind, number] == QUORUMS[self.count]
        if kind == "message":
            stamp(f"seen {number}")
        elif kind == "propose":
            self.broadcast("notarize", number)
        elif kind == "notarize" and certified:
            self.broadcast("finalize", number)
        elif kind == "finalize" and certified:
            if number % BLOCKS == BLOCKS - 1:
                stamp(f"final {number // BLOCKS}")
            elif (number + 1) % self.count == self.me:
                self.broadcast("propose", number + 1)

    def send(self, number: int) -> None:
        stamp(f"sent {number}")
        self.broadcast("message", number)

    def blocks(self, number: int) -> None:
        stamp(f"proposed {number}")
        self.broadcast("propose", number * BLOCKS)


async def main(address: str, *hosts: str) -> None:
    floor = Floor(hosts.index(address), len(hosts))
    async with trio.open_nursery() as nursery:

        async def dial() -> None:
            for host in hosts[: floor.me]:
                stream = await trio.open_ssl_over_tcp_stream(
                    host, PORT, ssl_context=client_context()
                )
                nursery.start_soon(floor.link, stream)

        listeners = await trio.open_ssl_over_tcp_listeners(PORT, server_context()[0], host=address)
        nursery.start_soon(trio.serve_listeners, floor.link, listeners)
        await obey(dial=dial, send=floor.send, blocks=floor.blocks, sync=floor.sync)
        nursery.cancel_scope.cancel()


if __name__ == "__main__":
    trio.run(lambda: main(*sys.argv[1:]))
