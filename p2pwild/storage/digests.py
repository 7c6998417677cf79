"""What has been worked out from a file, kept in a folder beside it until the file changes."""

import threading
from collections.abc import Callable, Container
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from p2pwild import __version__
from p2pwild.crypto.encoding import Malformed, decode
from p2pwild.storage.files import MAX_SMALL_FILE_BYTES

FOLDER = ".digests"

T = TypeVar("T")


class _Stored(Struct, Generic[T]):
    """The contents of a digest's file."""

    stamp: str
    digest: T


class Digests(Generic[T]):
    """Owns the digests of one kind. Any thread may ask.

    A digest can always be made again. So none is synced, and one that cannot be read or written
    costs only time.
    """

    def __init__(self, kind: type[T], make: Callable[[Path], T], in_memory: int) -> None:
        self._decoder = msgspec.json.Decoder(_Stored[kind])  # type: ignore[valid-type]
        self._make = make
        self._making = threading.Lock()  # or two threads would make the same one
        self._remembered = lru_cache(in_memory)(self._read_or_make)

    def of(self, file: Path) -> T:
        """Raises `OSError` if the file cannot be read."""
        return self._remembered(file, _stamp(file))

    def known(self, file: Path) -> T | None:
        """Only if it has been made before. Raises as `of` does."""
        return self._read(file, _stamp(file))

    def _read(self, file: Path, stamp: str) -> T | None:
        with suppress(OSError, Malformed), _place(file).open("rb") as kept:
            stored: _Stored[T] = decode(self._decoder, kept.read(MAX_SMALL_FILE_BYTES))
            return stored.digest if stored.stamp == stamp else None
        return None

    def _read_or_make(self, file: Path, stamp: str) -> T:
        with self._making:
            digest = self._read(file, stamp)
            if digest is None:
                digest = self._make(file)
                with suppress(OSError):
                    _place(file).parent.mkdir(exist_ok=True)
                    _place(file).write_bytes(msgspec.json.encode(_Stored(stamp, digest)))
            return digest


def forget_all_but(folder: Path, names: Container[str]) -> None:
    for path in folder.glob(f"{FOLDER}/*.json"):
        if path.stem not in names:
            with suppress(OSError):
                path.unlink()


def _place(file: Path) -> Path:
    return file.parent / FOLDER / f"{file.name}.json"


def _stamp(file: Path) -> str:
    """It has the version too, since another p2pwild may make more of the same file."""
    it = file.stat()
    return f"{__version__} {it.st_size} {it.st_mtime_ns} {it.st_ctime_ns}"
