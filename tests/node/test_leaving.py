"""Going home: on purpose, which forfeits and strands nobody, or by a laptop that dies."""

import pytest

from p2pwild.card_protocol.actions import Cut, Overdue
from p2pwild.i18n import Words
from p2pwild.node import commands as cmd
from p2pwild.node.abort_policy import MAX_STAY_S
from p2pwild.node.game import ASSENTS_WAIT_S
from p2pwild.node.states import State
from p2pwild.rules.deck import built_in_deck
from p2pwild.rules.intents import Discard, Offer
from p2pwild.views.replay import open_record
from tests.node.room import call, meet, seated


def quit_game(room, *nodes, within_s=3):
    """All at once. Each process exits as soon as its node lets it."""
    for node in nodes:
        node.command(cmd.Leave(), room.now)
    until = room.now + within_s
    while room.now < until:
        room.now += 0.02
        room.tick()
        for node in nodes:
            if node.state is State.HOME and node in room.nodes:
                room.remove(node)


def receipt(room, node):
    return " ".join(map(Words("en").note, room.game(node).summary.receipt))


def leader(room, nodes):
    """Play until one seat is ahead of all the others, and give its node."""
    while True:
        scores = [room.view(node).mine.score for node in nodes]
        if scores.count(max(scores)) == 1:
            return nodes[scores.index(max(scores))]
        assert room.view(nodes[0]).phase == "playing"
        meet(room, *nodes[:2])


@pytest.mark.parametrize(("peers", "leaving"), [(3, 2), (4, 2), (4, 3), (5, 2), (8, 4)])
def test_when_too_many_leave_the_game_is_scored_in_three_seconds_and_says_who(room, peers, leaving):
    nodes = seated(room, "ABCDEFGH"[:peers])
    leavers, stayer = nodes[-leaving:], nodes[0]
    seats = {room.view(node).me for node in leavers}
    meet(room, stayer, leavers[0])
    quit_game(room, *leavers)
    result = room.game(stayer).summary.result
    assert result.finished and result.left and set(result.left) <= seats
    assert room.view(stayer).me in result.winners and not set(result.winners) & set(result.left)
    assert "Left before the end" in receipt(room, stayer) and "Did not" not in receipt(room, stayer)
    assert open_record(b"".join(room.disk(stayer).record)).summary.result == result


def test_the_second_to_leave_a_table_of_four_adjourns_it(room):
    a, _, c, d = seated(room, "ABCD")
    seats = sorted(room.view(node).me for node in (c, d))
    quit_game(room, d)
    assert room.view(a).phase == "playing" and not room.game(a).paused
    quit_game(room, c)
    result = room.game(a).summary.result
    assert (result.ending, list(result.left)) == ("adjourned", seats)


def test_after_a_leaver_a_cheat_cannot_adjourn_by_letting_itself_lapse(room):
    a, b, cheat, d = seated(room, "ABCD")
    quit_game(room, d)
    game, submit = cheat.running, cheat.running.submit
    game.submit = lambda body: None if isinstance(body, Cut) else submit(body)
    for node in (a, b, a, b):
        room.play(node, Discard(room.view(node).hand[0].id))
    duty = next(duty for duty in game.table.duties() if duty.peer == game.me)
    room.run(6)
    assert len(game.table.claims[duty]) == 2
    submit(Overdue(duty))
    room.run(10)
    assert not a.running.table.away and room.view(a).phase == "playing"


def test_a_short_gap_between_those_who_stay_adjourns_nothing(room):
    a, b, c = seated(room, "ABC")
    c.running.leave([room.view(c).me])  # and it stays online
    room.run(1)
    room.remove(b)
    room.run(1.2)
    assert b.running.me not in a.running.timers.reachable and not a.running.table.adjourners
    room.run(2)
    assert a.running.table.board.ending == "adjourned"


def test_leaving_while_ahead_keeps_the_score_and_forfeits_the_win(room):
    nodes = seated(room, "AB")
    ahead = leader(room, nodes)
    (behind,) = set(nodes) - {ahead}
    gone, score = room.view(ahead).me, room.view(ahead).mine.score
    quit_game(room, ahead)
    summary = room.game(behind).summary
    assert (summary.result.winners, summary.result.left) == ((1 - gone,), (gone,))
    assert (summary.result.scores[gone], summary.lines[gone].standing) == (score, "left")


@pytest.mark.parametrize(("deck", "wait_s"), [((), 5), (built_in_deck(), 20)])
def test_a_player_whose_laptop_dies_still_wins_but_without_an_objective(room, deck, wait_s):
    nodes = seated(room, "ABC", deck=deck)
    ahead = leader(room, nodes)
    seat, rest = room.view(ahead).me, [node for node in nodes if node is not ahead]
    room.remove(ahead)
    room.run(1)
    for node in rest:
        room.do(node, cmd.VoteToAdjourn())
    room.run(wait_s - 1)
    assert room.view(rest[0]).phase == "audit"
    room.run(2 + ASSENTS_WAIT_S)
    result = room.game(rest[0]).summary.result
    assert (result.standing[seat], result.objectives[seat]) == ("audited", None)
    assert bool(deck) == ("Objective did not count" in receipt(room, rest[0]))
    assert deck or result.winners == (seat,)


def test_a_leaver_stays_to_play_out_a_locked_meet(room):
    a, b, c, d = seated(room, "ABCD")
    quit_game(room, d)
    call(room, a)
    room.play(b, Offer(room.view(a).me, room.view(b).hand[0].id))
    a.session.play(room.view(a).me, Offer(room.view(b).me), room.now)
    while not a.running.table.board.meets:
        room.now += 0.02
        room.tick()
    quit_game(room, c)
    assert room.game(a).summary.result.ending == "adjourned"
    assert None not in room.view(a).history[0].cards


def test_a_leaver_does_not_strand_those_who_have_lost_a_laptop_unnoticed(room):
    a, _, c, d = seated(room, "ABCD")
    room.remove(d)
    room.run(1)
    gone = room.view(c).me
    quit_game(room, c, within_s=8)
    result = room.game(a).summary.result
    assert (result.ending, result.left) == ("adjourned", (gone,))


def test_a_leaver_stays_only_for_a_bounded_time(room):
    a, b = seated(room, "AB")
    a.running.submit = lambda body: None  # it votes, but never opens its pack
    quit_game(room, b, within_s=MAX_STAY_S + 1)
    assert b.state is State.HOME and b.last.table.result.winners == ()


def test_an_abandoned_games_receipt_blames_nobody(room):
    a, b = (room.add(name, bot=True, players=2) for name in "AB")
    room.run(0.1)
    room.remove(b)
    room.run(75)
    assert room.game(a).summary.result.ending == "abandoned"
    assert "cannot win" not in receipt(room, a) and "was proven" in receipt(room, a)
