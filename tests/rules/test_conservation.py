"""Whatever anybody tries, no card is made or lost, and a refused move changes nothing."""

import random
from collections import Counter
from contextlib import suppress
from copy import copy

from hypothesis import given, settings
from hypothesis import strategies as st

from p2pwild.rules.cards import FULL_PACK
from p2pwild.rules.intents import Refused
from tests.rules.plain import Game, M, S

MAX_MOVES = 900
WEIGHTS = {
    "call": 40,
    "offer": 160,
    "release": 80,
    "flip": 60,
    "draw": 80,
    "ready": 20,
    "withdraw": 4,
    "discard": 4,
    "self_flip": 3,
    "foul": 4,
    "set_away": 2,
    "doze": 2,
    "leave": 0.3,
    "expel": 0.4,
    "adjourn": 0.1,
}


class Monkey:
    """Makes any move at all, and keeps its own account of the real cards."""

    def __init__(self, seats, seed):
        self.rng = random.Random(seed)
        self.game = Game(seats, ready=False, mating_bonus=seed % 2 == 1)
        self.board = self.game.board
        self.packs = [self.rng.sample(FULL_PACK, 10) for _ in range(seats)]
        self.faces = {c: self.packs[s.number].pop() for s in self.board.seats for c in s.hand}
        self.hidden = Counter()  # cards that left a hand unseen, or lie face down

    def move(self):
        board, rng = self.board, self.rng
        (kind,) = rng.choices(list(WEIGHTS), list(WEIGHTS.values()))
        # Lean towards moves that lead somewhere, or games would run out of cards with few meets.
        owing = [s for s in board.seats if kind == "release" and board.unreleased(s.number)]
        seat = rng.choice(board.seats + owing * 8)
        other = rng.choice([*board.seats, *[s for s in board.seats if seat.number in s.offers] * 8])
        card = rng.choice([*seat.hand * 4, *other.hand, -1])
        new = next(self.game.ids)
        held = {card for it in board.seats for card in it.hand}
        match kind:
            case "call":
                board.call(seat.number, new, rng.choice([M, S, S, S]))
            case "offer":
                board.offer(seat.number, other.number, other.call.id if other.call else new + 1)
            case "release" | "discard":
                getattr(board, kind)(seat.number, card)
            case "self_flip":
                board.self_flip(seat.number, card, self.faces.get(card))
            case "set_away" | "doze":
                getattr(board, kind)(seat.number, rng.random() < 0.5)
            case "expel":
                board.expel(tuple({seat.number, other.number}), "false_card")
            case "adjourn":
                board.adjourn()
            case "draw" if board.may_draw(seat.number):
                self.faces[new] = self.packs[seat.number].pop()
                board.draw(seat.number, new)
            case "flip" if board.meets:
                return self.flip(rng.choice(list(board.meets.values())))
            case "ready" | "withdraw" | "foul" | "leave":
                getattr(board, kind)(seat.number)
        lost = held - {card for it in board.seats for card in it.hand}
        return self.hidden.update(self.faces[card] for card in lost)

    def flip(self, meet):
        sealed = [self.board.seats[s].out == "expelled" and s % 2 == 0 for s in meet.seats]
        faces = [self.faces.get(card) for card in meet.released]
        self.board.flip(meet.number, tuple(None if sealed[n] else faces[n] for n in (0, 1)))
        self.hidden.update(faces[n] for n in (0, 1) if sealed[n])

    def check(self):
        board, seats = self.board, self.board.seats
        dens = [trophy.creature for seat in seats for trophy in seat.den]
        cards = self.hidden + Counter([*filter(None, dens), *board.watering_hole])
        for seat, pack in zip(seats, self.packs, strict=True):
            cards.update([*pack, *(self.faces[card] for card in seat.hand)])
            assert seat.pack == len(pack) and len(seat.hand) <= board.hand_limit
            foreign = sum(trophy.owner != seat.number for trophy in seat.den)
            assert seat.score == len(seat.den) + foreign * board.options.mating_bonus
            assert seat.meet is None or seat.number in board.meets[seat.meet].seats
            assert all(seats[to].call.sound is seat.call.sound for to in seat.offers)
        assert cards == Counter(FULL_PACK * len(seats))
        assert self.hidden.total() == sum(seat.face_down for seat in seats) + dens.count(None)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.integers(2, 8), st.integers(0, 2**32))
def test_no_card_is_made_or_lost_and_a_refusal_changes_nothing(seats, seed):
    monkey = Monkey(seats, seed)
    for _ in range(MAX_MOVES):
        before = {name: copy(value) for name, value in vars(monkey.board).items()}
        try:
            monkey.move()
        except Refused:
            assert vars(monkey.board) == before
        else:
            monkey.check()


def test_those_random_games_reach_every_outcome_and_ending():
    seen = set()
    for seed in range(60):
        monkey = Monkey(2 + seed % 7, seed)
        for _ in range(MAX_MOVES):
            with suppress(Refused):
                monkey.move()
        seen |= {monkey.board.ending, *(met.outcome for met in monkey.board.history)}
    assert seen >= {"mate", "eat", "avoid", "forfeit", "sunset", "dusk", "adjourned"}


def test_a_sketch_leaves_its_board_alone():
    game = Game()
    before = {name: copy(value) for name, value in vars(game.board).items()}
    board, game.board = game.board, game.board.copy()
    game.seats = game.board.seats
    game.meet(0, 1, "MSS")
    game.lock(2, 3)
    assert vars(board) == before
