"""What has been released keeps working: the public names, and what users have stored.

Add to these lists and fixtures. Never change or remove what is in them.
"""

import json
import shutil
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
from p2pwild.views.replay import open_record
from tests.node.room import Room

FIXTURES = Path(__file__).parent / "fixtures"
PUBLIC = {
    "p2pwild": "CREATURES Bot Call Calling Card Creature Discard Intent Meet Met Objective Offer "
    "Options Player Refused Seat SelfFlip Trophy View Withdraw",
    "p2pwild.sim": "Action Block Broken Cheat Classic Context Message Outcome Parcel Proposal "
    "Recipe Reveal Threshold Vote bodies combine flip_public seal split unseal",
    "p2pwild.bots.zoo": "WildEnv parallel_env",
}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_public_names_are_these(name):
    module = import_module(name)
    assert sorted(module.__all__) == sorted(PUBLIC[name].split())
    assert all(getattr(module, public) is not None for public in module.__all__)


def test_a_record_of_format_1_gives_its_result():
    result = open_record((FIXTURES / "record-1.jsonl").read_bytes()).summary.result
    expected = json.loads((FIXTURES / "record-1.result.json").read_bytes())
    assert json.loads(msgspec.json.encode(result)) == expected


def test_a_profile_of_format_1_opens_and_its_killed_game_is_resumed_and_finished(home):
    shutil.copytree(FIXTURES / "profile-1", home / "profiles" / "player-1")
    profile = Profile(home, "player", Config().command)
    assert (profile.settings.name, profile.settings.colour) == ("Zoë", 3)
    assert (profile.settings.language, profile.set_aside) == ("pt-BR", [])
    assert list(profile.friends.names.values()) == ["Bo"]
    store = DiskStore(profile, None)
    saved = store.load()
    players = LocalPlayers(Player("owner", "Zoë", 3, "person"), Random(0), 0.05)
    node = Node(
        profile.identity, players, Consent(Options(), None), store, Random(0).randbytes, Parts()
    )
    node.resume(Start(saved.charter, 0.0, saved.seed, saved.entries), saved.bots)
    assert sorted(it.difficulty for it in node.players.bots.values()) == ["easy", "easy"]
    room = Room()
    room.nodes.append(node)
    view = room.view(node)
    assert (view.phase, view.mine.face_down) == ("playing", 1)
    assert [card.creature for card in view.hand] == ["snerlep", "fizzalisk", "skeevil"]
    room.run(0.1)
    room.finish(node)
    room.run(120)
    assert open_record(store.record.read_bytes()).summary.result.standing == ("audited",) * 3
    profile.close()
