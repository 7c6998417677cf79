"""Each failure of a disk is told by its cause, and a file held for a moment is waited for."""

import errno
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock

from p2pwild.storage import files
from p2pwild.storage.disk_store import DiskStore
from p2pwild.storage.files import StorageError
from p2pwild.storage.journal import Journal
from p2pwild.storage.profile import Profile, Settings
from tests.storage.writing import begin, finish

FIXTURES = Path(__file__).parents[1] / "fixtures"
CAUSES = {
    errno.ENOSPC: "Free some space",
    errno.EDQUOT: "Free some space",
    errno.EROFS: "Make the disk writable",
    errno.EIO: "plugged in and sound",
    errno.EACCES: "permissions",
    errno.EMFILE: "open files",
}


@pytest.fixture
def store(home):
    shutil.copytree(FIXTURES / "journal-2", home / "profiles/player-1")
    with closing(Profile(home, "player", "x")) as profile, closing(DiskStore(profile, None)) as it:
        yield it


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr(files.time, "sleep", slept.append)
    return slept


def fail(monkeypatch, owner, name, code, times=None):
    real, calls = getattr(owner, name), []

    def failing(*args, **options):
        calls.append(args)
        if times is None or len(calls) <= times:
            raise OSError(code, os.strerror(code))
        return real(*args, **options)

    monkeypatch.setattr(owner, name, failing)


def assert_blames(caught, code):
    assert os.strerror(code) in str(caught.value)
    assert {it for it in CAUSES.values() if it in str(caught.value)} == {CAUSES[code]}


@pytest.mark.parametrize("code", CAUSES)
def test_a_start_and_a_record_fail_with_their_own_cause(store, home, monkeypatch, code):
    store.load()
    fail(monkeypatch, os, "fsync", code)
    for act in (lambda: Profile(home, "bot", "x"), lambda: finish(store)):
        with pytest.raises(StorageError) as caught:
            act()
        assert_blames(caught, code)
    assert "journal still holds" in str(caught.value) and store.profile.unfinished.exists()


@pytest.mark.parametrize("code", [errno.EDQUOT, errno.EROFS, errno.EIO])
def test_the_cause_behind_sqlites_io_error_is_found_and_is_no_damage(store, monkeypatch, code):
    def io_error(*_, **__):
        error = sqlite3.OperationalError("disk I/O error")
        error.sqlite_errorcode = sqlite3.SQLITE_IOERR_WRITE
        raise error

    monkeypatch.setattr(sqlite3, "connect", io_error)
    fail(monkeypatch, os, "fsync", code)
    with pytest.raises(StorageError) as caught:
        store.load()
    assert_blames(caught, code)
    assert store.profile.unfinished.exists()


def test_a_journal_that_another_program_has_locked_is_not_taken_for_damaged(store, monkeypatch):
    connect, path = sqlite3.connect, store.profile.unfinished
    monkeypatch.setattr(sqlite3, "connect", lambda *args, **it: connect(*args, timeout=0, **it))
    with closing(Journal(path)) as other:
        other.load()
        with pytest.raises(StorageError, match=r"is locked\. Close the program"):
            store.load()
    assert path.exists() and not store.notes


def test_a_lock_that_fails_is_named(home, monkeypatch):
    monkeypatch.setattr("p2pwild.storage.profile.CHOOSING_WAIT_S", 0)
    with FileLock(home / "lock"), pytest.raises(StorageError, match=r"lock locked\. Close the"):
        Profile(home, "player", "x")
    fail(monkeypatch, FileLock, "acquire", errno.ENOLCK)
    with pytest.raises(StorageError, match="a disk on which files can be locked"):
        Profile(home, "player", "x")


def test_a_record_and_a_journal_that_are_held_for_a_moment_are_waited_for(store, monkeypatch):
    store.load()
    for name in "replace", "unlink":
        fail(monkeypatch, Path, name, errno.EACCES, times=3)
    finish(store)
    assert store.record.read_bytes() == b"record"
    assert not store.notes and not store.profile.unfinished.exists()


def test_a_file_that_is_held_for_a_moment_is_not_set_aside(store, monkeypatch):
    store.profile.write("settings.json", Settings(name="Ana"))
    fail(monkeypatch, Path, "open", errno.EACCES, times=3)
    assert store.read("settings.json", Settings).name == "Ana"


def test_the_wait_for_a_held_file_ends_after_a_second(tmp_path, monkeypatch, pauses):
    fail(monkeypatch, Path, "replace", errno.EACCES)
    with pytest.raises(PermissionError):
        files.write_json(tmp_path / "a.json", {})
    assert sum(pauses) == pytest.approx(1) and not list(tmp_path.iterdir())


def test_a_journal_that_cannot_be_deleted_stops_neither_its_game_nor_the_next(store, monkeypatch):
    signed = store.load().start.charter
    fail(monkeypatch, Path, "unlink", errno.EACCES)
    for seed in b"a" * 32, b"b" * 32:
        finish(store)
        begin(store, signed, seed)
    store.close()
    with closing(Journal(store.profile.journal)) as journal:
        saved = journal.load()
    assert (saved.start.seed, saved.entries) == (seed, [])


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
def test_a_profile_is_private(home):
    with closing(Profile(home, "player", "x")) as profile:
        assert profile.folder.stat().st_mode & 0o777 == 0o700
