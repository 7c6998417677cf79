"""A peer's own folder: identity, settings, friends and journals. One process locks one profile."""

import os
import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from p2pwild.crypto.encoding import Bytes32, Malformed
from p2pwild.crypto.keys import Identity
from p2pwild.rules.charter import Colour
from p2pwild.storage.files import (
    StorageError,
    read_json,
    read_or_set_aside,
    remove_leftovers,
    set_aside,
    write_json,
)
from p2pwild.storage.friends import Friends

MAX_PROFILES = 64  # of each kind
CHOOSING_WAIT_S = 10.0
RUNNING_FILE = "running.json"

T = TypeVar("T")


class _IdentityFile(Struct):
    """The contents of `identity.json`."""

    secret: Bytes32
    format: int = 1


class Settings(Struct):
    """The contents of `settings.json`."""

    format: int = 1
    name: str = ""
    colour: Colour | None = None
    language: str | None = None
    port: int | None = None  # the last one, which a resumed game's peers know
    command: str | None = None  # the last that was run here, whose game it resumes unasked
    machine: str | None = None  # the id of one that was told to resume another's game


class Running(Struct):
    """The contents of `running.json`: where the peer that holds a profile shows its game."""

    name: str
    command: str
    origin: str = ""  # of its page; empty in a terminal
    key: str = ""
    format: int = 1


def default_home() -> Path:
    if home := os.environ.get("P2PWILD_HOME"):
        return Path(home).expanduser()
    import platformdirs

    return platformdirs.user_data_path("p2pwild", appauthor=False)


class Profile:
    """Owns the lock on one profile folder, and the identity, settings and friends in it."""

    def __init__(self, home: Path, kind: str, command: str, skip: Collection[Path] = ()) -> None:
        """Lock a profile of this kind: if it can, one with a game that `command` left open."""
        self.set_aside: list[Path] = []
        self.lost_identity: Path | None = None  # where a damaged one was set aside
        try:
            self.records = home / "records"
            self.records.mkdir(parents=True, exist_ok=True)
            # Choosing peeks at other profiles' locks, so only one process may choose at a time.
            with closing(_lock(home / "lock", CHOOSING_WAIT_S)):
                self.folder, self._lock = _choose(home / "profiles", kind, command, skip)
            self.journal = self.folder / f"{command}.journal"
            others = self.folder.glob("*.journal") if kind != "bot" else ()
            latest = max(others, key=lambda path: path.stat().st_mtime, default=self.journal)
            self.unfinished = self.journal if self.journal.exists() else latest
            (self.folder / RUNNING_FILE).unlink(missing_ok=True)
            remove_leftovers(self.folder, "*")
            remove_leftovers(self.records, f"*-{self.folder.name}.jsonl")
            self.identity = self._identity()
            self.settings = self.read("settings.json", Settings) or Settings()
            self.friends = self.read("friends.json", Friends) or Friends()
        except (OSError, sqlite3.Error) as error:
            advice = "Free some space, or set P2PWILD_HOME to another folder."
            raise StorageError(f"cannot use {home}: {error}. {advice}") from None

    def read(self, name: str, kind: type[T]) -> T | None:
        """One of this profile's files. A damaged one is set aside."""
        return read_or_set_aside(self.folder / name, kind, self.set_aside)

    def save(self, write: Callable[[Path, object], None] = write_json) -> None:
        write(self.folder / "settings.json", self.settings)
        if self.friends.names:
            write(self.folder / "friends.json", self.friends)

    def renew_identity(self) -> None:
        """For the next peer that opens this profile."""
        try:
            write_json(self.folder / "identity.json", _IdentityFile(os.urandom(32)))
        except OSError as error:
            raise StorageError(f"cannot write a new key in {self.folder}: {error}") from None

    def close(self) -> None:
        with suppress(OSError):
            (self.folder / RUNNING_FILE).unlink(missing_ok=True)
        self._lock.close()

    def _identity(self) -> Identity:
        path, stored = self.folder / "identity.json", None
        try:
            stored = read_json(path, _IdentityFile)
        except Malformed:
            self.lost_identity = set_aside(path)
        if stored is None:
            stored = _IdentityFile(os.urandom(32))
            write_json(path, stored)
        return Identity(stored.secret)


def running_players(home: Path) -> dict[Path, Running | None]:
    """The folders of the people's peers that are running, with None for one that is starting."""
    found = {}
    with suppress(OSError, sqlite3.Error), closing(_lock(home / "lock", CHOOSING_WAIT_S)):
        for folder in sorted(home.glob("profiles/player-*")):
            if lock := _try_lock(folder):
                lock.close()
            else:
                found[folder] = _peek(folder / RUNNING_FILE, Running)
    return found


def _lock(path: Path, wait_s: float) -> sqlite3.Connection:
    """SQLite's lock works on every system, and dies with its process."""
    connection = sqlite3.connect(path, timeout=wait_s, isolation_level=None)
    try:
        connection.execute("PRAGMA journal_mode=OFF")
        connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _try_lock(folder: Path) -> sqlite3.Connection | None:
    try:
        return _lock(folder / "lock", 0)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
    return None


def _peek(path: Path, kind: type[T]) -> T | None:
    """At a file of a profile that is not this process's to mend."""
    with suppress(OSError, Malformed):
        return read_json(path, kind)
    return None


def _choose(
    root: Path, kind: str, command: str, skip: Collection[Path]
) -> tuple[Path, sqlite3.Connection]:
    def rank(folder: Path) -> tuple[bool, bool, bool]:
        """A person is offered any unfinished game. A bot leaves a killed bot's seat alone."""
        journals = {path.stem for path in folder.glob("*.journal")}
        if kind == "bot":
            return command not in journals, bool(journals), False
        last = (_peek(folder / "settings.json", Settings) or Settings()).command
        return command not in journals, not journals, last != command

    folders = (root / f"{kind}-{number}" for number in range(1, MAX_PROFILES + 1))
    for folder in sorted((folder for folder in folders if folder not in skip), key=rank):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if lock := _try_lock(folder):
            return folder, lock
    raise StorageError(f"{MAX_PROFILES} copies of p2pwild are running here already")
