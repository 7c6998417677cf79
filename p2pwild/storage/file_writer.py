"""Saves small files in a thread, so that their syncs hold up neither drawing nor reading."""

from collections.abc import Callable
from pathlib import Path

from p2pwild.storage.files import as_json, replace_file
from p2pwild.storage.syncer import Syncer


class FileWriter:
    """Owns the contents that have yet to be written: the latest of each file, and no more."""

    def __init__(self, on_error: Callable[[Path, OSError], None]) -> None:
        """`on_error` is called in the thread."""
        self._on_error = on_error
        self._unwritten: dict[Path, bytes] = {}
        self._syncer: Syncer[None] = Syncer(lambda _: self._write_all(), lambda: None)

    def write(self, path: Path, value: object) -> None:
        self._unwritten[path] = as_json(value)
        self._syncer.start([])

    def wait(self) -> None:
        self._syncer.wait()

    def close(self) -> None:
        self.wait()
        self._syncer.close()

    def _write_all(self) -> None:
        for path in list(self._unwritten):
            try:
                replace_file(path, [self._unwritten.pop(path)])
            except OSError as error:
                self._on_error(path, error)
