"""Hands are dealt before the packs' proofs are checked, and that changes no outcome."""

from functools import partial

import pytest

from p2pwild.card_protocol.public import PublicGame
from p2pwild.rules.intents import Ready
from p2pwild.sim.cheats.cheat import CheatingGame
from p2pwild.sim.cheats.gallery import GALLERY


def test_the_packs_are_not_shown_as_proven_until_they_are(room):
    a, b = room.add("A"), room.add("B")
    room.ready(a, b)
    assert room.view(a).hand and not room.game(a).proven and not a.lobby.me.dealt
    room.run(0.5)
    assert room.game(a).proven and a.lobby.me.dealt


@pytest.mark.parametrize("hasty", [False, True])
def test_a_false_proof_voids_the_game_as_it_would_have_at_once(room, hasty):
    a, b, cheat = (room.add(name) for name in "ABC")
    cheat._make_game = partial(CheatingGame, GALLERY["stacked-pack"], lambda _: None)
    room.ready(a, b, cheat)
    game = a.running
    assert room.view(a).hand
    if hasty:
        room.play(a, Ready())
    else:
        room.run(0.5)
    assert (a.running, a.why_no_game.key, room.disk(a).record) == (None, "note.setup_cheat", None)
    eager = PublicGame(game.signed.charter)
    for final in game.consensus.chain.log.values():
        for action in final.block.actions:
            eager.apply(action)
    for field in ("void", "head", "events", "expelled", "evidence"):
        assert getattr(game.table, field) == getattr(eager, field)
