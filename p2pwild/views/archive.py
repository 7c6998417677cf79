"""The records in a folder, by evening, and how each game came out."""

import errno
import math
import os
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from p2pwild.card_protocol.public import STANDARD, TableParts
from p2pwild.card_protocol.record import Reader
from p2pwild.card_protocol.record_lines import BadRecord
from p2pwild.i18n.note import Note
from p2pwild.lobby.match import Played
from p2pwild.node.match import played
from p2pwild.views.fame import HallOfFame, hall_of_fame
from p2pwild.views.replay import lines_of

PAGE_SIZE = 50
MAX_RECORD_BYTES = 64 * 1024 * 1024
MAX_FAME_RECORDS = 300
BETWEEN_EVENINGS_S = 6 * 3600  # with no game
_BY_ERRNO: dict[int | None, str] = {errno.ENOENT: "past.gone", errno.EFBIG: "past.too_big"}
_UNCHECKED = TableParts(STANDARD.schemes, verify=lambda *_: True)


class RecordListing(Struct, frozen=True):
    """One file in the list of past games."""

    file: str
    saved_at: float
    players: tuple[str, ...]
    evening: float  # when the first record of its evening was saved


def files(folder: Path) -> dict[str, float]:
    """When each record was saved, by its file's name, newest first."""
    found = []
    for path in folder.glob("*.jsonl"):
        with suppress(OSError):  # deleted meanwhile
            found.append((path.stat().st_mtime, path.name))
    return {name: at for at, name in sorted(found, reverse=True)}


def listing(folder: Path, skip: int = 0) -> list[RecordListing]:
    records, evenings = list(files(folder).items()), {}
    began = last = -math.inf
    for name, at in reversed(records):
        began, last = at if at - last > BETWEEN_EVENINGS_S else began, at
        evenings[name] = began
    page = records[skip : skip + PAGE_SIZE]
    return [RecordListing(name, at, _players(folder / name), evenings[name]) for name, at in page]


def read(record: Path) -> bytes:
    """Raises `OSError`, also for a file that is too big to be a record."""
    with record.open("rb") as file:
        data = file.read(MAX_RECORD_BYTES + 1)
    if len(data) > MAX_RECORD_BYTES:
        raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))
    return data


def _players(record: Path) -> tuple[str, ...]:
    """From the charter alone. A damaged record is still listed, and opening it says why."""
    try:
        with record.open("rb") as file:
            return tuple(player.name for player in Reader(lines_of(file)).table.charter.players)
    except (OSError, ValueError):
        return ()


class _Digest(NamedTuple):
    """What the lists need of one record."""

    outcome: tuple[Note, ...]
    played: Played | None = None  # if it counts for the hall of fame


def outcome(record: Path, saved_at: float) -> tuple[Note, ...]:
    """Who won, who left, and the scores."""
    return _digest(record, saved_at).outcome


def fame(folder: Path) -> HallOfFame:
    """It reads the latest records, which takes seconds the first time, so call it in a thread."""
    latest = islice(files(folder).items(), MAX_FAME_RECORDS)
    return hall_of_fame(filter(None, (_digest(folder / name, at).played for name, at in latest)))


@lru_cache(maxsize=MAX_FAME_RECORDS + 2 * PAGE_SIZE)
def _digest(record: Path, saved_at: float) -> _Digest:
    """It is for a list, so the log's signatures go unchecked."""
    try:
        with record.open("rb") as file:
            reader = Reader(lines_of(file), _UNCHECKED)
            result = reader.check()
    except (OSError, ValueError):
        return _Digest((Note("past.unreadable"),))
    names = [player.name for player in reader.table.charter.players]
    ranked = sorted(zip(result.scores, names, strict=True), key=lambda it: -it[0])
    notes = [
        Note(key, {"names": ", ".join(names[seat] for seat in seats)})
        for key, seats in (("past.won", result.winners), ("past.left", result.left))
        if seats
    ]
    scores = Note("past.scores", {"scores": ", ".join(f"{n} ({score})" for score, n in ranked)})
    counts = result.finished and reader.table.charter.table  # practice has no table
    return _Digest(
        (*([] if result.winners else [Note("past.no_winner")]), *notes, scores),
        played(reader.table) if counts else None,
    )


def trouble(error: OSError | ValueError) -> Note:
    """Why a record does not open, in a player's words. `p2pwild verify` has the particulars."""
    if isinstance(error, BadRecord):
        return Note(
            f"past.{'incomplete' if error.incomplete else 'bad'}", {"detail": str(error.line)}
        )
    if isinstance(error, OSError):
        return Note(_BY_ERRNO.get(error.errno, "past.no_access"))
    return Note("past.unknown")
