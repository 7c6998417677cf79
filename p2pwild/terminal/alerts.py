"""The warnings of a running game: who is out of reach, late, away or expelled."""

from collections.abc import Iterable, Iterator
from functools import partial

from p2pwild.rules.events import DutyKind, Paused
from p2pwild.terminal.context import ScreenContext
from p2pwild.views.snapshot import GameView, WaitingFor


def late_seats(waits: Iterable[WaitingFor], duty: DutyKind | None) -> list[int]:
    """The seats that are late with this duty or, with None, out of reach."""
    return sorted({seat for wait in waits if wait.duty == duty for seat in wait.seats})


def alerts(context: ScreenContext, game: GameView) -> list[str]:
    """The most pressing first."""
    say, words, view = context.say, context.words, game.view
    names = partial(_names, context, game)
    if view.phase == "over":
        return list(expulsions(context, game))
    lines = []
    if game.paused_by is not None and not game.paused:
        players = [seat.player for seat in view.seats]
        told = words.tell(Paused(game.paused_by, True), players, view.me)
        may_end = view.me is not None and view.mine.out is None
        lines.append(f"{told} {say('play_on_hint') if may_end else ''}")
    unreachable = late_seats(game.waits, None)
    if game.paused:
        why = say("paused_for", names=names(unreachable)) if unreachable else say("paused")
        lines.append(f"{why} {say('give_up_hint')}")
    elif unreachable:
        lines.append(say("unreachable", names=names(unreachable)))
    if game.stuck and view.me is not None and game.paused_by is None:
        lines.append(say("stuck", votes=game.adjourn_votes, quorum=game.quorum))
    for key, waits in ("late", game.waits), ("lapsed", game.lapses):
        for duty in dict.fromkeys(wait.duty for wait in waits):
            # The tiles show who is still reading, and that needs no warning.
            if duty and (key, duty) != ("late", "ready"):
                late = names(late_seats(waits, duty))
                lines.append(say(key, names=late, duty=words.say(f"duty.{duty}")))
    return lines + list(expulsions(context, game))


def expulsions(context: ScreenContext, game: GameView) -> Iterator[str]:
    for it in game.expulsions:
        offence = context.words.say(f"offence.{it.why}")
        yield context.say("expelled_for", names=_names(context, game, it.seats), offence=offence)


def _names(context: ScreenContext, game: GameView, seats: Iterable[int]) -> str:
    return context.words.join([game.view.seats[seat].player.name for seat in seats])
