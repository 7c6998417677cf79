"""`guests.json`: what lets guests find their seats again when a killed peer resumes its game."""

import logging
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from p2pwild.storage.files import read_or_set_aside, write_json

FILE = "guests.json"

log = logging.getLogger(__name__)


class SavedGuests(Struct):
    """The file's contents. One with no `format` is of format 1."""

    format: int = 1
    port: Annotated[int, Meta(ge=0, lt=2**16)] = 0  # where the guests' pages will look
    players: dict[str, str] = {}  # player ids, by the hash of each guest's key


def load_guests(folder: Path) -> SavedGuests:
    """Nobody, if the file is missing or unreadable. A damaged one is set aside."""
    try:
        return read_or_set_aside(folder / FILE, SavedGuests, [])
    except OSError as error:
        log.warning("guests cannot have their seats back: %s", error)
        return SavedGuests()


def save_guests(folder: Path, saved: SavedGuests) -> None:
    """A full disk must not stop a game, so a failure is only logged."""
    try:
        write_json(folder / FILE, saved)
    except OSError as error:
        log.warning("guests will lose their seats if p2pwild restarts: %s", error)
