"""The journal: all that a peer needs to take its seat back, synced before it is acted on.

SQLite keeps it whole through a crash, but not through damage, and a journal that had silently lost
its tail would let its peer vote twice. So rows are chained by hash, and a small mark file beside
the journal counts them.
"""

import hashlib
import re
import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

import msgspec
from msgspec import Struct

from p2pwild.bots.catalogue import STRATEGIES, BotSettings
from p2pwild.bots.difficulty import Difficulty
from p2pwild.consensus.messages import Entry
from p2pwild.crypto.encoding import Bytes32, Malformed, decode, encode
from p2pwild.rules.charter import SignedCharter
from p2pwild.storage.files import StorageError, set_aside
from p2pwild.storage.machine import Machine, this_machine

JOURNAL_FORMAT = 2


class _Start(Struct, tag="start"):
    """The first row: all that is fixed when a game begins."""

    charter: SignedCharter
    seed: Bytes32
    bots: dict[str, BotSettings] = {}  # by player id
    machine: Machine | None = None  # format 1 does not say


class Addresses(Struct, tag="addresses"):
    """Where one of the game's peers could last be reached."""

    key: Bytes32
    addresses: tuple[str, ...]


_ROW: msgspec.json.Decoder[list[_Start | Addresses | Entry]] = msgspec.json.Decoder(
    list[_Start | Addresses | Entry]
)


class Saved(NamedTuple):
    """An unfinished game, as read back."""

    charter: SignedCharter
    seed: bytes
    bots: dict[str, BotSettings]
    entries: list[Entry]
    addresses: dict[bytes, tuple[str, ...]]
    machine: Machine | None


class DamagedJournal(Exception):
    """Its one argument is the path under which the journal has been set aside."""


class Journal:
    """Owns the open database and mark file of one game. One thread at a time may use it."""

    def __init__(self, path: Path, synced: bool = True) -> None:
        self._path = path
        self._synced = synced
        self._mark_path = path.with_suffix(".mark")
        self._open: tuple[sqlite3.Connection, BinaryIO] | None = None
        self._rows = 0
        self._chain = b""
        self._error = StorageError("the journal is closed")

    def load(self) -> Saved | None:
        """The unfinished game, if there is one. Appending then continues it."""
        if not self._path.exists():
            return None
        try:
            saved = self._read()
        except (sqlite3.DatabaseError, Malformed) as error:
            self.close()
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
                raise self._failed(error) from None
            raise DamagedJournal(self.set_aside()) from None
        except OSError as error:
            raise self._failed(error) from None
        if saved is None:
            self.delete()
        return saved

    def begin(self, charter: SignedCharter, seed: bytes, bots: Mapping[str, BotSettings]) -> None:
        self.delete()
        try:
            database = self._connect()
            database.execute("BEGIN")
            database.execute(f"PRAGMA user_version={JOURNAL_FORMAT}")
            database.execute("CREATE TABLE turns (entries BLOB NOT NULL, chain BLOB NOT NULL)")
            database.execute("COMMIT")
        except (sqlite3.Error, OSError) as error:
            raise self._failed(error) from None
        self.append([_Start(charter, seed, dict(bots), this_machine())])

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
            # Not synced: after a power cut it may count too few rows, but never too many.
            mark.seek(0)
            mark.write(b"%010d" % self._rows)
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
        self.close()
        self._rows, self._chain = 0, b""
        try:
            for path in self._files():
                path.unlink(missing_ok=True)
        except OSError as error:
            raise self._failed(error) from None

    def _files(self) -> list[Path]:
        return [self._path, self._path.with_name(f"{self._path.name}-wal"), self._mark_path]

    def _connect(self) -> sqlite3.Connection:
        self._mark_path.touch()
        database = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
        self._open = (database, self._mark_path.open("r+b", buffering=0))
        database.execute("PRAGMA locking_mode=EXCLUSIVE")
        database.execute("PRAGMA journal_mode=WAL")
        database.execute(f"PRAGMA synchronous={'FULL' if self._synced else 'OFF'}")
        database.execute("PRAGMA fullfsync=ON")  # or macOS leaves it in the drive's cache
        # A short log is soon written over in place, which syncs faster than a file that grows.
        database.execute("PRAGMA wal_autocheckpoint=128")
        database.execute("PRAGMA cache_size=-256")
        return database

    def _read(self) -> Saved | None:
        mark = self._mark_path.read_bytes()[:10] if self._mark_path.exists() else None
        database = self._connect()
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > JOURNAL_FORMAT:
            self.close()
            raise StorageError(
                f"{self._path} was written by a newer p2pwild. Upgrade to resume it."
            )
        items: list[_Start | Addresses | Entry] = []
        for data, chain in (
            database.execute("SELECT * FROM turns ORDER BY rowid") if version else ()
        ):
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
        addresses = {it.key: it.addresses for it in items if isinstance(it, Addresses)}
        entries = [it for it in items if not isinstance(it, _Start | Addresses)]
        bots = _bots_of_format_1(start.charter) if version == 1 else start.bots
        return Saved(start.charter, start.seed, bots, entries, addresses, start.machine)

    def _failed(self, error: Exception) -> StorageError:
        self.close()
        self._error = StorageError(
            f"cannot write the journal {self._path}: {error}. Nothing was sent that a restart "
            "could contradict. Free some space and run the same command to take your seat back."
        )
        return self._error


def _bots_of_format_1(signed: SignedCharter) -> dict[str, BotSettings]:
    """Format 1 packed a bot's settings into its id, as in `bot-hard-any-1`."""
    strategies = "|".join((*STRATEGIES, "any"))
    ids = (
        re.fullmatch(rf"bot-(easy|normal|hard)-({strategies})-\d+", p.id)
        for p in signed.charter.players
    )
    return {
        it[0]: BotSettings(None if it[2] == "any" else it[2], cast(Difficulty, it[1]))
        for it in filter(None, ids)
    }
