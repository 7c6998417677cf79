"""One cheat of three runs twice, and plays a different game with each honest peer."""

import json

import pytest

from p2pwild.i18n.note import Note
from p2pwild.node import commands as cmd
from p2pwild.node.wire import write_frames
from p2pwild.sim.world.host import MemoryDisk
from p2pwild.storage import archive
from p2pwild.views.replay import open_record
from tests.node.room import call, meet, seated


def split(room):
    """Two sides, each an honest peer and a copy of the cheat."""
    a, b, cheat = seated(room, "ABC")
    room.split()
    disk = MemoryDisk(room.disk(cheat).start, list(room.disk(cheat).entries))
    twin = room.add("C", link=False, secret=cheat.identity.secret, disk=disk)
    room.link(a, cheat), room.link(b, twin)
    room.run(1)
    return (a, cheat), (b, twin)


def finish(room, side):
    for node in side:
        room.do(node, cmd.VoteToAdjourn())
        room.run(1)
    room.run(30)


@pytest.mark.parametrize("finished", [1, 2])
def test_a_peer_that_had_finished_takes_back_its_result_when_it_hears_of_a_fork(room, finished):
    sides = split(room)
    (a, _), (b, _) = sides
    call(room, b)
    room.run(1)
    for side in sides[:finished]:
        finish(room, side)
    assert room.game(a).summary.awaited == ("B",) and not room.totals(a)
    room.do(a, cmd.CountIt())
    assert room.totals(a)["A"].games == 1
    room.link(a, b)
    room.run(3)
    for node in (a, b):
        result = room.game(node).summary.result
        assert (result.ending, result.winners, room.totals(node)) == ("forked", (), {})
        assert open_record(b"".join(room.disk(node).record)).summary.result == result


def test_a_cheat_cannot_hide_a_fork_by_showing_its_certificate_and_keeping_the_blocks(room):
    side, (b, twin) = split(room)
    a, cheat = side
    finish(room, side)
    while b.running.consensus.chain.final_view <= a.last.consensus.chain.final_view + 1:
        call(room, b)
        room.run(1)
    room.remove(cheat), room.remove(twin)
    a.link_up(cheat.identity.key)
    (frame,) = write_frames(a.last.id, [b.running.consensus.chain.finalization])
    a.receive(cheat.identity.key, frame, room.now)
    room.run(5)
    assert a.last.consensus.chain.finalizing and not a.needed
    b.running.consensus._take_certificate = lambda *_: None  # so that A must find it
    room.link(a, b)
    room.run(3)
    assert a.last.table.result.ending == "forked"


def test_a_fork_of_many_blocks_is_written_with_a_line_for_each(room):
    (a, _), (b, _) = split(room)
    call(room, a)
    room.run(1)
    for _ in range(30):
        call(room, b)
        room.run(0.7)
    b.running.consensus._take_certificate = lambda *_: None  # or B would find a short proof first
    room.link(a, b)
    room.run(3)
    lines = [json.loads(line) for line in room.disk(a).record]
    kinds = [line["type"] for line in lines]
    assert kinds.count("block") == len(a.last.consensus.fork.blocks) > 20
    assert (kinds[-2], lines[-2]["blocks"]) == ("fork", [])
    assert open_record(b"".join(room.disk(a).record)).summary.result.ending == "forked"


def test_past_games_count_an_unconfirmed_result_only_once_a_later_game_names_it(room, tmp_path):
    a, b, c = seated(room, "ABC")
    meet(room, a, b)
    room.remove(c)
    finish(room, (a, b))
    (first := tmp_path / "1.jsonl").write_bytes(b"".join(room.disk(a).record))
    assert archive.outcome(first)[0] == Note("past.unconfirmed", {"names": "C"})
    assert archive.fame(tmp_path).players == ()
    room.do(a, cmd.Rematch()), room.do(b, cmd.Rematch())
    room.run(3)
    room.play_through(a, b)
    (tmp_path / "2.jsonl").write_bytes(b"".join(room.disk(a).record))
    assert sorted(it.tally.games for it in archive.fame(tmp_path).players) == [1, 2, 2]
