"""Small files that must never be half written, and never silently lost."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TypeVar

import msgspec

from p2pwild.crypto.encoding import Malformed, decode
from p2pwild.errors import Failure
from p2pwild.rules.text import text_of

MAX_SMALL_FILE_BYTES = 4 * 1024 * 1024
HELD_FILE_PAUSES_S = (0.02, 0.04, 0.08, 0.16, 0.3, 0.4)

T = TypeVar("T")


class StorageError(Failure):
    """A folder or file that this peer needs cannot be used. The message says what to do."""


def patiently(act: Callable[[], T]) -> T:
    """An antivirus program holds a new file for a moment, and Windows then denies access to it."""
    for pause in HELD_FILE_PAUSES_S:
        try:
            return act()
        except PermissionError:
            time.sleep(pause)
    return act()


def replace_file(path: Path, chunks: Iterable[bytes]) -> None:
    temporary = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        with temporary.open("wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        patiently(lambda: temporary.replace(path))
    finally:
        with suppress(OSError):  # which would hide the first error
            temporary.unlink()


def remove_leftovers(folder: Path, pattern: str) -> None:
    """The temporary files of a `replace_file` that was killed. Nobody else may be writing them."""
    for path in folder.glob(f"{pattern}.*.tmp"):
        with suppress(OSError):
            path.unlink()


def as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def write_json(path: Path, value: object) -> None:
    replace_file(path, [as_json(value)])


def read_json(path: Path, kind: type[T]) -> T | None:
    """None if there is no such file. Raises `Malformed` if it cannot be understood."""
    try:
        with patiently(lambda: path.open("rb")) as file:
            data = file.read(MAX_SMALL_FILE_BYTES)
    except FileNotFoundError:
        return None
    decoder = msgspec.json.Decoder(kind)
    try:
        return decode(decoder, data)  # what p2pwild wrote itself is not left to a guess
    except Malformed:
        return decode(decoder, text_of(data))


def set_aside(path: Path) -> Path:
    """Rename a damaged file, so that nothing writes over it."""
    names = (path.with_name(f"{path.name}.damaged-{n}") for n in count(1))
    free = next(name for name in names if not name.exists())
    return patiently(lambda: path.replace(free))


def read_or_set_aside(path: Path, kind: type[T], set_aside_as: list[Path]) -> T | None:
    """None if there is no such file, or no longer."""
    try:
        return read_json(path, kind)
    except (Malformed, IsADirectoryError, PermissionError):
        set_aside_as.append(set_aside(path))
        return None
