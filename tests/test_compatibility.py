"""What has been released keeps working: the public names, and what users have stored.

Add to these lists and fixtures. Never change or remove what is in them.
"""

import json
import shutil
from contextlib import ExitStack, closing
from importlib import import_module
from pathlib import Path
from random import Random

import msgspec
import pytest

from p2pwild.lobby.consent import Consent
from p2pwild.node.game import Parts, Start
from p2pwild.node.local_players import LocalPlayers
from p2pwild.node.node import Node
from p2pwild.rules.charter import Options, Player
from p2pwild.runtime.config import Config
from p2pwild.storage.disk_store import DiskStore
from p2pwild.storage.profile import Profile
from p2pwild.storage.syncer import Syncer
from p2pwild.views.replay import open_record
from tests.node.room import Room

FIXTURES = Path(__file__).parent / "fixtures"
PUBLIC = {
    "p2pwild": "CREATURES Bot Call Calling Card Creature Discard Intent Meet Met Objective Offer "
    "Options Player Refused Seat SelfFlip Trophy View Withdraw",
    "p2pwild.sim": "Blocks Certificate Creature Fetch Gradual Heartbeat Meet Seat Watch "
    "Action Block Broken Cheat Classic Context Message Mistake Order OrderMessage "
    "Outcome Parcel Proposal Recipe Reveal Sequencer Threshold Vote bodies combine flip_public "
    "seal split unseal "
    "Advantage Row compare plot",
    "p2pwild.bots.zoo": "WildEnv parallel_env",
}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_public_names_are_these(name):
    module = import_module(name)
    assert sorted(module.__all__) == sorted(PUBLIC[name].split())
    assert all(getattr(module, public) is not None for public in module.__all__)


@pytest.mark.parametrize("sample", ["record-1", "record-2"])
def test_a_record_of_each_format_gives_its_result(sample):
    result = open_record((FIXTURES / f"{sample}.jsonl").read_bytes()).summary.result
    expected = json.loads((FIXTURES / f"{sample}.result.json").read_bytes())
    assert json.loads(msgspec.json.encode(result)) == expected


@pytest.fixture
def resume(home, monkeypatch):
    """Resumes a copy of a stored profile, in one room. Gives its node and its store."""
    start_sync = Syncer.start  # the room's clock would outrun a real disk
    monkeypatch.setattr(Syncer, "start", lambda it, items: (start_sync(it, items), it.wait()))
    with ExitStack() as stack:

        def start(sample, kind):
            folder = home / sample
            shutil.copytree(FIXTURES / sample, folder / "profiles" / f"{kind}-1")
            command = next((FIXTURES / sample).glob("*.journal")).stem
            profile = stack.enter_context(closing(Profile(folder, kind, command)))
            store = stack.enter_context(closing(DiskStore(profile, None)))
            saved, rng = store.load(), Random(sample)
            players = LocalPlayers(Player("owner", "?", 0, "person"), rng, 0.05)
            if kind == "bot":
                players.drive_owner("counter")
            consent = Consent(Options(), None)
            node = Node(profile.identity, players, consent, store, rng.randbytes, Parts())
            node.resume(Start(saved.charter, 0.0, saved.seed, saved.entries), saved.bots)
            start.room.adopt(node)
            return node, store

        start.room = Room()
        yield start


def test_a_profile_of_format_1_opens_under_the_same_command(resume):
    profile = resume("profile-1", "player")[1].profile
    assert profile.journal.stem == Config().command
    assert (profile.settings.name, profile.settings.colour) == ("Zoë", 3)
    assert (profile.settings.language, profile.set_aside) == ("pt-BR", [])
    assert list(profile.friends.names.values()) == ["Bo"]


@pytest.mark.parametrize(
    ("sample", "hand", "bots"),
    [
        ("profile-1", "snerlep fizzalisk skeevil", [(None, "easy"), (None, "easy")]),
        ("journal-2", "skeevil snerlep megalotaur", [("grudge", "hard"), ("loyal", "easy")]),
    ],
)
def test_a_journal_of_each_format_is_resumed_and_finished(resume, sample, hand, bots):
    node, store = resume(sample, "player")
    room = resume.room
    assert [(it.strategy, it.difficulty) for it in node.players.bots.values()] == bots
    view = room.view(node)
    assert (view.phase, view.mine.face_down) == ("playing", 1)
    assert [card.creature for card in view.hand] == hand.split()
    room.run(0.1)
    room.finish(node)
    room.run(120)
    assert open_record(store.record.read_bytes()).summary.result.standing == ("audited",) * 3


def test_peers_that_were_killed_under_protocol_1_finish_their_game_under_it(resume):
    stores = [resume(f"killed-1/{name}", "bot")[1] for name in ("ana", "bo", "cy")]
    resume.room.run(60)
    games = [open_record(store.record.read_bytes()) for store in stores]
    assert {game.charter.version for game in games} == {1}
    (result,) = {game.summary.result for game in games}
    assert (result.ending, result.standing) == ("sunset", ("audited",) * 3)


def test_people_who_were_killed_under_protocol_2_keep_their_friends_and_finish(resume):
    (ana, store), (bo, other) = (resume(f"killed-2/{name}", "player") for name in ("ana", "bo"))
    profile, room = store.profile, resume.room
    assert dict(profile.friends.last_seen()) == {bo.identity.key: ("127.0.0.1:41817",)}
    assert (profile.settings.command, profile.set_aside) == (profile.journal.stem, [])
    view = room.view(ana)
    assert [card.creature for card in view.hand] == ["wiffaloon", "megalotaur", "skeevil"]
    assert [met.cards for met in view.history] == [("fizzalisk", "snerlep")]
    for _ in range(2):  # the first draws wait for a time-out, as a restarted leader leads no view
        room.finish(ana)
        room.run(5)
    games = [open_record(it.record.read_bytes()) for it in (store, other)]
    assert {game.charter.version for game in games} == {2}
    (result,) = {game.summary.result for game in games}
    assert result.standing == ("audited",) * 2
