"""Table manners: built-in bots finish any game, waste few moves, and are decent to people."""

from random import Random

import pytest
from msgspec.structs import replace

from p2pwild.bots import builtin
from p2pwild.bots.difficulty import DIFFICULTIES, Timing
from p2pwild.bots.driver import Driver
from p2pwild.bots.person import Person
from p2pwild.rules.cards import CREATURES
from p2pwild.rules.charter import Options
from p2pwild.rules.intents import Call, Discard, Offer
from p2pwild.rules.view import Card
from tests.bots.tables import Table, bot, new_game


def moves(table, kind):
    return [(at, seat, move) for at, seat, move in table.moves if isinstance(move, kind)]


@pytest.mark.parametrize("seats", range(2, 9))
@pytest.mark.parametrize("jitter", [True, False])
def test_flat_out_on_a_lagging_link_bots_waste_few_moves_and_little_time(seats, jitter):
    logged = meets = 0
    for seed in range(8):
        drivers = {seat: bot(0, seed * 8 + seat) for seat in range(seats)}
        table = Table(new_game("b" * seats, seed), drivers, 0.005, jitter).run()
        assert table.game.board.ending == "sunset"
        assert table.now < 1.5
        logged += len(table.moves)
        meets += len(table.game.board.history)
    assert 4 <= logged / meets <= 5


@pytest.mark.parametrize("lag_s", [0.0, 0.05, 1.5])
def test_any_mix_of_paces_reaches_sunset_without_a_discard(lag_s):
    for seed in range(40):
        rng = Random(seed)
        seats = rng.randint(2, 8)
        drivers = {s: bot(rng.choice([0, 0, 0.05, 1, 8]), seed * 8 + s) for s in range(seats)}
        table = Table(new_game("b" * seats, seed), drivers, lag_s).run()
        assert table.game.board.ending == "sunset", seed
        assert not moves(table, Discard), seed


@pytest.mark.parametrize("pace", [0, None])
@pytest.mark.parametrize("kind", "bp")
@pytest.mark.parametrize("absence", ["idle", "calling", "courting", "away", "dozing"])
def test_two_bots_that_wait_for_nobody_finish_among_seats_that_never_answer(absence, kind, pace):
    for seed in range(4):
        game = new_game(f"{kind}b{kind}b{kind}", seed)
        difficulty = "hard" if kind == "p" and pace is None else "normal"
        drivers = {seat: bot(pace, seed + seat // 2, difficulty=difficulty) for seat in (1, 3)}
        table = Table(game, drivers, 0.005)
        for seat in (0, 2, 4):
            if absence in ("calling", "courting"):
                table.call(seat, CREATURES[seat // 4])
            game.board.set_away(seat, absence == "away")
            game.board.doze(seat, absence == "dozing")
        if absence == "courting":
            table.play(0, Offer(2))
        table.run()
        assert (game.board.ending, len(game.board.history)) == ("sunset", 10)
        assert len(table.moves) < 200


@pytest.mark.parametrize("calling", [False, True])
@pytest.mark.parametrize(
    ("kind", "patience_s"), [("b", builtin.GIVE_UP_S), ("p", builtin.GIVE_UP_ON_PEOPLE_S)]
)
def test_a_lone_bot_discards_only_as_a_last_resort_and_at_the_table_pace(kind, patience_s, calling):
    table = Table(new_game("b" + kind, options=Options(discard_pace_s=20)), {0: bot(0)})
    if calling:
        table.call(1)
    table.run()
    assert table.game.board.ending == "dusk"
    assert moves(table, Discard)[0][0] >= patience_s
    assert not table.refusals
    assert len(table.moves) < 45


def test_a_long_pause_is_not_taken_for_idleness():
    game, driver = new_game("bb"), bot(1)
    game.play(0, driver.turn(game.view(0, 0.0)), 0.0)
    assert not isinstance(driver.turn(game.view(0, 3_000.0)), Discard)


@pytest.mark.parametrize("difficulty", DIFFICULTIES)
def test_people_have_first_refusal_on_every_call(difficulty):
    drivers = {s: bot(None, s, difficulty=difficulty) for s in (1, 2, 3)}
    drivers[0] = Driver(Person(5, Random(1)), "P", Timing(5), Random(0))
    table = Table(new_game("pbbb"), drivers).run()
    called_at, ages = {}, []
    for at, seat, move in table.moves:
        if isinstance(move, Call):
            called_at[seat] = at
        elif 0 not in (seat, move.seat) and not any(
            (who, getattr(it, "seat", None)) == (move.seat, seat) and called_at[who] <= when <= at
            for when, who, it in table.moves
        ):  # not an acceptance
            ages.append(at - called_at[move.seat])
    assert len(ages) >= 5
    assert min(ages) >= DIFFICULTIES[difficulty].first_refusal_s - 1e-9


def test_a_pace_scales_first_refusal_so_that_zero_is_flat_out():
    assert Timing(2, 7).at_pace(1) == Timing(1, 3.5)
    assert Table(new_game("pbb"), {1: bot(0), 2: bot(0, 1)}, 0.001).run().now < 0.5


@pytest.mark.parametrize("seed", range(10))
def test_a_calling_person_is_courted_and_the_offer_is_held(seed):
    table = Table(new_game("pbbb", seed), {s: bot(None, seed + s) for s in (1, 2, 3)})
    table.call(0)
    table.run(stop=lambda: table.game.view(0, 0).suitors)
    assert table.now < builtin.IGNORED_S
    suitor = table.game.view(0, 0).suitors[0].number
    table.run(until=table.now + 6)
    table.play(0, Offer(suitor))
    assert table.game.board.history[-1].seats == (0, suitor)


def test_a_suitor_is_accepted_on_the_next_turn():
    table = Table(new_game("pb"), {1: bot(1)}).run(until=5)
    table.play(0, Offer(1, table.game.view(0, 0).hand[0].id))
    assert len(table.run(until=6.5).game.board.history) == 1


def test_an_unwanted_call_is_held_long_enough_to_answer_and_then_changed():
    table = Table(new_game("pb"), {1: bot(0)}).run(until=100)
    first, second, third, *_ = (at for at, _, _ in moves(table, Call))
    assert third - second > second - first >= builtin.STALE_CALL_S


def test_at_a_relaxed_table_bots_rest_and_play_no_faster_than_easy():
    game = new_game("pbb", options=Options(relaxed=True))
    drivers = {0: Driver(Person(2, Random(1)), "P", Timing(2), Random(0)), 1: bot(0), 2: bot(0, 1)}
    table = Table(game, drivers).run()
    assert game.board.ending == "sunset"
    assert "resting" not in table.refusals
    assert table.now > 60


@pytest.mark.parametrize("seed", range(5))
def test_timing_tells_nothing_of_the_cards(seed):
    game, dues = new_game("pb"), set()
    for first in CREATURES:
        for second in CREATURES:
            driver, times = bot(None, seed), []
            hand = (Card(0, first), Card(1, second))
            for _ in range(4):
                driver.turn(replace(game.view(1, times[-1] if times else 0.0), hand=hand))
                times.append(driver.due)
            dues.add(tuple(times))
    assert len(dues) == 1
