"""Whatever a stranger signs for the lobby, an honest peer does not crash, and its game goes on."""

import json
from base64 import b64encode
from random import Random

import msgspec
import pytest

from p2pwild.consensus.genesis import agree, game_id
from p2pwild.crypto.encoding import encode
from p2pwild.lobby.presence import Announcement, Presence
from p2pwild.node import commands as cmd
from p2pwild.node.wire import AskRecord, Frame, RecordPart
from p2pwild.rules.charter import Charter, SignedCharter
from tests.node.room import meet, seated


def leaves(value):
    """Every place in a JSON value, as its container and its key."""
    keys = value if isinstance(value, dict) else range(len(value))
    for key in list(keys):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from leaves(value[key])


def unruly(true, hashes, rng, kind):
    """With a few values changed to others of their shape. None if that cannot be read."""
    value = json.loads(encode(true))
    for holder, key in rng.sample(list(leaves(value)), rng.randint(1, 3)):
        match holder[key]:
            case bool(was):
                holder[key] = not was
            case int():
                holder[key] = rng.choice((0, 1, 7, 15, 2**31, 2**53 - 1))
            case str(was) if len(was) == 44:
                holder[key] = b64encode(rng.choice(hashes)).decode()
            case str():
                holder[key] = rng.choice(("", "owner", "bot", "A", "den", "x" * 24))
            case list(was):
                listed = was or [b64encode(rng.choice(hashes)).decode()]
                holder[key] = listed * rng.choice((1, 2, 9))
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return None


def solo_charter(mal, tip):
    players = (mal.players["owner"], mal.players[mal.players.guests[0].id])
    terms = {"previous": tip, "bench": [(mal.identity.key, "owner")]}
    member = {"key": mal.identity.key, "nonce": mal.lobby.me.nonce, "players": players}
    fields = {"version": 3, "table": "den", "members": [member], "options": mal.lobby.options}
    return msgspec.convert(msgspec.to_builtins({**fields, "match": terms}), Charter)


@pytest.mark.parametrize("seed", range(4))
def test_well_signed_nonsense_neither_crashes_a_peer_nor_ends_its_game(room, seed):
    rng = Random(seed)
    a, b = seated(room, "AB")
    meet(room, a, b)
    room.finish(b)
    room.do(a, cmd.Rematch()), room.do(b, cmd.Rematch())
    room.begin(a, b)
    idle, mal = room.add("Idle"), room.add("Mal")
    room.do(mal, cmd.AddGuest("Pal"))
    room.run(2)
    room.do(idle, cmd.BackToLobby())
    room.freeze(mal)
    room.unlink(idle, a), room.unlink(idle, b)  # so that it has only Mal's games to watch
    tip, game, totals = a.lobby.me.tip, a.running.id, room.totals(a)
    hashes = [tip.game, tip.outcome, game, bytes(32), *(it.identity.key for it in room.nodes)]
    true, taken, watched = solo_charter(mal, tip), 0, set()
    for counter in range(1000, 1250):
        charter = unruly(true, hashes, rng, Charter) or true
        playing = rng.choice((game_id(charter), game_id(charter), game, None))
        base = msgspec.structs.replace(
            mal.lobby.me, playing=playing, dealt=playing, in_game=("owner",), paused_for=(1,)
        )
        if not (presence := unruly(base, hashes, rng, Presence)):
            continue
        said = Announcement(presence, counter, mal.identity.sign(presence.statement(counter)))
        signed = SignedCharter(charter, (agree(mal.identity, charter),))
        part = rng.choice((AskRecord(rng.choice((0, 2**30))), RecordPart(0, rng.randbytes(9))))
        for frame in Frame(None, (said,)), Frame(playing, (signed,)), Frame(tip.game, (part,)):
            for node in a, b, idle:
                node.receive(mal.identity.key, encode(frame), room.now)
                room.step(node)
                room.snapshot(node)
        taken += a.lobby.directory[mal.identity.key] == presence
        if idle.session and idle.session.game.id != game:
            watched.add(idle.session.game.id)
            room.do(idle, cmd.BackToLobby())
        room.run(0.25)
    assert taken > 50 and len(watched) > 2
    assert a.running.id == b.running.id == game
    assert room.totals(a) == room.totals(b) == room.totals(idle) == totals


def test_a_charter_that_lists_one_player_twice_is_malformed(room):
    mal = room.add("Mal")
    room.do(mal, cmd.AddGuest("Pal"))
    charter = msgspec.to_builtins(solo_charter(mal, None))
    charter["members"][0]["players"][1]["id"] = "owner"
    with pytest.raises(msgspec.ValidationError, match="listed twice"):
        msgspec.convert(charter, Charter)
