"""Frames: what one peer puts on a link to another."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import msgspec
from msgspec import Meta

from p2pwild.card_protocol.actions import MeetNumber
from p2pwild.card_protocol.settlement import Closing
from p2pwild.consensus.messages import Message
from p2pwild.crypto.encoding import Bytes32, Malformed, Strict, decode, encode
from p2pwild.lobby.presence import Announcement, AskPresence, Unchanged
from p2pwild.net.limits import MAX_FRAME_BYTES
from p2pwild.rules.charter import SignedCharter

MAX_FRAME_MESSAGES = 256
PART_BYTES = 128 * 1024

_Offset = Annotated[int, Meta(ge=0, lt=2**31)]


class AskCharter(Strict, frozen=True, tag="ask_charter"):
    """From a would-be spectator of the frame's game."""


class FlipKey(Strict, frozen=True, tag="flip_key"):
    """The key in a flip that its sender is still syncing. It proves itself, and is only shown."""

    meet: MeetNumber
    key: Bytes32


class AskRecord(Strict, frozen=True, tag="ask_record"):
    """For the record of the frame's game, compressed, from this byte on."""

    offset: _Offset


class RecordPart(Strict, frozen=True, tag="record_part"):
    """The answer. A part that is not full is the last, and a peer with no record sends no bytes."""

    offset: _Offset
    data: Annotated[bytes, Meta(max_length=PART_BYTES)]


_OfTheLobby = Announcement | Unchanged | AskPresence | AskRecord | RecordPart
Wire = _OfTheLobby | AskCharter | SignedCharter | FlipKey | Closing | Message
Mail = dict[tuple[bytes, bytes | None], list[Wire]]  # by link and game


class Frame(Strict, frozen=True):
    """`game` is null for the lobby's messages. No type nests itself, which bounds the depth."""

    game: Bytes32 | None
    messages: Annotated[tuple[Wire, ...], Meta(max_length=MAX_FRAME_MESSAGES)]


_DECODER = msgspec.json.Decoder(Frame)


def read_frame(data: bytes) -> Frame:
    if len(data) > MAX_FRAME_BYTES:
        raise Malformed("a frame is too big")
    return decode(_DECODER, data)


def write_frames(game: bytes | None, messages: Sequence[Wire]) -> Iterator[bytes]:
    """As few frames as the limits allow."""
    data = encode(Frame(game, tuple(messages)))
    fits = len(data) <= MAX_FRAME_BYTES and len(messages) <= MAX_FRAME_MESSAGES
    if fits or len(messages) == 1:
        yield data
    else:
        half = len(messages) // 2
        yield from write_frames(game, messages[:half])
        yield from write_frames(game, messages[half:])
