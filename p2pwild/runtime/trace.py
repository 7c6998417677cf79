"""A trace: every message that a peer sends or receives, decoded and timed, as JSON lines.

It holds only what went over links, so no card, seed or key appears before the protocol publishes
it. Signatures, hashes and ciphertexts are cut to their first characters.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import trio
from msgspec import Struct

from p2pwild.card_protocol import actions
from p2pwild.crypto.encoding import Malformed
from p2pwild.node.wire import read_frame
from p2pwild.runtime.peer import Peer
from p2pwild.storage.files import StorageError

MAX_TRACE_BYTES = 256 * 1024 * 1024
SHOWN_CHARS = 6

_BLOB = re.compile(
    r"[A-Za-z0-9+/]{22,}={1,2}|[A-Za-z0-9+/]{256}"
)  # a proof's ring needs no padding


class Traced(Struct, frozen=True, omit_defaults=True):
    """One message on one link. A live peer knows one of the two times, and a simulation both."""

    sender: str
    receiver: str
    sent_ms: float | None
    received_ms: float | None
    message: dict[str, Any]
    lost: str | None = None  # why it never arrived, which only a simulation knows


def decoded(frame: bytes) -> list[dict[str, Any]]:
    try:
        return [_readable(msgspec.to_builtins(m)) for m in read_frame(frame).messages]
    except Malformed as error:
        return [{"type": "malformed", "why": str(error), "bytes": len(frame)}]


def _readable(value: Any) -> Any:
    if isinstance(value, dict):
        if value.get("type") == "action":
            value = {**value, "body": msgspec.to_builtins(actions.read(value["body"]))}
        return {key: _readable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_readable(item) for item in value]
    return value[:SHOWN_CHARS] if isinstance(value, str) and _BLOB.fullmatch(value) else value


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
        presence = next((it for it in peer.presences if it.key == key), None)
        return f"{presence.name if presence else '?'}#{key.hex()[:4]}"

    def tap(sent: bool, key: bytes, frame: bytes) -> None:
        ms = round((trio.current_time() - start) * 1000, 2)
        me, other = name(peer.presences[0].key), name(key)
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
