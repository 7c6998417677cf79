"""Why a game is not going as it should, and because of whom."""

from collections.abc import Iterable

from p2pwild.peer.snapshot import GameView
from p2pwild.terminal.desk import Desk


def troubles(desk: Desk, game: GameView) -> list[str]:
    """The most pressing first."""
    say, words, view = desk.say, desk.words, game.view

    def names(seats: Iterable[int]) -> str:
        return words.join([view.seats[seat].player.name for seat in seats])

    lines = []
    unreachable = [seat for wait in game.waits if not wait.duty for seat in wait.seats]
    if game.paused:
        lines.append(say("paused_for", names=names(unreachable)) if unreachable else say("paused"))
    elif unreachable:
        lines.append(say("unreachable", names=names(unreachable)))
    if game.stuck and view.me is not None:
        lines.append(say("stuck", votes=game.adjourn_votes, quorum=game.quorum))
    for key, waits in ("late", game.waits), ("lapsed", game.lapses):
        for wait in waits:
            if wait.duty:
                lines.append(say(key, names=names(wait.seats), duty=words.say(f"duty.{wait.duty}")))
    for expulsion in game.expulsions:
        why = words.say(f"offence.{expulsion.why}")
        lines.append(say("expelled_for", names=names(expulsion.seats), offence=why))
    return lines
