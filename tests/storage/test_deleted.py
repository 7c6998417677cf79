"""What is deleted under a running peer is written again from memory."""

import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
import trio

from p2pwild.consensus.messages import NO_BLOCK, Vote
from p2pwild.node.effects import Append
from p2pwild.runtime.config import Config
from p2pwild.runtime.lifetime import open_peer
from p2pwild.storage.disk_store import DiskStore
from p2pwild.storage.guests import SavedGuests
from p2pwild.storage.journal import Journal
from p2pwild.storage.profile import Profile, running_players
from p2pwild.views.replay import open_record
from tests.storage.writing import begin, finish, write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows deletes no open file")

FIXTURES = Path(__file__).parents[1] / "fixtures"
VOTE = Vote("nullify", 999, NO_BLOCK, 0, bytes(64))


@pytest.fixture
def store(home):
    shutil.copytree(FIXTURES / "profile-1", home / "profiles/player-1")
    with closing(Profile(home, "player", "x")) as profile, closing(DiskStore(profile, None)) as it:
        yield it


@pytest.mark.parametrize("deleted", ["records", "."])
async def test_a_game_whose_folder_is_deleted_ends_with_its_record(home, deleted):
    config = Config(
        interface="127.0.0.1", port=0, mdns=False, headless=True, strategy="loyal", pace=0, bots=1
    )
    async with open_peer(config) as peer:
        with trio.fail_after(120):
            while not peer.table:
                await peer.changed(peer.version)
            assert not peer.result
            peer.store.wait()  # for the journal to be begun
            shutil.rmtree(home / deleted)
            while not peer.result or peer.needed:
                await peer.changed(peer.version)
    (record,) = (home / "records").iterdir()
    assert open_record(record.read_bytes()).summary.result.finished
    assert not peer.store.notes


@pytest.mark.parametrize("deleted", ["profiles", "**/*.json", "**/*.mark", "**/*.journal"])
def test_a_crash_after_the_files_are_back_loses_nothing(store, home, tmp_path, deleted):
    saved, guests = store.load(), store.read("guests.json", SavedGuests)
    for path in list(home.glob(deleted)):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    write(store, Append([VOTE]))
    store.restore()
    write(store, Append([VOTE]))
    assert list(running_players(home)) == [store.profile.folder]
    killed = shutil.copytree(home, tmp_path / "killed")
    with closing(Profile(killed, "player", "x")) as it, closing(DiskStore(it, None)) as again:
        assert again.load() == saved._replace(entries=[*saved.entries, VOTE, VOTE])
        assert again.read("guests.json", SavedGuests) == guests
        assert (it.settings, it.friends) == (store.profile.settings, store.profile.friends)


@pytest.mark.parametrize("still_running", [True, False])
def test_a_later_start_keeps_the_folder_that_it_has_taken(store, home, still_running):
    signed = store.load().start.charter
    shutil.rmtree(home)
    with closing(Profile(home, "player", "x")) as later:
        if not still_running:
            later.close()
        before = {it: it.read_bytes() for it in later.folder.iterdir()}
        finish(store)
        begin(store, signed, bytes(32))
        store.close()
        assert {it: it.read_bytes() for it in later.folder.iterdir()} == before
    assert store.profile.folder.name == "player-2"
    with closing(Journal(store.profile.journal)) as journal:
        assert journal.load().start.charter == signed
