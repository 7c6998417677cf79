from collections import Counter
from random import Random

import pytest

from p2pwild.rules.cards import CREATURES, FULL_PACK
from p2pwild.rules.charter import Options
from p2pwild.rules.intents import Call, Discard, Offer, Ready, Refused, SelfFlip, Withdraw
from tests.bots.tables import new_game


def test_packs_are_whole_and_shuffled():
    firsts = Counter()
    for seed in range(200):
        game, drawn = new_game("bb", seed), []
        while hand := game.view(0, 0).hand:
            drawn.append(hand[0].creature)
            game.play(0, Discard(hand[0].id), 0)
        assert sorted(drawn) == sorted(FULL_PACK)
        firsts[drawn[0]] += 1
    assert all(20 <= firsts[creature] <= 60 for creature in CREATURES)


@pytest.mark.parametrize("seed", range(12))
def test_any_move_is_made_or_changes_nothing_and_no_card_is_lost(seed):
    rng, seats = Random(seed), 2 + seed % 7
    game = new_game("b" * seats, seed, Options(relaxed=seed % 2 == 0, discard_pace_s=seed % 3))
    for step in range(400):
        seat, now = rng.randrange(seats), step / 2
        card = rng.choice([-1, *game.board.seats[seat].hand])
        offer = Offer(rng.randint(-1, seats), rng.choice([card, None]), rng.choice([None, None, 3]))
        rare = rng.choice([Discard(card), SelfFlip(card), Withdraw(), Ready()])
        before = [game.view(s, now) for s in range(seats)]
        try:
            game.play(
                seat,
                rng.choice(
                    [Call(card, rng.choice(CREATURES)), *[offer] * 6, *[rare] * (step % 8 == 0)]
                ),
                now,
            )
        except Refused:
            assert [game.view(s, now) for s in range(seats)] == before
    board = game.board
    assert board.history
    held = sum(s.pack + len(s.hand) + len(s.den) + s.face_down for s in board.seats)
    assert held + len(board.watering_hole) == 10 * seats
