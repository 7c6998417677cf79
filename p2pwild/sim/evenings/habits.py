"""What a simulated person does about the screen in front of them."""

from random import Random

from p2pwild.node import commands as cmd
from p2pwild.rules.cards import CREATURES
from p2pwild.rules.intents import Call, Discard, Intent, Offer, Ready
from p2pwild.rules.view import View
from p2pwild.views.snapshot import Snapshot

DISCARDS = 0.05, 0.7  # of a person's moves, before and after a first score: games are short
HESITATES = 0.3  # or two people would cross each other's moves for ever
WAITS = 0.7  # of the looks at an offer of their own
COUNTS = 0.1  # of the looks at an unsettled result


def choose(seen: Snapshot, rng: Random) -> Intent | cmd.Command | None:
    """Only what the screen offers, so that a refusal is a fault."""
    game, lobby = seen.game, seen.lobby
    if game and game.view.me is not None and not game.summary:
        if game.stuck:
            return cmd.VoteToAdjourn()
        if game.paused_by is not None:
            return cmd.SetPaused(False, game.view.mine.player.id)
        return None if game.paused else _move(game.view, rng)
    if seen.next_step and seen.next_step.count_without:
        return cmd.CountIt() if rng.random() < COUNTS else None
    if lobby and seen.next_step and seen.next_step.may_agree and not lobby.ready:
        return cmd.Rematch() if game and game.summary else cmd.SetReady(terms=lobby.terms)
    return None


def _move(view: View, rng: Random) -> Intent | None:
    mine = view.mine
    if mine.out or mine.away or mine.dozing or not view.hand:
        return None
    if view.phase == "reading":
        return None if mine.ready else Ready()
    too_soon = view.now < max(view.may_call_at, view.may_discard_at)
    if view.phase != "playing" or mine.meet is not None or too_soon or view.ending:
        return None
    if rng.random() < HESITATES:
        return None
    card = rng.choice(view.hand).id
    if view.suitors and mine.call and view.suitors[0].number not in mine.offers:
        return Offer(view.suitors[0].number)
    if mine.offers and rng.random() < WAITS:
        return None
    if rng.random() < DISCARDS[any(seat.score for seat in view.seats)]:
        return Discard(card)
    if callers := [seat.number for seat in view.callers if seat.number not in mine.offers]:
        return Offer(rng.choice(callers), card)
    return Call(card, rng.choice(CREATURES))
