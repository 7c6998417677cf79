"""The journal: all that a peer needs to take its seat back, synced before it is acted on.

SQLite keeps it whole through a crash, but not through damage, and a journal that had silently lost
its tail would let its peer vote twice. So rows are chained by hash, and a small mark file beside
the journal counts them.
"""

import errno
import hashlib
import logging
import os
import sqlite3
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec
from msgspec import Struct

from p2pwild.bots.catalogue import BotSettings
from p2pwild.consensus.messages import Entry
from p2pwild.crypto.encoding import Bytes32, Malformed, decode, encode
from p2pwild.node.effects import Addresses, BeginJournal
from p2pwild.rules.charter import Charter, SignedCharter
from p2pwild.storage.causes import explain
from p2pwild.storage.files import StorageError, patiently, set_aside
from p2pwild.storage.machine import Machine, this_machine

JOURNAL_FORMAT = 2

_ALL_ROWS = "SELECT * FROM turns ORDER BY rowid"
_DAMAGE = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_ERRNOS = {
    sqlite3.SQLITE_FULL: errno.ENOSPC,
    sqlite3.SQLITE_BUSY: errno.EBUSY,
    sqlite3.SQLITE_IOERR_LOCK: errno.ENOLCK,
    sqlite3.SQLITE_IOERR_RDLOCK: errno.ENOLCK,
}

_log = logging.getLogger(__name__)


class _Start(Struct, tag="start"):
    """The first row: all that is fixed when a game begins."""

    charter: SignedCharter
    seed: Bytes32
    bots: dict[str, BotSettings] = {}  # by player id; format 1 has none
    machine: Machine | None = None  # format 1 does not say


_ROW: msgspec.json.Decoder[list[_Start | Addresses | Entry]] = msgspec.json.Decoder(
    list[_Start | Addresses | Entry]
)


class Saved(NamedTuple):
    """An unfinished game, as read back."""

    start: BeginJournal
    entries: list[Entry | Addresses]
    machine: Machine | None

    @property
    def charter(self) -> Charter:
        return self.start.charter.charter

    @property
    def addresses(self) -> dict[bytes, tuple[str, ...]]:
        return {it.key: it.addresses for it in self.entries if isinstance(it, Addresses)}


class DamagedJournal(Exception):
    """Its one argument is the path under which the journal has been set aside."""


class Journal:
    """Owns the open database and mark file of one game. One thread at a time may use it."""

    def __init__(self, path: Path, synced: bool = True) -> None:
        self._path = path
        self._synced = synced
        self._open: tuple[sqlite3.Connection, BinaryIO] | None = None
        self._rows = 0
        self._chain = b""
        self._error = StorageError("the journal is closed")

    @property
    def is_lost(self) -> bool:
        """Whether one of its files has been deleted while it is open."""
        return self._open is not None and not all(map(os.path.exists, self._files()))

    @property
    def _mark_path(self) -> Path:
        return self._path.with_suffix(".mark")

    def load(self) -> Saved | None:
        """The unfinished game, if there is one. Appending then continues it."""
        if not self._path.exists():
            return None
        try:
            saved = self._read()
        except (sqlite3.DatabaseError, Malformed) as error:
            self.close()
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF not in _DAMAGE:
                raise self._failed(error) from None
            raise DamagedJournal(self.set_aside()) from None
        except OSError as error:
            raise self._failed(error) from None
        if saved is None:
            self.delete()
        return saved

    def begin(self, start: BeginJournal) -> None:
        self._create(JOURNAL_FORMAT, [])
        self.append([_Start(start.charter, start.seed, dict(start.bots), this_machine())])

    def write_again(self, folder: Path) -> None:
        """After its files were deleted. Their rows can be read for as long as they are open."""
        self._path = folder / self._path.name
        if self._open is None:
            return
        database, _ = self._open
        try:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            rows = database.execute(_ALL_ROWS).fetchall()
        except sqlite3.Error as error:
            raise self._failed(error) from None
        self._create(version, rows)

    def append(self, entries: Sequence[_Start | Addresses | Entry]) -> None:
        """One row and one sync, however many entries."""
        if self._open is None:
            raise self._error
        database, mark = self._open
        data = encode(entries)
        chain = hashlib.sha256(self._chain + data).digest()
        try:
            database.execute("INSERT INTO turns VALUES (?, ?)", (data, chain))
            self._rows, self._chain = self._rows + 1, chain
            _count(mark, self._rows)
        except (sqlite3.Error, OSError) as error:
            raise self._failed(error) from None

    def close(self) -> None:
        for handle in self._open or ():
            handle.close()
        self._open = None

    def set_aside(self) -> Path:
        self.close()
        try:
            kept = [set_aside(path) for path in self._files() if path.exists()]
        except OSError as error:
            raise self._failed(error) from None
        return kept[0]

    def delete(self) -> None:
        """One that stays is as if its peer had been killed just now, and stops nothing."""
        self.close()
        self._rows, self._chain = 0, b""
        try:
            for path in self._files():
                patiently(partial(path.unlink, missing_ok=True))
        except OSError as error:
            _log.warning("could not delete %s: %s", self._path, error.strerror)

    def _files(self) -> list[Path]:
        return [self._path, self._path.with_name(f"{self._path.name}-wal"), self._mark_path]

    def _create(self, version: int, rows: list[tuple[bytes, bytes]]) -> None:
        """In one transaction, so that a crash leaves all of the rows or none."""
        self.delete()
        try:
            database, mark = self._connect()
            _count(mark, 0)
            database.execute("BEGIN")
            database.execute(f"PRAGMA user_version={version}")
            database.execute("DROP TABLE IF EXISTS turns")  # of one that could not be deleted
            database.execute("CREATE TABLE turns (entries BLOB NOT NULL, chain BLOB NOT NULL)")
            database.executemany("INSERT INTO turns VALUES (?, ?)", rows)
            database.execute("COMMIT")
            _count(mark, len(rows))
        except (sqlite3.Error, OSError) as error:
            raise self._failed(error) from None
        self._rows, self._chain = len(rows), rows[-1][1] if rows else b""

    def _connect(self) -> tuple[sqlite3.Connection, BinaryIO]:
        for path in self._mark_path, self._path:  # SQLite does not say why a file will not open
            patiently(partial(path.open, "ab")).close()
        mark = patiently(lambda: self._mark_path.open("r+b", buffering=0))
        database = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
        self._open = (database, mark)
        database.execute("PRAGMA locking_mode=EXCLUSIVE")
        database.execute("PRAGMA journal_mode=WAL")
        database.execute(f"PRAGMA synchronous={'FULL' if self._synced else 'OFF'}")
        database.execute("PRAGMA fullfsync=ON")  # or macOS leaves it in the drive's cache
        # A short log is soon written over in place, which syncs faster than a file that grows.
        database.execute("PRAGMA wal_autocheckpoint=128")
        database.execute("PRAGMA cache_size=-256")
        return self._open

    def _read(self) -> Saved | None:
        mark = patiently(self._mark_path.read_bytes)[:10] if self._mark_path.exists() else None
        database, _ = self._connect()
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > JOURNAL_FORMAT:
            self.close()
            raise StorageError(
                f"{self._path} was written by a newer p2pwild. Upgrade to resume it."
            )
        items: list[_Start | Addresses | Entry] = []
        for data, chain in database.execute(_ALL_ROWS) if version else ():
            if not isinstance(data, bytes) or hashlib.sha256(self._chain + data).digest() != chain:
                raise Malformed("a row does not match its hash")
            self._rows, self._chain = self._rows + 1, chain
            items += decode(_ROW, data)
        counted = (mark or b"").strip(b"\0") or b"0"
        if (mark is None and items) or not counted.isdigit() or int(counted) > self._rows:
            raise Malformed("rows are missing")
        if not items:
            return None  # it was killed before it had said anything
        start = items[0]
        if not isinstance(start, _Start):
            raise Malformed("the charter is missing")
        entries = [it for it in items if not isinstance(it, _Start)]
        return Saved(BeginJournal(start.charter, start.seed, start.bots), entries, start.machine)

    def _failed(self, error: Exception) -> StorageError:
        cause = error if isinstance(error, OSError) else self._cause_of(error)
        self.close()
        self._error = StorageError(
            f"cannot write the journal {self._path}: {explain(cause)} Nothing was sent that a "
            "restart could contradict, so run the same command to take your seat back."
        )
        return self._error

    def _cause_of(self, error: Exception) -> OSError:
        """To SQLite a quota or a read-only disk is an "I/O error", so a like write is tried."""
        code = getattr(error, "sqlite_errorcode", 0)
        if code in _ERRNOS:
            return OSError(_ERRNOS[code], str(error))
        try:
            with tempfile.TemporaryFile(dir=self._path.parent, buffering=0) as trial:
                trial.seek(
                    max((it.stat().st_size for it in self._files() if it.exists()), default=0)
                )
                trial.write(b"\0")
                os.fsync(trial.fileno())
        except OSError as cause:
            return cause
        return OSError(errno.EIO if code & 0xFF == sqlite3.SQLITE_IOERR else None, str(error))


def _count(mark: BinaryIO, rows: int) -> None:
    """Not synced: after a power cut it may count too few rows, but never too many."""
    mark.seek(0)
    mark.write(b"%010d" % rows)
