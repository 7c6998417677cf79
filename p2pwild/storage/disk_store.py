"""Where a live peer's games go: the journal while they run, and a record when they end."""

import logging
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from p2pwild.bots.catalogue import BotSettings
from p2pwild.consensus.genesis import game_id
from p2pwild.consensus.messages import Entry
from p2pwild.i18n.note import Note
from p2pwild.rules.charter import Player, SignedCharter
from p2pwild.storage.files import StorageError, replace_file
from p2pwild.storage.journal import Addresses, DamagedJournal, Journal, Saved
from p2pwild.storage.profile import Profile

MAX_ADDRESS_CHANGES = 100  # journalled for one peer in one game

_log = logging.getLogger(__name__)


class DiskStore:
    """A node's `Store` on disk. Owns the journal, and the notes on what could not be saved."""

    def __init__(self, profile: Profile, also_record: Path | None, synced: bool = True) -> None:
        self.record: Path | None = None  # the last game's
        self.notes = [Note("note.file_damaged", {"path": str(p)}) for p in profile.set_aside]
        self.profile = profile
        self._last_record = Path()  # kept into the next game, unlike `record`
        self._also_record = also_record
        self._journal = Journal(profile.journal, synced)
        self._game = b""
        self._unsynced: list[Entry | Addresses] = []
        self._addresses: dict[bytes, tuple[str, ...]] = {}
        self._address_changes: Counter[bytes] = Counter()

    def load(self) -> Saved | None:
        try:
            saved = self._journal.load()
        except DamagedJournal as damaged:
            self.notes.append(Note("note.journal_damaged", {"path": str(damaged)}))
            return None
        if saved:
            self._game, self._addresses = game_id(saved.charter.charter), dict(saved.addresses)
        return saved

    def begin(self, signed: SignedCharter, seed: bytes, bots: Mapping[str, BotSettings]) -> None:
        self._game, self._addresses = game_id(signed.charter), {}
        self._address_changes.clear()
        self.record = None
        self.notes.clear()
        self._journal.begin(signed, seed, bots)

    def append(self, entries: Sequence[Entry]) -> None:
        self._unsynced += entries

    def sync(self) -> None:
        if self._unsynced:
            self._journal.append(self._unsynced)
            self._unsynced.clear()

    def keep_addresses(self, addresses: Mapping[bytes, tuple[str, ...]]) -> None:
        for key, now in addresses.items():
            if now != self._addresses.get(key) and self._address_changes[key] < MAX_ADDRESS_CHANGES:
                self._address_changes[key] += 1
                self._addresses[key] = now
                self._unsynced.append(Addresses(key, now))

    def finish(self, record: Iterable[bytes] | None) -> None:
        if record is not None:
            name = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{self._game.hex()[:8]}"
            path = self.profile.records / f"{name}-{self.profile.folder.name}.jsonl"
            try:
                self._write_record(path, list(record))
            except OSError as error:
                raise StorageError(
                    f"cannot write the record {path}: {error.strerror}. The journal still holds "
                    "the game: free some space and run the same command."
                ) from None
            self.record = self._last_record = path
        self._journal.delete()

    def rewrite_record(self, record: Iterable[bytes]) -> None:
        try:
            self._write_record(self._last_record, list(record))
        except OSError as error:
            self.not_saved(self._last_record, error)

    def _write_record(self, path: Path, lines: list[bytes]) -> None:
        replace_file(path, lines)
        if self._also_record:
            try:
                with self._also_record.open("wb") as file:  # may be a pipe or a device
                    file.writelines(lines)
            except OSError as error:
                self.not_saved(self._also_record, error)

    def keep_friends(self, owners: Iterable[tuple[bytes, Player]]) -> None:
        for key, owner in owners:
            self.profile.friends.remember(key, owner)
        if self.profile.friends.names:
            self.save_profile()

    def save_profile(self) -> None:
        try:
            self.profile.save()
        except OSError as error:
            self.not_saved(self.profile.folder, error)

    def not_saved(self, path: Path, error: OSError) -> None:
        _log.warning("could not save %s: %s", path, error.strerror)
        self.notes = [Note("note.not_saved", {"what": str(path), "why": str(error.strerror)})]

    def close(self) -> None:
        self._journal.close()
