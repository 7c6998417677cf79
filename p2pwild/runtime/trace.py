"""A trace: every message that a peer sends or receives, decoded and timed, as JSON lines.

It holds only what went over links, so no card, seed or key appears before the protocol publishes
it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import trio

from p2pwild.node.traced import MAX_TRACE_BYTES, Traced, decoded
from p2pwild.runtime.peer import Peer
from p2pwild.storage.files import StorageError


@contextmanager
def tracing(peer: Peer, path: Path | None) -> Iterator[None]:
    if path is None:
        yield
        return
    try:
        file = path.open("wb", buffering=0)
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}") from None
    start = trio.current_time()

    def name(key: bytes) -> str:
        presence = next((it for it in (peer.me, *peer.others) if it.key == key), None)
        return f"{presence.name if presence else '?'}#{key.hex()[:4]}"

    def tap(sent: bool, key: bytes, frame: bytes) -> None:
        ms = round((trio.current_time() - start) * 1000, 2)
        me, other = name(peer.me.key), name(key)
        rows = [
            Traced(me, other, ms, None, message) if sent else Traced(other, me, None, ms, message)
            for message in decoded(frame)
        ]
        try:
            if file.tell() < MAX_TRACE_BYTES:
                file.write(msgspec.json.Encoder().encode_lines(rows))
        except OSError as error:  # a trace is never worth a game
            peer.store.not_saved(path, error)
            peer.loop.taps = [other for other in peer.loop.taps if other is not tap]

    with file:
        peer.loop.taps.append(tap)
        try:
            yield
        finally:
            peer.loop.taps = [other for other in peer.loop.taps if other is not tap]
