"""A past game, opened from its record: checked from scratch, and laid out step by step."""

import io
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO, NamedTuple

from p2pwild.card_protocol.public import PublicGame
from p2pwild.card_protocol.record import Reader
from p2pwild.card_protocol.record_lines import MAX_LINE_CHARS, MAX_RECORD_BYTES, UnknownRecord
from p2pwild.rules.cards import Creature
from p2pwild.rules.charter import Charter
from p2pwild.rules.events import Event
from p2pwild.rules.text import lines_in, text_of
from p2pwild.rules.view import View
from p2pwild.views.snapshot import Summary
from p2pwild.views.summary import summarise


class Step(NamedTuple):
    """`view` is the table once the event's whole action has been applied."""

    event: Event
    view: View
    hands: tuple[tuple[Creature | None, ...], ...]  # as the audit showed them


class Past(NamedTuple):
    """A whole verified game."""

    charter: Charter
    summary: Summary
    steps: tuple[Step, ...]


def lines_of(file: BinaryIO) -> Iterator[str]:
    """A record's lines, whatever it was saved as."""
    data = file.read(MAX_RECORD_BYTES + 1)
    if len(data) > MAX_RECORD_BYTES:
        raise UnknownRecord(f"it is larger than {MAX_RECORD_BYTES >> 20} MiB, which no record is")
    return lines_in(text_of(data), MAX_LINE_CHARS + 1)


def open_record(data: bytes) -> Past:
    """Raises `BadRecord`, or `UnknownRecord`. Both are `ValueError`s with a line to show."""
    reader = Reader(lines_of(io.BytesIO(data)))
    table = reader.table
    views: list[View] = []
    for _ in chain([None], reader.actions(), [None]):  # also before the first, and after the seal
        if new := len(table.events) - len(views):
            views += [table.complete(table.board.view())] * new
    steps = tuple(Step(e, v, _hands(table, v)) for e, v in zip(table.events, views, strict=True))
    result = table.stop("abandoned")
    summary = summarise(table, result, None, reader.settlement.receipt, reader.awaited)
    return Past(table.charter, summary, steps)


def _hands(table: PublicGame, view: View) -> tuple[tuple[Creature | None, ...], ...]:
    return tuple(
        tuple(
            audit.cards[slot][0] if (audit := table.audits.get(seat.number)) else None
            for slot in seat.hand
        )
        for seat in view.seats
    )
