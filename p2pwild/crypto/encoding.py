"""The one canonical encoding, and the labelled statements that are hashed and signed.

The encoding is JSON with sorted keys, no spaces and bytes in base64. A statement is an array that
opens with its purpose, so bytes made for one purpose can never pass for another's.
"""

import hashlib
import re
from typing import Annotated, NamedTuple, TypeVar

import msgspec

PROTOCOL_VERSION = 3  # of links, the lobby and new games. A game keeps the one in its charter.

Bytes16 = Annotated[bytes, msgspec.Meta(min_length=16, max_length=16)]
Bytes32 = Annotated[bytes, msgspec.Meta(min_length=32, max_length=32)]
Signature = Annotated[bytes, msgspec.Meta(min_length=64, max_length=64)]

T = TypeVar("T")

_PATTERN = re.compile(r"\AExpected `str` matching regex '.*?'(?= - at `|\Z)")

encode = msgspec.json.Encoder(order="sorted").encode


class Strict(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The base of what peers sign or send: immutable, and with no room for unknown fields."""


class Malformed(ValueError):
    """Bytes from outside that are not what they should be. Proves nothing about their author."""


def decode(decoder: msgspec.json.Decoder[T], data: bytes | str) -> T:
    """Parse untrusted JSON. Every way in which that can fail becomes `Malformed`."""
    try:
        return decoder.decode(data)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        why = _PATTERN.sub("Expected text of an allowed length and characters", str(error))
        # The message can quote the input, so keep it short and free of control characters.
        raise Malformed(ascii(why)[1:-1][:200]) from None


class Domain(NamedTuple):
    """What a statement is bound to: a version of the protocol and, within a game, that game."""

    version: int
    game: bytes = b""

    def statement(self, label: str, *fields: object) -> bytes:
        purpose = f"p2pwild/{self.version}/{label}"
        return encode((purpose, self.game, *fields) if self.game else (purpose, *fields))

    def digest(self, label: str, *fields: object) -> bytes:
        return hashlib.sha256(self.statement(label, *fields)).digest()

    def pick(self, count: int, label: str, *fields: object) -> int:
        """A number below `count`. The bias of 256 bits modulo a small count is negligible."""
        return int.from_bytes(self.digest(label, *fields)) % count


NO_GAME = Domain(PROTOCOL_VERSION)  # for the handshake and the lobby
