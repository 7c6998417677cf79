"""When to stop waiting for a game that cannot go on, and whom to name for it."""

from p2pwild.i18n.note import Note
from p2pwild.lobby.presence import Directory
from p2pwild.node.duty_timers import SETUP_TIMEOUT_S
from p2pwild.node.game import Game

DESERTED_AFTER_S = 20.0  # peers that have finished answer a straggler well within this


def moved_on(game: Game, directory: Directory) -> list[int]:
    """The game's peers that are here, and say that they are no longer in it."""
    return [
        peer
        for peer, member in enumerate(game.signed.charter.members)
        if (presence := directory[member.key]) and presence.nonce != member.nonce
    ]


def deserted(game: Game, directory: Directory, now: float) -> bool:
    """So many have moved on that no quorum is left, and none can tell how the game ended."""
    spare = len(game.keys) - game.table.committee.quorum
    unanswered = game.timers.paused and not game.order.chain.finalizing
    if not unanswered or len(moved_on(game, directory)) <= spare:
        game.hopeful_at = now  # so the wait starts when they are back in earshot
    return now - game.hopeful_at > DESERTED_AFTER_S


def setup_failed(game: Game, directory: Directory, now: float) -> bool:
    table = game.table
    late = now - game.started_at > SETUP_TIMEOUT_S
    if table.void or not table.deal.committed:
        return table.void or late or bool(_walked_out(game, directory))
    # My part of the seed is out, so the last peer could deal as soon as I had gone. Only the log
    # may call the game off now, unless the log is stuck and the rest are no quorum without me.
    quorum = table.committee.quorum
    stuck = game.timers.paused or quorum == len(game.keys)
    unseen = len(game.keys) - len(game.timers.reachable)
    return late and stuck and unseen < quorum and not game.order.chain.notarized


def explain(game: Game, directory: Directory) -> Note:
    table = game.table
    blamed = (
        table.expelled
        or table.away
        or _walked_out(game, directory)
        or set(table.peers) - game.timers.reachable
        or {duty.peer for duty in table.duties()}
    )
    names = ", ".join(table.charter.members[peer].players[0].name for peer in sorted(blamed))
    return Note("note.setup_cheat" if table.expelled else "note.setup_stalled", {"names": names})


def _walked_out(game: Game, directory: Directory) -> list[int]:
    return [
        peer
        for peer in moved_on(game, directory)
        if (presence := directory[game.keys[peer]]) and presence.dealt != game.id
    ]
