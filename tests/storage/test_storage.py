"""The journal, profiles and friends, on a real disk."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from p2pwild.bots.catalogue import BotSettings
from p2pwild.card_protocol.record import write_record
from p2pwild.consensus.genesis import game_id
from p2pwild.consensus.messages import NO_BLOCK, Vote
from p2pwild.lobby.friends import Friends
from p2pwild.node.effects import BeginJournal
from p2pwild.rules.cards import Creature
from p2pwild.rules.charter import Player
from p2pwild.rules.intents import Call
from p2pwild.storage.disk_store import DiskStore
from p2pwild.storage.files import StorageError
from p2pwild.storage.journal import Addresses, DamagedJournal, Journal
from p2pwild.storage.machine import this_machine
from p2pwild.storage.profile import Profile
from tests.node.room import Room
from tests.storage.writing import finish

SEED = b"s" * 32
BOTS = {"bot-1": BotSettings("grudge", "hard")}
WHERE = Addresses(SEED, ("10.0.0.2:1",))
VOTES = [Vote("nullify", view, NO_BLOCK, 0, bytes(64)) for view in range(1, 30)]


@pytest.fixture(scope="module")
def charter():
    room = Room()
    a, _ = (room.add(name, players=2) for name in "AB")
    room.run()
    return a.running.signed


@pytest.fixture
def killed(tmp_path, charter):
    """The files of a journal, as a killed process leaves them."""
    (tmp_path / "live").mkdir()
    journal = Journal(tmp_path / "live" / "a.journal")
    journal.begin(BeginJournal(charter, SEED, BOTS))
    journal.append([WHERE])
    for vote in VOTES:
        journal.append([vote])
    shutil.copytree(tmp_path / "live", tmp_path / "killed")
    journal.close()
    return tmp_path / "killed" / "a.journal"


FIXTURES = Path(__file__).parents[1] / "fixtures"


def load(path):
    journal = Journal(path)
    try:
        return journal.load()
    finally:
        journal.close()


def test_a_killed_peers_journal_is_whole_and_can_be_continued(killed, charter):
    journal = Journal(killed)
    assert journal.load() == (BeginJournal(charter, SEED, BOTS), [WHERE, *VOTES], this_machine())
    assert journal._open[0].execute("PRAGMA synchronous").fetchone() == (2,)  # FULL
    journal.append(VOTES[:1])
    journal.close()
    assert load(killed).entries[1:] == VOTES + VOTES[:1]


def flip_a_late_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) * 3 // 4] ^= 1
    path.write_bytes(data)


def edit(path, statement):
    database = sqlite3.connect(path, isolation_level=None)
    database.execute(statement)
    database.close()


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: flip_a_late_byte(Path(f"{path}-wal")),
        lambda path: Path(f"{path}-wal").write_bytes(Path(f"{path}-wal").read_bytes()[:-5000]),
        lambda path: Path(f"{path}-wal").unlink(),
        lambda path: path.with_suffix(".mark").unlink(),
        lambda path: (Path(f"{path}-wal").unlink(), path.write_bytes(b"not a database" * 99)),
        lambda path: edit(path, "DELETE FROM turns WHERE rowid = 5"),
        lambda path: edit(path, "DELETE FROM turns WHERE rowid > 20"),
        lambda path: edit(path, "UPDATE turns SET entries = x'5b5d' WHERE rowid = 5"),
    ],
    ids=["bit", "short-log", "no-log", "no-mark", "garbage", "gap", "no-tail", "changed"],
)
def test_a_journal_that_lost_a_vote_is_never_resumed_and_never_deleted(killed, damage):
    damage(killed)
    with pytest.raises(DamagedJournal) as caught:
        load(killed)
    assert Path(str(caught.value)).exists()
    assert load(killed) is None


def test_a_journal_of_a_newer_version_is_left_alone(killed):
    edit(killed, "PRAGMA user_version = 99")
    with pytest.raises(StorageError, match="newer p2pwild"):
        load(killed)
    assert killed.exists()


def test_a_full_disk_is_one_clear_error_and_loses_nothing_that_was_written(killed):
    journal = Journal(killed)
    journal.load()
    journal._open[0].execute("PRAGMA max_page_count = 1")  # SQLite's own way to be full
    with pytest.raises(StorageError, match=r"disk is full.*run the same command"):
        journal.append(VOTES * 50)
    assert load(killed).entries[1:] == VOTES


def test_nothing_is_sent_that_the_journal_refused():
    room = Room()
    a, b = room.add("A"), room.add("B")
    room.start(a, b)
    room.disk(a).slow = True  # and it never finishes
    room.frames.clear()
    room.play(a, Call(room.view(a).hand[0].id, Creature.SNERLEP))
    room.run(2)
    assert not any(sender is a for sender, _, _ in room.frames)


def test_peers_on_one_machine_get_profiles_of_their_own_and_keep_their_keys(home):
    first, second = Profile(home, "player", "x"), Profile(home, "player", "x")
    assert first.identity.key != second.identity.key
    first.close(), second.close()
    again = Profile(home, "player", "another command")
    assert again.identity.key == first.identity.key
    again.close()


def test_killed_bots_find_their_own_journals_in_any_order(home):
    keys = {}
    running = [Profile(home, "bot", command) for command in "ab"]
    for command, profile in zip("ab", running, strict=True):
        profile.journal.touch()
        keys[command] = profile.identity.key
        profile.close()
    again = {command: Profile(home, "bot", command) for command in "cba"}
    assert {command: again[command].identity.key for command in "ab"} == keys
    for profile in again.values():
        profile.close()


@pytest.mark.parametrize(
    ("encoding", "name"), [("utf-8-sig", "Zoë"), ("utf-16", "Zoë"), ("utf-8", "aБcД")]
)
def test_settings_saved_by_an_editor_are_read(home, encoding, name):
    folder = home / "profiles" / "player-1"
    folder.mkdir(parents=True)
    text = json.dumps({"name": name}, ensure_ascii=False, indent=1).replace("\n", "\r\n")
    (folder / "settings.json").write_bytes(text.encode(encoding))
    profile = Profile(home, "player", "x")
    assert profile.settings.name == name
    profile.close()


def test_damaged_settings_are_set_aside(home):
    folder = home / "profiles" / "player-1"
    folder.mkdir(parents=True)
    (folder / "settings.json").write_text("{oops")
    with closing(Profile(home, "player", "x")) as profile:
        assert [path.read_text() for path in profile.set_aside] == ["{oops"]


@pytest.mark.parametrize("damaged", [b"", b"{}", b'{"secret": "AAAA"}', bytes(64)])
def test_a_damaged_identity_gives_way_to_a_new_key_and_its_game_is_set_aside(home, damaged):
    folder = shutil.copytree(FIXTURES / "journal-2", home / "profiles/player-1")
    (folder / "identity.json").write_bytes(damaged)
    with closing(Profile(home, "player", "x")) as profile:
        store = DiskStore(profile, None)
        assert store.load() is None
        assert [note.key for note in store.notes] == [
            "note.new_key.damaged",
            "note.journal_old_key",
        ]
        assert Path(store.notes[0].values["path"]).read_bytes() == damaged
    with closing(Profile(home, "player", "x")) as again:
        assert (again.identity.key, again.lost_identity) == (profile.identity.key, None)


def test_a_known_name_with_a_new_key_is_pointed_out():
    def person(name):
        return Player("owner", name, 0, "person")

    friends = Friends()
    friends.remember(b"ana", person("Ana"))
    friends.remember(b"bo", person("Bo"))
    assert friends.judge(b"ana", person("Ana")) == ("known", "Ana")
    assert friends.judge(b"ana", person("Annie")) == ("known", "Ana")
    assert friends.judge(b"eve", person("ANA")) == ("new_key", "Ana")
    assert friends.judge(b"bo", person("Ana")) == ("renamed", "Bo")
    assert friends.judge(b"cy", person("Cy")) == ("stranger", "")


def test_a_kill_while_the_record_is_written_leaves_one_record_and_nothing_else(home):
    shutil.copytree(FIXTURES / "journal-2", home / "profiles/player-1")
    with (
        closing(Profile(home, "player", "other")) as profile,
        closing(DiskStore(profile, None)) as store,
    ):
        signed = store.load().start.charter
        record = list(write_record(signed, (), None, "abandoned", profile.identity))
        name = f"2026-01-01-000000-{game_id(signed.charter).hex()[:8]}-player-1.jsonl"
        (profile.records / name).write_bytes(b"".join(record))
        (profile.records / f"{name}.4242.tmp").touch()
        other = shutil.copy(FIXTURES / "record-1.jsonl", profile.records / f"1999{name[4:]}")
    with (
        closing(Profile(home, "player", "other")) as profile,
        closing(DiskStore(profile, None)) as store,
    ):
        store.load()
        finish(store, record, game_id(signed.charter))
    assert sorted(profile.records.iterdir()) == [other, profile.records / name]
    assert other.read_bytes() == (FIXTURES / "record-1.jsonl").read_bytes()
