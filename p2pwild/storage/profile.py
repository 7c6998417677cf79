"""A peer's own folder: identity, settings, friends and journals. One process locks one profile."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from p2pwild.crypto.encoding import Bytes32, Malformed
from p2pwild.crypto.keys import Identity
from p2pwild.rules.charter import Colour
from p2pwild.storage.files import StorageError, read_json, read_or_set_aside, write_json
from p2pwild.storage.friends import Friends

MAX_PROFILES = 64  # of each kind
CHOOSING_WAIT_S = 10.0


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
    port: int | None = None  # tried first, so that peers who knew the old address find it again


def default_home() -> Path:
    if home := os.environ.get("P2PWILD_HOME"):
        return Path(home).expanduser()
    import platformdirs

    return platformdirs.user_data_path("p2pwild", appauthor=False)


class Profile:
    """Owns the lock on one profile folder, and the identity, settings and friends in it."""

    def __init__(self, home: Path, kind: str, command: str) -> None:
        """Lock a profile of this kind: if it can, one with a game that `command` left open."""
        try:
            self.records = home / "records"
            self.records.mkdir(parents=True, exist_ok=True)
            # Choosing peeks at other profiles' locks, so only one process may choose at a time.
            with closing(_lock(home / "lock", CHOOSING_WAIT_S)):
                self.folder, self._lock = _choose(home / "profiles", kind, command)
            self.journal = self.folder / f"{command}.journal"
            self.identity = self._identity()
            self.set_aside: list[Path] = []
            self.settings = read_or_set_aside(
                self.folder / "settings.json", Settings, self.set_aside
            )
            self.friends = read_or_set_aside(self.folder / "friends.json", Friends, self.set_aside)
        except (OSError, sqlite3.Error) as error:
            advice = "Free some space, or set P2PWILD_HOME to another folder."
            raise StorageError(f"cannot use {home}: {error}. {advice}") from None

    def save(self) -> None:
        write_json(self.folder / "settings.json", self.settings)
        if self.friends.names:
            write_json(self.folder / "friends.json", self.friends)

    def close(self) -> None:
        self._lock.close()

    def _identity(self) -> Identity:
        path = self.folder / "identity.json"
        try:
            stored = read_json(path, _IdentityFile)
        except Malformed as error:
            advice = "Restore it, or delete it to play under a new key."
            raise StorageError(f"{path} is damaged ({error}). {advice}") from None
        if stored is None:
            stored = _IdentityFile(os.urandom(32))
            write_json(path, stored)
        return Identity(stored.secret)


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


def _choose(root: Path, kind: str, command: str) -> tuple[Path, sqlite3.Connection]:
    folders = [root / f"{kind}-{number}" for number in range(1, MAX_PROFILES + 1)]
    existing = [folder for folder in folders if folder.is_dir()]
    mine = [folder for folder in existing if (folder / f"{command}.journal").exists()]
    # A person keeps their key whatever the command. A bot leaves a killed bot's seat alone.
    spoken_for = [f for f in existing if kind == "bot" and any(f.glob("*.journal"))]
    for folder in (*mine, *(f for f in folders if f not in spoken_for), *spoken_for):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            return folder, _lock(folder / "lock", 0)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
    raise StorageError(f"{MAX_PROFILES} copies of p2pwild are running here already")
