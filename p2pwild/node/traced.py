"""A message as a trace holds it, whether a live peer or the simulator writes that.

Signatures, hashes and ciphertexts are cut to their first characters.
"""

import re
from typing import Any

import msgspec
from msgspec import Struct

from p2pwild.card_protocol import actions
from p2pwild.crypto.encoding import Malformed
from p2pwild.node.wire import read_frame

MAX_TRACE_BYTES = 256 * 1024 * 1024
SHOWN_CHARS = 6

_BLOB = re.compile(r"[A-Za-z0-9+/]{22,}={1,2}|[A-Za-z0-9+/]{256}")  # a ring needs no padding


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
