"""The records in a folder, and how each game came out."""

import errno
import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from p2pwild.card_protocol.public import STANDARD, TableParts
from p2pwild.card_protocol.record import Reader
from p2pwild.i18n.note import Note
from p2pwild.views.replay import lines_of

PAGE_SIZE = 50
MAX_RECORD_BYTES = 64 * 1024 * 1024
_UNCHECKED = TableParts(STANDARD.schemes, verify=lambda *_: True)


class RecordListing(Struct, frozen=True):
    """One file in the list of past games."""

    file: str
    saved_at: float
    players: tuple[str, ...]


def files(folder: Path) -> dict[str, float]:
    """When each record was saved, by its file's name, newest first."""
    found = []
    for path in folder.glob("*.jsonl"):
        with suppress(OSError):  # deleted meanwhile
            found.append((path.stat().st_mtime, path.name))
    return {name: at for at, name in sorted(found, reverse=True)}


def listing(folder: Path, skip: int = 0) -> list[RecordListing]:
    page = list(files(folder).items())[skip : skip + PAGE_SIZE]
    return [RecordListing(name, at, _players(folder / name)) for name, at in page]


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


@lru_cache(maxsize=4 * PAGE_SIZE)
def outcome(record: Path, saved_at: float) -> tuple[Note, ...]:
    """Who won, who left, and the scores. It is for a list, so the log's signatures go unchecked."""
    try:
        with record.open("rb") as file:
            reader = Reader(lines_of(file), _UNCHECKED)
            result = reader.check()
    except (OSError, ValueError):
        return (Note("past.unreadable"),)
    names = [player.name for player in reader.table.charter.players]
    ranked = sorted(zip(result.scores, names, strict=True), key=lambda it: -it[0])
    notes = [
        Note(key, {"names": ", ".join(names[seat] for seat in seats)})
        for key, seats in (("past.won", result.winners), ("past.left", result.left))
        if seats
    ]
    scores = Note("past.scores", {"scores": ", ".join(f"{n} ({score})" for score, n in ranked)})
    return (*([] if result.winners else [Note("past.no_winner")]), *notes, scores)
