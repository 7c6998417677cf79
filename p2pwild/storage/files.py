"""Small files that must never be half written, and never silently lost."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TypeVar

import msgspec

from p2pwild.crypto.encoding import Malformed, decode
from p2pwild.errors import Failure
from p2pwild.rules.text import encoding_of

MAX_SMALL_FILE_BYTES = 4 * 1024 * 1024

T = TypeVar("T")


class StorageError(Failure):
    """A folder or file that this peer needs cannot be used. The message says what to do."""


def replace_file(path: Path, chunks: Iterable[bytes]) -> None:
    temporary = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        with temporary.open("wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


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
        with path.open("rb") as file:
            data = file.read(MAX_SMALL_FILE_BYTES)
    except FileNotFoundError:
        return None
    return decode(msgspec.json.Decoder(kind), data.decode(encoding_of(data), "replace"))


def set_aside(path: Path) -> Path:
    """Rename a damaged file, so that nothing writes over it."""
    names = (path.with_name(f"{path.name}.damaged-{n}") for n in count(1))
    return path.replace(next(name for name in names if not name.exists()))


def read_or_set_aside(path: Path, kind: type[T], set_aside_as: list[Path]) -> T | None:
    """None if there is no such file, or no longer."""
    try:
        return read_json(path, kind)
    except (Malformed, IsADirectoryError, PermissionError):
        set_aside_as.append(set_aside(path))
        return None
