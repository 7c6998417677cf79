"""On easy and normal, bots keep to the people's pace, and yet never hang a game."""

from random import Random

import pytest

from p2pwild.bots import people_pace as manners
from p2pwild.bots.difficulty import Timing
from p2pwild.bots.driver import Driver
from p2pwild.bots.person import Person
from p2pwild.node import commands as cmd
from p2pwild.rules.charter import Options
from p2pwild.rules.deck import built_in_deck
from p2pwild.rules.intents import Discard, Offer
from p2pwild.runs.tournament import Plan, play_games, ranking
from tests.bots.tables import Table, bot, new_game
from tests.node.room import Room, call

HOUR_S = 3_600


def table_of(kinds, seed=0, difficulty="normal", people_s=(), options=None):
    """The first people are simulated, and the rest do nothing unless the test plays them."""
    people = [seat for seat, kind in enumerate(kinds) if kind == "p"]
    drivers = {
        seat: bot(None, 8 * seed + seat, difficulty=difficulty)
        for seat, kind in enumerate(kinds)
        if kind == "b"
    }
    for seat, move_s in zip(people, people_s, strict=False):
        rng = Random(8 * seed + seat)
        drivers[seat] = Driver(Person(move_s / 2, rng), "P", Timing(move_s / 2), rng)
    return Table(new_game(kinds, seed, options), drivers, lag_s=0.02)


def meets(table):
    return [seat.meets for seat in table.game.board.seats]


def meet(table, a, b):
    table.call(a)
    table.play(b, Offer(a, table.game.view(b, table.now).hand[0].id))
    table.play(a, Offer(b))


def throw_all_away(table, seat):
    while hand := table.game.view(seat, table.now).hand:
        table.play(seat, Discard(hand[0].id))


@pytest.mark.parametrize(
    ("people_s", "seats"),
    [
        ((10,), 3),
        ((4,), 4),
        ((10,), 8),
        ((4, 4), 3),
        ((2, 8), 3),
        ((2, 8), 4),
        ((2, 8), 8),
        ((2, 4, 8), 6),
        ((2, 3, 3, 4, 4, 10), 8),
        ((2, 3, 3, 4, 4, 5, 10), 8),
    ],
)
def test_every_person_has_at_least_nine_tenths_of_a_bots_meets(people_s, seats):
    plan = Plan(("easy", "normal"), 32, seed=1, players=seats, people_s=people_s)
    rows = ranking(plan, play_games(plan, range(plan.games), {}))
    assert len(rows) == 2 * len(people_s)
    assert min(row.meets_ratio for row in rows) >= 0.9
    assert not any(row.unfinished for row in rows)
    if len(people_s) >= 3 * (seats - len(people_s)):
        assert max(row.bots_in for row in rows) < 0.5


def test_on_hard_a_slow_person_is_left_behind():
    plan = Plan(("hard",), 8, people_s=(10,))
    (row,) = ranking(plan, play_games(plan, range(plan.games), {}))
    assert row.meets_ratio < 0.5


@pytest.mark.parametrize("difficulty", ["easy", "normal"])
@pytest.mark.parametrize("kinds", ["pb", "pbbb", "bpbpbbbb"])
@pytest.mark.parametrize("how", ["silent", "calling", "dozing"])
def test_bots_wait_for_idle_people_with_a_call_up_and_all_their_cards(difficulty, kinds, how):
    table = table_of(kinds, difficulty=difficulty, options=Options(deck=built_in_deck()))
    board = table.game.board
    for seat in (n for n, kind in enumerate(kinds) if kind == "p"):
        board.doze(seat, how == "dozing")
        if how == "calling":
            table.call(seat)
    table.run(until=HOUR_S / 2)
    assert (board.ending, board.history) == (None, ())
    assert all(board.seats[seat].call and not board.seats[seat].face_down for seat in table.drivers)
    assert len(table.moves) < 40 * len(table.drivers)


@pytest.mark.parametrize("seed", range(9))
def test_bots_stop_whenever_the_person_does_and_go_on_with_them(seed):
    table = table_of("pbbbb", seed, people_s=[3])
    table.run(stop=lambda: meets(table)[0] > seed)
    person = table.drivers.pop(0)
    table.run(until=table.now + 600)
    assert table.game.board.ending is None
    assert max(meets(table)) == meets(table)[0] == seed + 1
    table.drivers[0] = person
    assert 0 in table.run().game.board.brought_sunset


@pytest.mark.parametrize("how", ["left", "expelled", "no cards", "away"])
def test_bots_finish_when_no_person_can_play_on(how):
    table = table_of("pbbb")
    board = table.game.board
    {
        "left": lambda: board.leave(0),
        "expelled": lambda: board.expel((0,), "false_card"),
        "no cards": lambda: throw_all_away(table, 0),
        "away": lambda: board.set_away(0, True),
    }[how]()
    table.run()
    assert board.ending == "sunset"
    assert 0 < table.now - manners.GONE_AFTER_S * (how == "away") < 120


def test_a_dozing_person_does_not_strand_one_who_has_no_cards_left():
    table = table_of("ppbb")
    throw_all_away(table, 0)
    table.game.board.doze(1, True)
    assert table.run(until=manners.KEPT_WAITING_S).game.board.history == ()
    assert table.run(until=300).game.board.ending == "sunset"


@pytest.mark.parametrize(("dozing", "within_s"), [(True, 100), (False, manners.IDLE_AFTER_S + 100)])
def test_one_idle_person_does_not_hold_up_another_for_long(dozing, within_s):
    table = table_of("ppbb", people_s=[3])
    table.game.board.doze(1, dozing)
    assert table.run(until=within_s).game.board.ending == "sunset"


def test_people_get_the_first_meet_but_a_call_that_they_leave_is_answered():
    table = table_of("ppbb")
    table.call(0)
    table.run(stop=lambda: table.game.view(0, 0).suitors)
    assert manners.HOLD_BACK_S <= table.now < manners.HOLD_BACK_S + 5
    assert len(table.run(until=table.now + 5).game.view(0, 0).suitors) == 1


@pytest.mark.parametrize("slow_one_comes", [True, False])
def test_a_bot_saves_its_call_for_somebody_far_behind_but_not_for_ever(slow_one_comes):
    table = table_of("pppb")
    meet(table, 0, 1), meet(table, 0, 1)
    table.run(until=3)
    table.play(0, Offer(3, table.game.view(0, 0).hand[0].id))
    assert meets(table.run(until=12)) == [2, 2, 0, 0]
    if slow_one_comes:
        table.play(2, Offer(3, table.game.view(2, 0).hand[0].id))
    table.run(until=3 + manners.MAX_HOLD_BACK_S)
    assert meets(table) == ([2, 2, 1, 1] if slow_one_comes else [3, 2, 0, 1])


def test_bots_leave_their_calls_alone_while_the_person_chooses():
    table = table_of("pbbb").run(until=5)
    table.play(0, Offer(1, table.game.view(0, 0).hand[0].id))
    assert meets(table.run(until=60)) == [1, 1, 0, 0]


def test_bots_on_three_real_peers_wait_for_the_person_and_finish_when_she_leaves():
    room = Room()
    ana = room.add("Ana")
    others = [room.add(name, bot=True, players=4) for name in ("Bo", "Cy", "Di")]
    room.start(ana)
    room.run(30)
    assert room.view(ana).history == ()
    for _ in range(3):
        call(room, ana)
        room.run(1)
        room.play(ana, Offer(room.view(ana).suitors[0].number))
        room.run(2)
    view = room.view(ana)
    assert view.mine.meets == max(seat.meets for seat in view.seats) == 3
    assert len(view.history) > 3
    room.do(ana, cmd.Leave())
    room.run(30)
    assert room.view(others[0]).ending == "sunset"
