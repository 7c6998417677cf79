"""Where a live peer's things go: a game's journal and then its record, and the evening."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Generic, Literal, TypeVar

from msgspec import Struct

from p2pwild.bots.catalogue import BotSettings
from p2pwild.card_protocol.record import Reader
from p2pwild.card_protocol.record_lines import MAX_LINE_CHARS
from p2pwild.consensus.genesis import game_id
from p2pwild.consensus.messages import Entry
from p2pwild.i18n.note import Note
from p2pwild.rules.charter import Player, SignedCharter
from p2pwild.storage.causes import explain
from p2pwild.storage.file_writer import FileWriter
from p2pwild.storage.files import StorageError, replace_file
from p2pwild.storage.journal import Addresses, DamagedJournal, Journal, Saved
from p2pwild.storage.moment import Moment
from p2pwild.storage.profile import Profile
from p2pwild.storage.syncer import Syncer

MAX_ADDRESS_CHANGES = 100  # journalled for one peer in one game
EVENING_ENDS_AFTER_S = 12 * 3600  # in which nothing about it has changed
EVENING_FILE = "evening.json"

T = TypeVar("T")

_log = logging.getLogger(__name__)


class _EveningFile(Struct, Generic[T]):
    """The contents of `evening.json`."""

    format: Literal[1, 2]  # 2 adds the room and the match
    saved_at: float
    evening: T
    boot: str = ""  # with `saved_at` and `uptime`, the `Moment` of its last change
    uptime: float = 0.0


def _game_of(record: Path) -> bytes | None:
    try:
        with record.open(encoding="utf-8") as file:
            return Reader([file.readline(MAX_LINE_CHARS + 1)]).table.game
    except (OSError, ValueError):
        return None


class DiskStore:
    """A node's `Store` on disk. Owns the journal, and the notes on what could not be saved.

    It waits for the disk only as a game begins and ends. All other writing is done in threads.
    """

    def __init__(self, profile: Profile, also_record: Path | None, synced: bool = True) -> None:
        self.record: Path | None = None  # the last game's
        self.on_synced: Callable[[], None] = lambda: None  # called from another thread
        self.on_note: Callable[[], None] = lambda: None  # and so may this be
        self._notes: list[Note] = []
        self._evening: object = None
        self._evening_at = Moment.ago(0)
        self.profile = profile
        self._last_record = Path()  # kept into the next game, unlike `record`
        self._also_record = also_record
        self._synced = synced
        self._journal = Journal(profile.unfinished, synced)
        self._syncer: Syncer[Entry | Addresses] = Syncer(
            lambda entries: self._journal.append(entries), lambda: self.on_synced()
        )
        self._files = FileWriter(self.not_saved)
        self._game = b""
        self._unsynced: list[Entry | Addresses] = []
        self._addresses: dict[bytes, tuple[str, ...]] = {}
        self._address_changes: Counter[bytes] = Counter()

    @property
    def notes(self) -> list[Note]:
        damaged = (Note("note.file_damaged", {"path": str(it)}) for it in self.profile.set_aside)
        lost = self.profile.lost_identity
        keys = [Note("note.new_key.damaged", {"path": str(lost)})] if lost else []
        return [*keys, *damaged, *self._notes]

    @property
    def evening_is_over(self) -> bool:
        return self._evening_at.age > EVENING_ENDS_AFTER_S

    def read(self, name: str, kind: type[T]) -> T | None:
        """A file of the profile that the peer can do without."""
        self._files.wait()
        try:
            return self.profile.read(name, kind)
        except OSError as error:
            self.not_saved(self.profile.folder / name, error)
            return None

    def write(self, name: str, value: object) -> None:
        """A full disk must not stop a game, so a failure is only noted."""
        self.restore()
        self.profile.write(name, value, self._files.write)

    def restore(self) -> None:
        """If the profile or the journal has been deleted, write it again."""
        if not (self.profile.is_lost or self._journal.is_lost):
            return
        self._files.wait()
        try:
            self.profile.restore()
        except OSError as error:
            self.not_saved(self.profile.folder, error)
            return
        with suppress(StorageError):  # the journal's next write meets it again
            self._syncer.wait()
            self._journal.write_again(self.profile.folder)

    def load_evening(self, kind: type[T]) -> T | None:
        file = self.read(EVENING_FILE, _EveningFile[kind])  # type: ignore[valid-type]
        if file is None:
            return None
        changed_at = Moment(file.saved_at, file.boot, file.uptime)
        if changed_at.age > EVENING_ENDS_AFTER_S:
            return None
        self._evening, self._evening_at = file.evening, changed_at
        self.follow_clock()
        return file.evening

    def keep_evening(self, evening: object) -> None:
        self._write_evening(evening, Moment.ago(0))

    def follow_clock(self) -> None:
        """Date the evening again if the clock has been set, since a reboot leaves no other."""
        if self._evening and (at := self._evening_at.restated()) != self._evening_at:
            self._write_evening(self._evening, at)

    def _write_evening(self, evening: object, at: Moment) -> None:
        self._evening, self._evening_at = evening, at
        self.write(EVENING_FILE, _EveningFile(2, at.wall, evening, at.boot, at.uptime))

    def load(self) -> Saved | None:
        try:
            saved = self._journal.load()
        except DamagedJournal as damaged:
            self._notes.append(Note("note.journal_damaged", {"path": str(damaged)}))
            return None
        if saved and self.profile.identity.key not in saved.charter.charter.keys:
            self._notes.append(
                Note("note.journal_old_key", {"path": str(self._journal.set_aside())})
            )
            return None
        if saved:
            self._game, self._addresses = game_id(saved.charter.charter), dict(saved.addresses)
        return saved

    def begin(self, signed: SignedCharter, seed: bytes, bots: Mapping[str, BotSettings]) -> None:
        self.restore()
        self._files.wait()  # a resumed game needs its evening
        self._game, self._addresses = game_id(signed.charter), {}
        self._address_changes.clear()
        self.record = None
        self._notes.clear()
        self.profile.set_aside.clear()
        self.profile.lost_identity = None
        self._syncer.wait()
        self._journal.close()
        self._journal = Journal(self.profile.journal, self._synced)
        self._journal.begin(signed, seed, bots)

    def append(self, entries: Sequence[Entry]) -> None:
        self._unsynced += entries

    def start_sync(self) -> int:
        entries, self._unsynced = self._unsynced, []
        if entries and self._synced:  # otherwise nobody will ever read the journal
            self._syncer.start(entries)
        return self._syncer.asked

    @property
    def synced(self) -> int:
        return self._syncer.done

    def sync(self) -> None:
        self.start_sync()
        self._syncer.wait()

    def keep_addresses(self, addresses: Mapping[bytes, tuple[str, ...]]) -> None:
        for key, now in addresses.items():
            if now != self._addresses.get(key) and self._address_changes[key] < MAX_ADDRESS_CHANGES:
                self._address_changes[key] += 1
                self._addresses[key] = now
                self._unsynced.append(Addresses(key, now))

    def finish(self, record: Iterable[bytes] | None) -> None:
        self.restore()
        if record is not None:
            # A peer that was killed just now has written one already, and writes over it.
            folder, ending = self.profile.records, f"-{self.profile.folder.name}.jsonl"
            written = (it for it in self.records_of(self._game) if it.name.endswith(ending))
            name = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{self._game.hex()[:8]}{ending}"
            path = next(written, folder / name)
            try:
                self._write_record(path, list(record))
            except OSError as error:
                kept = " The journal still holds the game, so run the same command."
                raise StorageError(
                    f"cannot write the record {path}: {explain(error)}"
                    + (kept if self._synced and not self._journal.is_lost else "")
                ) from None
            self.record = self._last_record = path
        self._files.wait()  # until the totals are safe, only the journal can give them back
        self._syncer.wait()
        self._journal.delete()

    def records_of(self, game: bytes) -> list[Path]:
        """Those that any profile of this home has written."""
        named = sorted(self.profile.records.glob(f"*-{game.hex()[:8]}-*.jsonl"))
        return [path for path in named if _game_of(path) == game]  # a cheat could match the name

    def rewrite_record(self, record: Iterable[bytes]) -> None:
        try:
            self._write_record(self._last_record, list(record))
        except OSError as error:
            self.not_saved(self._last_record, error)

    def _write_record(self, path: Path, lines: list[bytes]) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, lines)
        if self._also_record:
            try:
                with self._also_record.open("wb") as file:  # may be a pipe or a device
                    file.writelines(lines)
            except OSError as error:
                self.not_saved(self._also_record, error)

    def keep_friends(self, owners: Iterable[tuple[bytes, Player]]) -> None:
        for key, owner in owners:
            self.profile.friends.remember(key, owner, self._addresses.get(key, ()))
        if self.profile.friends.names:
            self.save_profile()

    def save_profile(self) -> None:
        self.restore()
        self.profile.save(self._files.write)

    def not_saved(self, path: Path, error: OSError) -> None:
        why = error.strerror or str(error)
        _log.warning("could not save %s: %s", path, why)
        self._notes = [Note("note.not_saved", {"what": str(path), "why": why})]
        self.on_note()

    def close(self) -> None:
        self.follow_clock()
        self._files.close()
        self._syncer.close()
        self._journal.close()
