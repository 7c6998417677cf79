"""A past game, opened from its record: checked from scratch, and laid out step by step."""

import io
from collections.abc import Iterator
from typing import NamedTuple

from p2pwild.card_protocol.public import Table
from p2pwild.card_protocol.record import MAX_LINE_CHARS, BadRecord, Reader, UnknownRecord
from p2pwild.rules.cards import Creature
from p2pwild.rules.charter import Charter
from p2pwild.rules.events import Event
from p2pwild.rules.text import encoding_of
from p2pwild.rules.view import View
from p2pwild.views.snapshot import Summary
from p2pwild.views.summary import summarise

__all__ = ["BadRecord", "Past", "Step", "UnknownRecord", "lines_of", "open_record"]


class Step(NamedTuple):
    """`view` is the table once the event's whole action has been applied."""

    event: Event
    view: View
    hands: tuple[tuple[Creature | None, ...], ...]  # as the audit showed them


class Past(NamedTuple):
    charter: Charter
    summary: Summary
    steps: tuple[Step, ...]


def lines_of(file: io.BufferedReader | io.BytesIO) -> Iterator[str]:
    """A record's lines, whatever it was saved as. No line is read far past the limit."""
    start = file.getvalue()[:2] if isinstance(file, io.BytesIO) else file.peek(2)[:2]
    text = io.TextIOWrapper(file, encoding_of(start), errors="replace")
    return iter(lambda: text.readline(MAX_LINE_CHARS + 1), "")


def open_record(data: bytes) -> Past:
    """Raises `BadRecord`, or `UnknownRecord`. Both are `ValueError`s with a line to show."""
    reader = Reader(lines_of(io.BytesIO(data)))
    table = reader.table
    views = [_view(table)] * len(table.events)
    for _ in reader.actions():
        if len(views) < len(table.events):
            views += [_view(table)] * (len(table.events) - len(views))
    views += [_view(table)] * (len(table.events) - len(views))
    steps = tuple(Step(e, v, _hands(table, v)) for e, v in zip(table.events, views, strict=True))
    return Past(table.charter, summarise(table, table.stop("abandoned"), None), steps)


def _view(table: Table) -> View:
    board = table.board
    return View(
        me=None,
        hand=(),
        called=None,
        objective=None,
        phase=table.phase,
        seats=tuple(board.seats),
        meets=tuple(board.meets.values()),
        history=board.history,
        watering_hole=board.watering_hole,
        ending=table.result.ending if table.result else board.ending,
        options=board.options,
        now=0.0,
        called_at=(0.0,) * len(board.seats),
    )


def _hands(table: Table, view: View) -> tuple[tuple[Creature | None, ...], ...]:
    return tuple(
        tuple(
            audit.cards[slot][0] if (audit := table.audits.get(seat.number)) else None
            for slot in seat.hand
        )
        for seat in view.seats
    )
